#include "ui/report/text.h"

#include "ui/report/call-graph.h"
#include "ui/report/columns.h"
#include "ui/report/entry-batches.h"
#include "ui/report/typing.h"
#include "util/session/losses.h"

#define MARGIN "  "

/* perf leaves a function out of its own call graph when the row starts with its name. */
static const struct symbol *symbol_named_first(const struct report_columns *columns,
					       const struct report_entry *entry)
{
	const struct sort_keys *keys = &columns->table->keys;

	if (!keys->list.count || columns->report->layout->options.fields)
		return NULL;

	const struct sort_key *key = keys->list.items[0];

	return key->type == KEY_SYMBOL && key->subject == SUBJECT_CALL
		       ? entry->hist.point.call.symbol
		       : NULL;
}

static void show_call_graph(struct output *output, const struct report_columns *columns,
			    const struct report_entry *entry)
{
	const struct layout *layout = columns->report->layout;
	const struct call_graph_view view = {
		.options = &layout->call_graph,
		.total = columns->table->totals[0],
		.named_above = symbol_named_first(columns, entry),
		.separator = layout->options.separator,
	};
	AUTO_CALL_TREE struct call_tree tree = { 0 };

	if (!report_has_call_graph(columns->report, columns->table, entry))
		return;
	report_fill_tree(columns->report, entry, &tree);
	call_graph_show(output, &tree, &view);
}

/* Adds an entry, with what is below it. False if it does not reach the limit. */
static bool add_entry(struct output *output, const struct report_columns *columns,
		      const struct report_entry *entry)
{
	const struct hist_options *options = &columns->report->layout->options;
	const int indent = HIERARCHY_INDENT * (int)entry->level;
	struct strbuf *out = &output->text;
	bool has_more = false;

	if (!report_shows(columns->report, columns->table, entry))
		return false;
	strbuf_repeat(out, ' ', indent);
	strbuf_add_text(out, options->separator ? "" : MARGIN);
	report_show_entry(output, columns, entry);
	strbuf_add_char(out, '\n');
	if (!entry->below) {
		show_call_graph(output, columns, entry);
		return true;
	}
	vector_for_each(inner, &entry->below->entries)
		has_more |= add_entry(output, columns, report_entry_of(*inner));
	if (!has_more) {
		strbuf_repeat(out, ' ', indent + HIERARCHY_INDENT + report_measures_width(columns));
		strbuf_addf(out, MARGIN "no entry >= %.2f%%\n", options->percent_limit);
	}
	return true;
}

static void show_entry_at(struct output *output, size_t place, const void *context)
{
	const struct report_columns *columns = context;

	add_entry(output, columns, report_entry_in_turn(&columns->table->hists, place));
}

static void add_headings(struct strbuf *out, struct report_columns *columns)
{
	const struct hist_options *options = &columns->report->layout->options;

	strbuf_add_text(out, "# ");
	report_add_title(out, columns->report, columns->table, "\n# ");
	if (columns->table->typing.total)
		typing_add_summary(out, &columns->table->typing, "\n# ");
	strbuf_add_text(out, "\n#\n# ");
	if (report_add_breakdown_titles(out, columns))
		strbuf_add_text(out, "\n# ");
	report_add_heading(out, columns);
	strbuf_add_char(out, '\n');
	if (options->separator && !options->hierarchy)
		return;
	strbuf_add_text(out, "# ");
	report_add_underline(out, columns);
	strbuf_add_text(out, "\n#\n");
}

void report_show_text(struct output *output, const struct report *report, bool quiet)
{
	vector_for_each(table, &report->tables) {
		struct report_columns columns;

		report_columns_init(&columns, report, *table);
		if (!quiet)
			add_headings(&output->text, &columns);
		report_show_in_batches(output, report, *table, show_entry_at, &columns);
		strbuf_add_text(&output->text, "\n\n");
		report_columns_deinit(&columns);
	}
}

void report_show_preamble(struct output *output, const struct report *report)
{
	vector_for_each(column, &report->layout->order.list) {
		const char *value = column->key ? report_only_value(report, column->key) : NULL;

		if (value)
			strbuf_addf(&output->text, "# %s: %s\n", column->key->name, value);
	}
	strbuf_addf(&output->text, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
		    losses_count(report->profile->session));
}
