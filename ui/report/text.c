#include "ui/report/text.h"

#include "ui/report/call-graph.h"
#include "ui/report/columns.h"
#include "util/base/parallel.h"
#include "util/session/losses.h"

#define MARGIN "  "
#define ENTRIES_PER_PIECE 256
#define TRACES_PER_PIECE 256
#define PIECES_AT_ONCE 64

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
static bool add_entry(struct output *output, struct report_columns *columns,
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
	report_add_entry(out, columns, entry);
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

/* A run of entries that one thread turns into text. */
struct piece {
	size_t first, end;
	struct output output; /* only its text is used */
	struct report_columns columns;
};

static void fill_piece(void *context, size_t index)
{
	struct piece *piece = (struct piece *)context + index;
	const struct hists *hists = &piece->columns.table->hists;

	piece->columns.coloured = &piece->output;
	for (size_t i = piece->first; i < piece->end; i++)
		add_entry(&piece->output, &piece->columns, report_entry_in_turn(hists, i));
	strbuf_deinit(&piece->columns.scratch);
}

/* A call graph is work enough for a piece of its own. */
static size_t end_of_piece(const struct report_columns *columns, size_t first)
{
	const struct hists *hists = &columns->table->hists;
	const size_t limit = MIN(first + ENTRIES_PER_PIECE, hists->entries.count);

	for (size_t i = first; i < limit; i++) {
		const struct report_entry *entry = report_entry_of(hists->entries.items[i]);

		if (entry->uses.count > TRACES_PER_PIECE)
			return i + 1;
	}
	return limit;
}

/* Sorting has looked up every name, so the threads only read. */
static void show_entries(struct output *output, const struct report_columns *columns)
{
	const unsigned jobs = columns->report->profile->session->options.jobs;
	struct piece pieces[PIECES_AT_ONCE];

	for (size_t next = 0; next < columns->table->hists.entries.count && !output->failure;) {
		size_t count = 0;

		for (; count < PIECES_AT_ONCE && next < columns->table->hists.entries.count;
		     count++) {
			pieces[count] = (struct piece){ next,
							end_of_piece(columns, next),
							{ .colour = output->colour },
							*columns };
			pieces[count].columns.scratch = (struct strbuf){ 0 };
			next = pieces[count].end;
		}
		parallel_for(jobs, count, fill_piece, pieces);
		for (struct piece *piece = pieces; piece < pieces + count; piece++) {
			strbuf_add(&output->text, piece->output.text.bytes,
				   piece->output.text.length);
			strbuf_deinit(&piece->output.text);
			output_drain(output);
		}
	}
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
