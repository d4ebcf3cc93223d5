#include "util/profile/filter.h"

#include "util/base/text.h"
#include "util/profile/time-ranges.h"
#include "util/symbol/listing.h"
#include "util/symbol/names.h"

#include <fnmatch.h>

#define FILE_PREFIX "file://"
#define GLOB_CHARACTERS "*?["
#define MOST_LIST_BYTES (64 * MIB)
#define MOST_NAMES_IN_A_NOTE 5

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool name_set_has(const struct name_set *set, const char *name)
{
	char **found =
		bsearch(&name, set->names.items, set->names.count, sizeof(char *), compare_names);

	if (found)
		atomic_store_explicit(&set->has_matched[found - set->names.items], true,
				      memory_order_relaxed);
	return found;
}

/* Every name is tried, since each must count as matched. */
static bool name_set_has_match(const struct name_set *set,
			       bool (*matches)(const char *wanted, const void *subject),
			       const void *subject)
{
	bool found = false;

	for (size_t i = 0; i < set->names.count; i++) {
		if (matches(set->names.items[i], subject)) {
			atomic_store_explicit(&set->has_matched[i], true, memory_order_relaxed);
			found = true;
		}
	}
	return found;
}

static bool is_glob_for(const char *wanted, const void *name)
{
	return strpbrk(wanted, GLOB_CHARACTERS) && !fnmatch(wanted, name, FNM_NOESCAPE);
}

static bool is_part_of(const char *wanted, const void *name)
{
	return strstr(name, wanted);
}

static bool is_signature_of(const char *wanted, const void *subject)
{
	const struct symbol *symbol = subject;

	/* The first test spares most symbols the demangling. */
	return strstr(wanted, symbol_name(symbol)) &&
	       name_has_signature(symbol->linkage_name, wanted);
}

static bool is_address_in(const char *wanted, const void *subject)
{
	const struct range *range = subject;
	uint64_t address;

	return text_starts_with(wanted, "0x") && text_to_u64(wanted, 0, &address) &&
	       range->first <= address && address <= range->last;
}

/* Recorded names are made printable, so the wanted ones have to be too. */
static void name_set_add(struct name_set *set, const char *name)
{
	AUTO_STRBUF struct strbuf printable = { 0 };

	text_add_printable(&printable, name, SIZE_MAX);
	if (printable.length)
		vector_push(&set->names, strbuf_take(&printable));
}

static struct error *name_set_add_file(struct name_set *set, const char *path)
{
	CLEANUP(listing_deinit) struct listing list = { 0 };

	TRY(listing_read_given(&list, path, MOST_LIST_BYTES));
	for (const char *name; (name = listing_next_line(&list));)
		name_set_add(set, name);
	return listing_check(&list, path, "NAME");
}

static void name_set_sort(struct name_set *set)
{
	size_t kept = 0;

	vector_sort(&set->names, compare_names);
	vector_for_each(name, &set->names) {
		if (kept && text_equal(*name, set->names.items[kept - 1]))
			free(*name);
		else
			set->names.items[kept++] = *name;
	}
	set->names.count = kept;
}

/* The length of a list's first name. The commas of C++ arguments and parameters do not end it. */
static size_t first_name_length(const char *list)
{
	int depth = 0;

	for (size_t at = 0; list[at]; at++) {
		depth += (list[at] == '<' || list[at] == '(') -
			 ((list[at] == '>' || list[at] == ')') && depth);
		if (list[at] == ',' && !(depth && list[at + 1] == ' '))
			return at;
	}
	return strlen(list);
}

static struct error *name_set_parse(struct name_set *set, const char *list)
{
	if (!list)
		return NULL;
	for (const char *rest = list; *rest; rest += *rest == ',') {
		AUTO_FREE char *name = xstrndup(rest, first_name_length(rest));

		rest += strlen(name);
		if (text_starts_with(name, FILE_PREFIX))
			TRY(name_set_add_file(set, name + strlen(FILE_PREFIX)));
		else
			name_set_add(set, name);
	}
	name_set_sort(set);
	set->has_matched = xcalloc(set->names.count, sizeof(*set->has_matched));
	return set->names.count ? NULL : error_new(ERR_USAGE, "'%s' gives no names", list);
}

static void name_set_deinit(struct name_set *set)
{
	vector_for_each(name, &set->names)
		free(*name);
	vector_deinit(&set->names);
	free(set->has_matched);
}

static struct error *parse_numbers(struct ranges *ranges, const char *list, uint64_t most)
{
	return list ? ranges_parse(ranges, list, most) : NULL;
}

static struct error *check_sampled(const struct recording *recording, const char *option,
				   uint64_t field, const char *what)
{
	if (!option || recording_samples(recording, field))
		return NULL;
	return error_new(ERR_UNSUPPORTED, "%s: its samples do not record %s", recording->name,
			 what);
}

static struct error *narrow_to_socket(struct ranges *cpus, const char *text,
				      const struct recording *recording)
{
	const struct features *features = &recording->features;
	struct ranges kept = { 0 };
	uint64_t socket;

	if (!text_to_u64(text, 10, &socket))
		return error_new(ERR_USAGE, "--socket-filter: '%s' is not a number", text);
	for (size_t cpu = 0; cpu < features->cpu_places.count; cpu++) {
		if ((uint64_t)features->cpu_places.items[cpu].socket == socket &&
		    ranges_allow(cpus, cpu))
			vector_push(&kept.list, (struct range){ cpu, cpu });
	}
	if (!kept.list.count)
		return error_new(ERR_UNSUPPORTED, "%s: its topology has no %sCPU in socket %s",
				 recording->name, cpus->list.count ? "chosen " : "", text);
	ranges_deinit(cpus);
	*cpus = kept;
	return NULL;
}

struct error *filter_init(struct filter *filter, const struct filter_options *options,
			  struct session *session)
{
	*filter = (struct filter){ .time = options->time,
				   .hide_unresolved = options->hide_unresolved,
				   .workload = options->workload,
				   .comms_are_parts = options->comms_are_parts };
	TRY(error_wrap(name_set_parse(&filter->comms, options->comms), "--comms"));
	vector_for_each(name, &filter->comms.names)
		filter->has_comm_globs |= strpbrk(*name, GLOB_CHARACTERS) != NULL;
	TRY(error_wrap(name_set_parse(&filter->dsos, options->dsos), "--dsos"));
	TRY(error_wrap(name_set_parse(&filter->symbols, options->symbols), "--symbols"));
	vector_for_each(name, &filter->symbols.names) {
		filter->has_signatures |= strchr(*name, '(') != NULL;
		filter->has_addresses |= text_starts_with(*name, "0x");
	}
	TRY(error_wrap(parse_numbers(&filter->pids, options->pids, INT32_MAX), "--pid"));
	TRY(error_wrap(parse_numbers(&filter->tids, options->tids, INT32_MAX), "--tid"));
	TRY(error_wrap(parse_numbers(&filter->cpus, options->cpus, LIMIT_CPUS - 1), "--cpu"));
	TRY(check_sampled(session->recording, options->cpus, PERF_SAMPLE_CPU,
			  "the CPU, which --cpu needs (record with --sample-cpu)"));
	TRY(check_sampled(session->recording, options->socket, PERF_SAMPLE_CPU,
			  "the CPU, which --socket-filter needs (record with --sample-cpu)"));
	if (options->socket)
		TRY(narrow_to_socket(&filter->cpus, options->socket, session->recording));
	TRY(check_sampled(session->recording, options->time, PERF_SAMPLE_TIME,
			  "the time, which --time needs (record with -T)"));
	return options->time ? time_ranges_parse(&filter->times, options->time, session) : NULL;
}

void filter_deinit(struct filter *filter)
{
	name_set_deinit(&filter->comms);
	name_set_deinit(&filter->dsos);
	name_set_deinit(&filter->symbols);
	ranges_deinit(&filter->pids);
	ranges_deinit(&filter->tids);
	ranges_deinit(&filter->cpus);
	ranges_deinit(&filter->times);
}

void filter_note_no_match(const struct filter *filter, const char *other, const char *remark,
			  struct notes *notes)
{
	const struct {
		bool is_given;
		const char *name;
	} options[] = {
		{ filter->comms.names.count, "--comms" },
		{ filter->workload, "--workload" },
		{ filter->pids.list.count, "--pid" },
		{ filter->tids.list.count, "--tid" },
		{ filter->dsos.names.count, "--dsos" },
		{ filter->symbols.names.count, "--symbols" },
		{ filter->hide_unresolved, "--hide-unresolved" },
		{ filter->cpus.list.count, "--cpu" },
		{ filter->times.list.count, "--time" },
		{ other, other },
	};
	AUTO_STRBUF struct strbuf given = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (options[i].is_given)
			strbuf_addf(&given, "%s%s", given.length ? " with " : "", options[i].name);
	}
	if (given.length)
		notes_add(notes, NOTE_WARNING, "nothing matches %s%s", strbuf_text(&given), remark);
}

static void note_idle_names(const struct name_set *set, const char *option, struct notes *notes)
{
	AUTO_STRBUF struct strbuf names = { 0 };
	size_t idle = 0;

	for (size_t i = 0; i < set->names.count; i++) {
		if (!set->has_matched[i] && idle++ < MOST_NAMES_IN_A_NOTE)
			strbuf_addf(&names, "%s'%s'", names.length ? ", " : "",
				    set->names.items[i]);
	}
	if (idle > MOST_NAMES_IN_A_NOTE)
		strbuf_addf(&names, " and %zu more", idle - MOST_NAMES_IN_A_NOTE);
	if (idle && idle < set->names.count)
		notes_add(notes, NOTE_WARNING, "%s: nothing matches %s", option,
			  strbuf_text(&names));
}

void filter_note_idle_names(const struct filter *filter, struct notes *notes)
{
	note_idle_names(&filter->comms, "--comms", notes);
	note_idle_names(&filter->dsos, "--dsos", notes);
	note_idle_names(&filter->symbols, "--symbols", notes);
}

static bool allows_comm(const struct filter *filter, const char *name)
{
	if (filter->comms_are_parts)
		return name_set_has_match(&filter->comms, is_part_of, name);

	const bool by_glob =
		filter->has_comm_globs && name_set_has_match(&filter->comms, is_glob_for, name);

	return name_set_has(&filter->comms, name) || by_glob;
}

bool filter_allows_task(const struct filter *filter, const struct thread *thread,
			const struct comm *comm)
{
	return ranges_allow(&filter->pids, (uint64_t)thread->pid) &&
	       ranges_allow(&filter->tids, (uint64_t)thread->tid) &&
	       (!filter->workload || thread->in_workload) &&
	       (!filter->comms.names.count || allows_comm(filter, comm->text));
}

static bool allows_dso(const struct filter *filter, const struct dso *dso)
{
	if (!filter->dsos.names.count)
		return true;
	if (!dso)
		return name_set_has(&filter->dsos, "[unknown]");

	/* A list may have both, and each must count as matched. */
	const bool by_short_name = name_set_has(&filter->dsos, dso->short_name);

	return name_set_has(&filter->dsos, dso->name) || by_short_name;
}

static bool allows_symbol(const struct filter *filter, const struct symbol *symbol)
{
	if (!filter->symbols.names.count)
		return symbol || !filter->hide_unresolved;
	if (!symbol)
		return false;

	const bool by_signature = filter->has_signatures &&
				  name_set_has_match(&filter->symbols, is_signature_of, symbol);

	return name_set_has(&filter->symbols, symbol_name(symbol)) || by_signature;
}

bool filter_allows_call(const struct filter *filter, const struct call *call)
{
	return allows_dso(filter, call->frame->dso) && allows_symbol(filter, call->symbol);
}

bool filter_allows_frame(const struct filter *filter, const struct frame *frame)
{
	const bool needs_symbol = filter->symbols.names.count || filter->hide_unresolved;

	return allows_dso(filter, frame->dso) &&
	       (!needs_symbol || allows_symbol(filter, frame_symbol(frame)));
}

bool filter_allows_address(const struct filter *filter, const struct frame *frame, uint64_t address,
			   uint64_t range)
{
	const struct range starts = { address - MIN(address, range - 1), address };
	const bool by_address = filter->has_addresses && allows_dso(filter, frame->dso) &&
				name_set_has_match(&filter->symbols, is_address_in, &starts);

	return filter_allows_frame(filter, frame) || by_address;
}
