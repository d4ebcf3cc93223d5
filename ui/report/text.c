#include "ui/report/text.h"

#include "ui/report/call-graph.h"
#include "ui/report/columns.h"
#include "ui/report/typing.h"
#include "ui/text/batch-writer.h"
#include "util/session/losses.h"

#define MARGIN "  "
#define ENTRIES_PER_BATCH 256
#define TRACES_PER_BATCH 256
#define BACKLOG 64 /* so that one large call graph does not hold up the other threads */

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

struct entry_batch {
	size_t first, end;
};

/* Sorting has looked up every name, so the threads only read. */
static void show_runs(struct output *output, const struct text_batch *batch, const void *context)
{
	const struct report_columns *columns = context;

	text_batch_for_each(struct entry_batch, run, batch) {
		for (size_t i = run->first; i < run->end && output_drain(output); i++)
			add_entry(output, columns, report_entry_in_turn(&columns->table->hists, i));
	}
}

static void show_entries(struct output *output, const struct report_columns *columns)
{
	const struct hists *hists = &columns->table->hists;
	const size_t count = report_entry_count(columns->report, columns->table);
	CLEANUP(batch_writer_deinit)
	struct batch_writer writer = { output, columns->report->profile->session->options.jobs,
				       BACKLOG, show_runs, columns };

	for (size_t first = 0, end = 1; end <= count; end++) {
		/* A large call graph is work enough for a batch of its own. */
		if (end < count && end - first < ENTRIES_PER_BATCH &&
		    report_entry_of(hists->entries.items[end - 1])->uses.count <= TRACES_PER_BATCH)
			continue;
		*batch_writer_add(&writer, struct entry_batch, 1) =
			(struct entry_batch){ first, end };
		first = end;
		if (end < count && !batch_writer_submit(&writer))
			return;
	}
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
		show_entries(output, &columns);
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
