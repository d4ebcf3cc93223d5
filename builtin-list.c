#include "builtin.h"
#include "ui/cli/show-notes.h"
#include "ui/text/json.h"
#include "util/events/catalog.h"

#define NAME_WIDTH 50

struct list_options {
	bool json, raw_dump, details, no_pager;
};

#define FIELD(member) offsetof(struct list_options, member)
static const struct option_spec list_option_table[] = {
	{ 0, "details", OPTION_FLAG, FIELD(details), NULL,
	  "show the terms that a PMU's event stands for" },
	{ 0, "raw-dump", OPTION_FLAG, FIELD(raw_dump), NULL, "print the names alone, on one line" },
	{ 'j', "json", OPTION_FLAG, FIELD(json), NULL, "print JSON" },
	{ 0, "no-pager", OPTION_FLAG, FIELD(no_pager), NULL, "do not use a pager" },
	OPTIONS_LACKING("-d --desc --no-desc -v --long-desc --deprecated --cputype --debug"),
	{ 0 }
};

static void add_table(const struct catalog *catalog, bool details, struct strbuf *out)
{
	vector_for_each(entry, &catalog->entries) {
		AUTO_FREE char *names = entry->alias
						? xasprintf("%s OR %s", entry->name, entry->alias)
						: xstrdup(entry->name);

		strbuf_addf(out, "  %-*s [%s]\n", NAME_WIDTH, names, event_kind_label(entry->kind));
		if (details && entry->terms)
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
	struct output output;

	catalog_init(&catalog, filters, notes);
	if (!catalog.entries.count)
		notes_add(notes, NOTE_WARNING, "no event that you can record matches");
	output_init_stdout(&output, !options->no_pager);
	output.notes = notes;
	if (options->json)
		write_json(&catalog, &output);
	else if (options->raw_dump)
		add_names(&catalog, &output.text);
	else
		add_table(&catalog, options->details, &output.text);
	TRY(output_finish(&output));
	show_notes(notes, false, false);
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
