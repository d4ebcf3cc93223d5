#include "ui/stdio/report.h"

#include "ui/stdio/call-graph.h"
#include "ui/stdio/report-columns.h"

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

/* Returns whether any entry reached the limit. */
static bool show_entries(struct output *output, struct report_columns *columns,
			 const struct hists *hists)
{
	const struct hist_options *options = &columns->report->layout->options;
	struct strbuf *out = &output->text;
	bool shown = false;

	vector_for_each(hist_entry, &hists->entries) {
		const struct report_entry *entry = report_entry_of(*hist_entry);
		const int indent = HIERARCHY_INDENT * (int)entry->level;

		if (!report_shows(columns->report, columns->table, entry))
			continue;
		shown = true;
		strbuf_repeat(out, ' ', indent);
		strbuf_add_text(out, options->separator ? "" : MARGIN);
		report_add_entry(out, columns, entry);
		strbuf_add_char(out, '\n');
		if (!entry->below) {
			show_call_graph(output, columns, entry);
		} else if (!show_entries(output, columns, entry->below)) {
			strbuf_repeat(out, ' ',
				      indent + HIERARCHY_INDENT + report_measures_width(columns));
			strbuf_addf(out, MARGIN "no entry >= %.2f%%\n", options->percent_limit);
		}
		if (!output_drain(output))
			break;
	}
	return shown;
}

static void add_headings(struct strbuf *out, const struct report_columns *columns)
{
	const struct hist_options *options = &columns->report->layout->options;

	strbuf_add_text(out, "# ");
	report_add_title(out, columns->report, columns->table, "\n# ");
	strbuf_add_text(out, "\n#\n# ");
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
		columns.coloured = output;
		if (!quiet)
			add_headings(&output->text, &columns);
		show_entries(output, &columns, &(*table)->hists);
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
		    report->profile->session->stats.lost_samples);
}
