#include "builtin.h"
#include "ui/cli/reading.h"
#include "ui/inspect/build-ids.h"
#include "ui/record/record.h"
#include "util/base/file.h"
#include "util/base/text.h"
#include "util/callchain/dso-hits.h"
#include "util/symbol/cache-edit.h"
#include "util/symbol/process.h"

struct buildid_cache_options {
	struct reading_options reading; /* its input is the recording of --missing */
	struct option_list files[CACHE_PURGE + 1];
	uint64_t max_size;
	unsigned target;
	bool purge_all, list, size;
};

#define FIELD(member) offsetof(struct buildid_cache_options, member)
static const struct option_spec buildid_cache_option_table[] = {
	{ 'a', "add", OPTION_LIST, FIELD(files[CACHE_ADD]), "FILE,...", "add these binaries" },
	{ 'u', "update", OPTION_LIST, FIELD(files[CACHE_UPDATE]), "FILE,...",
	  "add them in place of the copies with their ids" },
	{ 'r', "remove", OPTION_LIST, FIELD(files[CACHE_REMOVE]), "FILE,...",
	  "remove the entries with their ids" },
	{ 'p', "purge", OPTION_LIST, FIELD(files[CACHE_PURGE]), "FILE,...",
	  "remove every build of these paths" },
	{ 'P', "purge-all", OPTION_FLAG, FIELD(purge_all), NULL, "remove every entry" },
	{ 0, "max-size", OPTION_CUSTOM, FIELD(max_size), "SIZE",
	  "remove the longest unused entries until the rest fit in SIZE, such as 2G",
	  .parse = parse_file_size },
	{ 'l', "list", OPTION_FLAG, FIELD(list), NULL, "list the entries" },
	{ 0, "size", OPTION_FLAG, FIELD(size), NULL, "show how much room the entries take" },
	{ 'M', "missing", OPTION_TEXT, FIELD(reading.input), "FILE",
	  "list this recording's binaries that the cache lacks" },
	{ 0, "target-ns", OPTION_UNSIGNED, FIELD(target), "PID",
	  "take paths as this process sees them" },
	{ 0, "buildid-dir", OPTION_TEXT, FIELD(reading.session.symbols.build_id_cache), "DIR",
	  "the cache (default: ~/.debug)" },
	{ 'f', "force", OPTION_FLAG, FIELD(reading.force), NULL,
	  "do not warn of a recording that another user owns" },
	{ 'v', "verbose", OPTION_COUNT, FIELD(reading.verbose), NULL, "say what was done" },
	OPTIONS_LACKING("-k --kcore --debuginfod"),
	{ 0 }
};
#undef FIELD

/* Goes on after a file that fails, and counts those. */
static size_t edit_files(const struct reading *reading, const char *cache, enum cache_action action,
			 const char *files, int root)
{
	static const char *const done[] = { "added", "updated", "removed", "purged" };
	AUTO_STRBUF struct strbuf path = { 0 };
	size_t failures = 0;

	while (text_next_item(&files, ',', &path)) {
		struct error *error = cache_edit(cache, action, strbuf_text(&path), root);

		if (!error)
			notes_add(reading->notes, NOTE_VERBOSE, "%s %s", done[action],
				  strbuf_text(&path));
		failures += error != NULL;
		notes_add_error(reading->notes, error);
	}
	return failures;
}

static struct error *list_missing(struct reading *reading, const char *cache)
{
	AUTO_VECTOR struct build_id_rows rows = { 0 };
	AUTO_VECTOR struct dso_list hits = { 0 };

	TRY(reading_open(reading, reading->options->input));
	TRY(dso_hits_collect(reading->session, HITS_EVERY_ADDRESS, &hits));
	vector_for_each(dso, &hits.dsos) {
		if ((*dso)->build_id.size && !cache_serves(cache, &(*dso)->build_id))
			vector_push(&rows.list,
				    (struct build_id_row){ (*dso)->build_id, (*dso)->path });
		else if (!(*dso)->build_id.size && (*dso)->kind == DSO_USER)
			notes_add(reading->notes, NOTE_WARNING,
				  "%s has no recorded build id, so the cache cannot serve it",
				  (*dso)->name);
	}
	build_ids_print(&reading->output, &rows, false);
	return NULL;
}

static struct error *survey(struct reading *reading, const struct buildid_cache_options *options,
			    const char *cache)
{
	CLEANUP(cache_entries_deinit) struct cache_entries entries;
	AUTO_VECTOR struct build_id_rows rows = { 0 };
	struct strbuf *out = &reading->output.text;

	TRY(cache_entries_read(&entries, cache));
	if (options->max_size)
		TRY(cache_entries_trim(&entries, options->max_size));
	vector_for_each(entry, &entries.list) {
		if (options->purge_all)
			TRY(cache_entries_remove(&entries, entry));
		if (entry->is_removed)
			notes_add(reading->notes, NOTE_VERBOSE, "removed %s", entry->folder);
		else
			vector_push(&rows.list, (struct build_id_row){ entry->id, entry->name });
	}
	if (options->list)
		build_ids_print(&reading->output, &rows, false);
	if (options->size) {
		strbuf_addf(out, "%" PRIu64 " bytes (", entries.size);
		strbuf_add_size(out, entries.size);
		strbuf_addf(out, ") in %zu %s\n", rows.list.count,
			    rows.list.count == 1 ? "entry" : "entries");
	}
	return NULL;
}

static struct error *manage(struct reading *reading, const void *context)
{
	const struct buildid_cache_options *options = context;
	const bool surveys =
		options->purge_all || options->max_size || options->list || options->size;
	AUTO_FREE char *cache =
		build_id_cache_folder(options->reading.session.symbols.build_id_cache);
	AUTO_CLOSE int root = options->target ? process_open_root((pid_t)options->target) : -1;
	size_t lists = 0, failures = 0;

	if (options->target && root < 0)
		return error_os("the files of process %u", options->target);
	if (!cache)
		return error_new(ERR_USAGE, "there is no home folder; give --buildid-dir");
	for (enum cache_action action = CACHE_ADD; action <= CACHE_PURGE; action++) {
		lists += options->files[action].values.count;
		vector_for_each(files, &options->files[action].values)
			failures += edit_files(reading, cache, action, *files, root);
	}
	if (!lists && !surveys && !options->reading.input)
		return error_new(ERR_USAGE, "nothing to do; see 'perfscope buildid-cache --help'");
	if (surveys)
		TRY(survey(reading, options, cache));
	if (options->reading.input)
		TRY(list_missing(reading, cache));
	return failures ? error_exit(EXIT_FAILURE) : NULL;
}

static struct error *run_buildid_cache(const void *values, char *const *operands UNUSED)
{
	const struct buildid_cache_options *options = values;

	return reading_run_several(&options->reading, manage, options);
}

const struct command buildid_cache_command = {
	.name = "buildid-cache",
	.summary = "Add to the cache of binaries, list it, and keep it small",
	.options = buildid_cache_option_table,
	.defaults = &(const struct buildid_cache_options){ .reading.session.symbols.only_stacks =
								   true },
	.size = sizeof(struct buildid_cache_options),
	.run = run_buildid_cache,
};
