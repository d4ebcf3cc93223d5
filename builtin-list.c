#include "builtin.h"
#include "ui/cli/always-on.h"
#include "ui/cli/show-notes.h"
#include "ui/text/json.h"
#include "util/base/whole-file.h"
#include "util/events/catalog.h"

#include <sys/stat.h>

#define NAME_WIDTH 50

struct list_options {
	const char *output, *pmu;
	bool json, raw_dump, details, describes, describes_fully, debug, no_pager;
};

#define FIELD(member) offsetof(struct list_options, member)
static const struct option_spec list_option_table[] = {
	{ 'd', "desc", OPTION_FLAG, FIELD(describes), NULL, "say what each generic event counts" },
	{ 'v', "long-desc", OPTION_FLAG, FIELD(describes_fully), NULL,
	  "the same, with each event's PMU and terms" },
	{ 0, "unit", OPTION_TEXT, FIELD(pmu), "PMU",
	  "only this PMU's events, such as cpu_atom or software" },
	{ 'o', "output", OPTION_TEXT, FIELD(output), "FILE", "write to this file" },
	{ 0, "debug", OPTION_FLAG, FIELD(debug), NULL, "say why generic events are left out" },
	OPTION_ALWAYS_ON(0, "deprecated", "hide no event for its age"),
	{ 0, "details", OPTION_FLAG, FIELD(details), NULL,
	  "show the terms that a PMU's event stands for" },
	{ 0, "raw-dump", OPTION_FLAG, FIELD(raw_dump), NULL, "print the names alone, on one line" },
	{ 'j', "json", OPTION_FLAG, FIELD(json), NULL, "print JSON" },
	{ 0, "no-pager", OPTION_FLAG, FIELD(no_pager), NULL, "do not use a pager" },
	OPTIONS_LACKING("--cputype"),
	{ 0 }
};

static void add_table(const struct catalog *catalog, const struct list_options *options,
		      struct strbuf *out)
{
	vector_for_each(entry, &catalog->entries) {
		AUTO_FREE char *names = entry->alias
						? xasprintf("%s OR %s", entry->name, entry->alias)
						: xstrdup(entry->name);

		strbuf_addf(out, "  %-*s [%s]\n", NAME_WIDTH, names, event_kind_label(entry->kind));
		if ((options->describes || options->describes_fully) && entry->description)
			strbuf_addf(out, "       [%s]\n", entry->description);
		if (options->describes_fully && entry->pmu)
			strbuf_addf(out, "       [Unit: %s]\n", entry->pmu);
		if ((options->details || options->describes_fully) && entry->terms)
			strbuf_addf(out, "        %s\n", entry->terms);
	}
}

static void add_names(const struct catalog *catalog, struct strbuf *out)
{
	vector_for_each(entry, &catalog->entries) {
		if (entry->kind != KIND_RAW && entry->kind != KIND_BREAKPOINT)
			strbuf_addf(out, "%s ", entry->name);
	}
	strbuf_add_char(out, '\n');
}

static void write_json(const struct catalog *catalog, struct output *output)
{
	struct json_writer writer = { .output = output };

	json_begin_object(&writer, NULL);
	json_begin_array(&writer, "events");
	vector_for_each(entry, &catalog->entries) {
		struct json_object *row = json_new_object();

		json_set(row, "name", json_text(entry->name));
		json_set(row, "kind", json_text(event_kind_name(entry->kind)));
		json_set(row, "alias", json_text(entry->alias));
		json_set(row, "terms", json_text(entry->terms));
		json_set(row, "description", json_text(entry->description));
		json_set(row, "pmu", json_text(entry->pmu));
		json_write(&writer, NULL, row);
	}
	json_end(&writer);
	json_end(&writer);
}

static struct error *run_list(const void *values, char *const *filters)
{
	const struct list_options *options = values;
	CLEANUP(notes_destroy_cleanup) struct notes *notes = notes_create();
	CLEANUP(catalog_deinit) struct catalog catalog = { 0 };
	AUTO_WHOLE_FILE struct whole_file file = WHOLE_FILE_INIT;
	struct output output;

	catalog_init(&catalog, filters, notes);
	if (options->pmu)
		catalog_keep_pmu(&catalog, options->pmu);
	if (!catalog.entries.count)
		notes_add(notes, NOTE_WARNING, "no event that you can record matches");
	if (options->output) {
		TRY(whole_file_open(&file, options->output));
		TRY(whole_file_share(&file, ACCESSPERMS));
		output_init_fd(&output, file.fd, options->output);
	} else {
		output_init_stdout(&output, !options->no_pager);
	}
	output.notes = notes;
	if (options->json)
		write_json(&catalog, &output);
	else if (options->raw_dump)
		add_names(&catalog, &output.text);
	else
		add_table(&catalog, options, &output.text);
	TRY(output_finish(&output));
	if (options->output)
		TRY(whole_file_commit(&file));
	show_notes(notes, false, options->debug);
	return NULL;
}

static const struct list_options list_defaults;

const struct command list_command = {
	.name = "list",
	.summary = "List the events that this machine can record",
	.operands = "[KIND|PATTERN...]",
	.options = list_option_table,
	.defaults = &list_defaults,
	.size = sizeof(list_defaults),
	.run = run_list,
};
