#include "util/events/catalog.h"

#include "util/base/text.h"
#include "util/events/descriptions.h"
#include "util/events/event-open.h"
#include "util/events/generic-events.h"
#include "util/events/pmu.h"
#include "util/events/tracefs.h"

#include <errno.h>
#include <fnmatch.h>

static const struct {
	const char *name, *short_name, *label;
} kinds[] = {
	[KIND_HARDWARE] = { "hardware", "hw", "Hardware event" },
	[KIND_SOFTWARE] = { "software", "sw", "Software event" },
	[KIND_CACHE] = { "cache", "hwcache", "Hardware cache event" },
	[KIND_PMU] = { "pmu", "pmu", "Kernel PMU event" },
	[KIND_RAW] = { "raw", "raw", "Raw hardware event descriptor" },
	[KIND_BREAKPOINT] = { "breakpoint", "breakpoint", "Hardware breakpoint" },
	[KIND_TRACEPOINT] = { "tracepoint", "tracepoint", "Tracepoint event" },
};

const char *event_kind_name(enum event_kind kind)
{
	return kinds[kind].name;
}

const char *event_kind_label(enum event_kind kind)
{
	return kinds[kind].label;
}

/* The kind that the word names, or -1. */
static int kind_named(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (text_equal(word, kinds[i].name) || text_equal(word, kinds[i].short_name))
			return (int)i;
	}
	return -1;
}

static bool may_want_kind(char *const *filters, enum event_kind kind)
{
	for (char *const *filter = filters; *filter; filter++) {
		if (kind_named(*filter) < 0 || kind_named(*filter) == (int)kind)
			return true;
	}
	return !*filters;
}

static bool name_fits(const char *pattern, const char *name)
{
	return name && (strcasestr(name, pattern) || !fnmatch(pattern, name, FNM_CASEFOLD));
}

static bool is_wanted(char *const *filters, const struct catalog_entry *entry)
{
	for (char *const *filter = filters; *filter; filter++) {
		const int kind = kind_named(*filter);

		if (kind >= 0 ? kind == (int)entry->kind
			      : name_fits(*filter, entry->name) || name_fits(*filter, entry->alias))
			return true;
	}
	return !*filters;
}

static void add_entry(struct catalog *catalog, char *const *filters, struct catalog_entry entry)
{
	if (!is_wanted(filters, &entry))
		return;
	entry.name = text_printable(&catalog->arena, entry.name, SIZE_MAX);
	if (entry.terms)
		entry.terms = text_printable(&catalog->arena, entry.terms, SIZE_MAX);
	if (entry.description)
		entry.description = arena_strdup(&catalog->arena, entry.description);
	if (entry.pmu)
		entry.pmu = text_printable(&catalog->arena, entry.pmu, SIZE_MAX);
	vector_push(&catalog->entries, entry);
}

static bool can_open(const struct generic_event *event, struct notes *notes)
{
	const int code = event_probe(
		(struct event_attr){ .type = event->type, .config = event->config }, 0, -1);

	if (code == EACCES || code == EPERM)
		notes_add(notes, NOTE_WARNING,
			  "events that you may not open are left out; see "
			  "kernel.perf_event_paranoid, or run as root");
	if (code)
		notes_add(notes, NOTE_VERBOSE, "%s is left out: %s", event->name, strerror(code));
	return !code;
}

static void add_generic(struct catalog *catalog, char *const *filters, struct notes *notes)
{
	for (struct generic_event event = { 0 }; generic_event_next(&event);) {
		AUTO_STRBUF struct strbuf description = { 0 };

		generic_event_describe(&event, &description);

		const struct catalog_entry entry = {
			.kind = event.type == PERF_TYPE_HARDWARE   ? KIND_HARDWARE
				: event.type == PERF_TYPE_SOFTWARE ? KIND_SOFTWARE
								   : KIND_CACHE,
			.name = event.name,
			.alias = event.alias,
			.description = strbuf_text(&description),
			.pmu = event.type == PERF_TYPE_SOFTWARE ? "software" : NULL,
		};

		if (is_wanted(filters, &entry) && can_open(&event, notes))
			add_entry(catalog, filters, entry);
	}
}

static bool belongs_to_cores(const char *pmu)
{
	return pmu_type(pmu) == PERF_TYPE_RAW || pmu_has(pmu, "cpus");
}

static void add_pmu(struct catalog *catalog, char *const *filters, const char *pmu)
{
	AUTO_GLOB glob_t files = system_glob("%s/events/*", pmu);
	AUTO_STRBUF struct strbuf terms = { 0 };

	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *event = basename(files.gl_pathv[i]);
		AUTO_FREE char *name = xasprintf("%s/%s/", pmu_name(pmu), event);

		/* Files such as NAME.unit describe another. */
		if (!strchr(event, '.') && pmu_event_terms(pmu, event, &terms))
			add_entry(catalog, filters,
				  (struct catalog_entry){ KIND_PMU, name, NULL, strbuf_text(&terms),
							  .pmu = pmu_name(pmu) });
	}
	if (belongs_to_cores(pmu)) {
		AUTO_FREE char *form = xasprintf("%s/t1=v1[,t2=v2,t3 ...]/modifier", pmu_name(pmu));

		add_entry(catalog, filters,
			  (struct catalog_entry){ KIND_RAW, form, .pmu = pmu_name(pmu) });
	}
	if (pmu_type(pmu) == PERF_TYPE_RAW)
		add_entry(catalog, filters,
			  (struct catalog_entry){ KIND_RAW, "rNNN", .pmu = pmu_name(pmu) });
	if (pmu_type(pmu) == PERF_TYPE_BREAKPOINT)
		add_entry(catalog, filters,
			  (struct catalog_entry){ KIND_BREAKPOINT, "mem:<addr>[/len][:access]",
						  .pmu = pmu_name(pmu) });
}

static void add_tracepoints(struct catalog *catalog, char *const *filters, struct notes *notes)
{
	CLEANUP(requests_deinit) struct requests all = { 0 };

	notes_add_error(notes, tracefs_select(&all, "*", "*"));
	vector_for_each(request, &all.list)
		add_entry(catalog, filters,
			  (struct catalog_entry){ KIND_TRACEPOINT, request->name,
						  .pmu = "tracepoint" });
}

static int compare_entries(const void *left, const void *right)
{
	const struct catalog_entry *a = left, *b = right;

	return a->kind != b->kind ? COMPARE(a->kind, b->kind) : strcmp(a->name, b->name);
}

void catalog_init(struct catalog *catalog, char *const *filters, struct notes *notes)
{
	AUTO_GLOB glob_t pmus = pmus_with("type");

	add_generic(catalog, filters, notes);
	for (size_t i = 0; i < pmus.gl_pathc; i++)
		add_pmu(catalog, filters, pmus.gl_pathv[i]);
	if (may_want_kind(filters, KIND_TRACEPOINT))
		add_tracepoints(catalog, filters, notes);
	vector_sort(&catalog->entries, compare_entries);
}

void catalog_keep_pmu(struct catalog *catalog, const char *pmu)
{
	AUTO_GLOB glob_t pmus = pmus_with("type");
	bool has_generic = false;
	size_t kept = 0;

	for (size_t i = 0; i < pmus.gl_pathc; i++)
		has_generic |= text_equal(pmu_name(pmus.gl_pathv[i]), pmu) &&
			       belongs_to_cores(pmus.gl_pathv[i]);
	vector_for_each(entry, &catalog->entries) {
		if (entry->pmu ? text_equal(entry->pmu, pmu) : has_generic)
			catalog->entries.items[kept++] = *entry;
	}
	catalog->entries.count = kept;
}

void catalog_deinit(struct catalog *catalog)
{
	vector_deinit(&catalog->entries);
	arena_deinit(&catalog->arena);
}
