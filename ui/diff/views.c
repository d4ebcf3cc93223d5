#include "ui/diff/views.h"

#include "ui/text/json.h"

#include <math.h>

#define NOTABLE_CHANGE_OF_TOTAL 10.0 /* percent */
#define MODE_MARK "[.] "

static void add_headings(struct strbuf *out, const struct diff_columns *columns, bool verbose)
{
	const struct diff *diff = columns->diff;

	strbuf_addf(out, "# Event '%s'\n#\n", columns->table->metric.name);
	if (verbose || diff->file_count > 2) {
		strbuf_add_text(out, "# Data files:\n");
		for (size_t file = 0; file < diff->file_count; file++)
			strbuf_addf(out, "#  [%zu] %s %s\n", file, diff->files.items[file],
				    file ? "" : "(Baseline)");
		strbuf_add_text(out, "#\n");
	}
	strbuf_add_text(out, "# ");
	text_table_add_headings(out, &columns->text);
	if (!columns->view->separator) {
		strbuf_add_text(out, "\n# ");
		text_table_add_rule(out, &columns->text, '.');
		strbuf_add_text(out, "\n#");
	}
	strbuf_add_char(out, '\n');
}

void diff_show_text(struct output *output, const struct diff *diff, const struct diff_view *view,
		    bool quiet, bool verbose)
{
	const char *gap = "";

	vector_for_each(table, &diff->tables) {
		struct diff_columns columns;

		if (!diff_table_is_compared(diff, *table))
			continue;
		diff_columns_init(&columns, diff, *table, view);
		strbuf_add_text(&output->text, gap);
		gap = "\n";
		if (!quiet)
			add_headings(&output->text, &columns, verbose);
		for (size_t i = 0; i < (*table)->shown.count && output_drain(output); i++) {
			strbuf_add_text(&output->text, view->separator ? "" : "  ");
			text_table_add_row(&output->text, &columns.text, (*table)->shown.items[i]);
			strbuf_add_char(&output->text, '\n');
		}
		diff_columns_deinit(&columns);
	}
}

static struct json_object *json_of_weight(const struct diff_weight *weight)
{
	struct json_object *object = json_new_object();

	json_set(object, "samples", json_unsigned(weight->samples));
	json_set(object, "period", json_unsigned(weight->period));
	return object;
}

static struct json_object *json_of_file(const struct diff_table *table, const struct diff_row *row,
					size_t file, const struct diff_options *options)
{
	long double value;

	if (!table->totals[file].is_present)
		return NULL;

	struct json_object *object = json_of_weight(&row->weights[file]);

	json_set(object, "percent", json_real(diff_percent(table, row, file)));
	if (file)
		json_set(object, "value",
			 diff_compute(table, row, file, options, &value) == DIFF_DEFINED
				 ? json_real((double)value)
				 : NULL);
	return object;
}

static struct json_object *json_of_row(const struct diff *diff, const struct diff_table *table,
				       const struct diff_row *row,
				       const struct diff_options *options)
{
	struct json_object *object = json_new_object(), *keys = json_new_object();
	struct json_object *files = json_new_array();

	for (size_t i = 0; i < table->keys.count; i++) {
		const struct sort_key *key = &table->keys.items[i].key;
		const bool has_mark = key->type == KEY_SYMBOL || key->type == KEY_ADDRESS;
		const char *text = row->cells[i] + (has_mark ? strlen(MODE_MARK) : 0);

		json_set(keys, key->name, json_text(text + strspn(text, " ")));
	}
	for (size_t file = 0; file < diff->file_count; file++)
		json_push(files, json_of_file(table, row, file, options));
	json_set(object, "keys", keys);
	json_set(object, "files", files);
	return object;
}

void diff_write_json(struct output *output, const struct diff *diff,
		     const struct diff_options *options)
{
	static const char *const methods[] = { "delta-abs", "delta", "ratio", "wdiff" };
	struct json_writer writer = { .output = output };

	json_begin_object(&writer, NULL);
	json_write(&writer, "compute", json_text(methods[options->formula.method]));
	json_write(&writer, "absolute", json_boolean(options->absolute));
	json_begin_array(&writer, "files");
	vector_for_each(name, &diff->files)
		json_write(&writer, NULL, json_text(*name));
	json_end(&writer);
	json_begin_array(&writer, "events");
	vector_for_each(slot, &diff->tables) {
		const struct diff_table *table = *slot;

		if (!diff_table_is_compared(diff, table))
			continue;
		json_begin_object(&writer, NULL);
		json_write(&writer, "name", json_text(table->metric.name));
		json_begin_array(&writer, "totals");
		for (const struct diff_weight *total = table->totals;
		     total < table->totals + diff->file_count; total++)
			json_write(&writer, NULL, total->is_present ? json_of_weight(total) : NULL);
		json_end(&writer);
		json_begin_array(&writer, "entries");
		vector_for_each(row, &table->shown)
			json_write(&writer, NULL, json_of_row(diff, table, *row, options));
		json_end(&writer);
		json_end(&writer);
	}
	json_end(&writer);
	json_end(&writer);
}

void diff_note_caveats(const struct diff *diff, const struct diff_options *options,
		       struct notes *notes)
{
	const enum diff_method method = options->formula.method;

	notes_add(notes, NOTE_WARNING,
		  "single recordings cannot tell a change from noise; 'perfscope compare' can");
	if (options->absolute || (method != DIFF_DELTA && method != DIFF_DELTA_ABS))
		return;
	vector_for_each(table, &diff->tables) {
		const struct diff_weight *totals = (*table)->totals;

		for (size_t file = 1; totals->period && file < diff->file_count; file++) {
			const double change = percent_of(totals[file].period, totals->period) - 100;

			if (totals[file].is_present && fabs(change) >= NOTABLE_CHANGE_OF_TOTAL)
				notes_add(
					notes, NOTE_WARNING,
					"%s: the total of %s changed by %+.0f%%, so shares mislead; see --absolute",
					diff->files.items[file], (*table)->metric.name, change);
		}
	}
}
