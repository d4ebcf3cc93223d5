#include "ui/tui/diff-view.h"

#include "ui/tui/view-loop.h"

#define NOTABLE_CHANGE 0.5 /* percent of the baseline's total */

struct diff_page {
	struct view view;
	struct diff *diff;
	struct diff_view settings;
	size_t table;
	struct diff_columns columns;
};

static struct diff_page *page_of(const struct view *view)
{
	return CONTAINER_OF(view, struct diff_page, view);
}

static const struct diff_table *table_of(const struct view *view)
{
	return page_of(view)->diff->tables.items[page_of(view)->table];
}

static void rearrange(struct view *view)
{
	struct diff_page *page = page_of(view);

	diff_arrange(page->diff, &page->settings.options);
	diff_columns_deinit(&page->columns);
	diff_columns_init(&page->columns, page->diff, table_of(view), &page->settings);
	view->cursor = view->top = 0;
}

static void add_title(struct view *view, struct strbuf *out)
{
	const struct diff *diff = page_of(view)->diff;
	const struct diff_table *table = table_of(view);

	strbuf_addf(out, "Event '%s'", table->metric.name);
	for (size_t file = 0; file < diff->file_count; file++) {
		strbuf_addf(out, "%s %s ", file ? " ->" : ":", basename(diff->files.items[file]));
		if (table->totals[file].is_present)
			diff_add_amount(out, table, table->totals[file].period, false);
	}
}

static void add_heading(struct view *view, struct strbuf *out)
{
	text_table_add_headings(out, &page_of(view)->columns.text);
}

static size_t row_count(const struct view *view)
{
	return table_of(view)->shown.count;
}

/* The colour follows the figure that is shown: a share's change, or else the period's. */
static enum style add_row(struct view *view, size_t place, struct strbuf *out)
{
	const struct diff_options *options = &page_of(view)->settings.options;
	const struct diff_table *table = table_of(view);
	const struct diff_row *row = table->shown.items[place];
	const size_t file = MAX(options->order, 1);
	const bool is_share = !options->absolute && options->formula.method <= DIFF_DELTA;
	const double change =
		percent_of(row->weights[file].period, table->totals[is_share ? file : 0].period) -
		diff_percent(table, row, 0);

	text_table_add_row(out, &page_of(view)->columns.text, row);
	if (change >= NOTABLE_CHANGE)
		return STYLE_HOT;
	return change <= -NOTABLE_CHANGE ? STYLE_WARM : STYLE_PLAIN;
}

static void add_details(struct view *view, struct strbuf *out)
{
	const struct diff *diff = page_of(view)->diff;
	const struct diff_table *table = table_of(view);

	for (size_t file = 0; table->shown.count && file < diff->file_count; file++) {
		const struct diff_row *row = table->shown.items[view->cursor];

		if (!table->totals[file].is_present)
			continue;
		strbuf_addf(out, "%s%s: ", file ? "\n" : "", diff->files.items[file]);
		diff_add_amount(out, table, row->weights[file].period, false);
		strbuf_addf(out, ", %.2f%%, %" PRIu64 " samples", diff_percent(table, row, file),
			    row->weights[file].samples);
	}
}

static void toggle(struct view *view, int offset)
{
	bool *setting = (bool *)((char *)&page_of(view)->settings + offset);

	*setting = !*setting;
	rearrange(view);
}

static void next_method(struct view *view)
{
	struct diff_formula *formula = &page_of(view)->settings.options.formula;
	const enum diff_method last = formula->weight ? DIFF_WEIGHTED : DIFF_RATIO;

	formula->method = formula->method == last ? DIFF_DELTA_ABS : formula->method + 1;
	rearrange(view);
}

static void next_order(struct view *view)
{
	struct diff_page *page = page_of(view);
	unsigned *order = &page->settings.options.order;

	*order = (*order + 1) % (unsigned)page->diff->file_count;
	rearrange(view);
	view_say(view, "Ordered by the column of %s", page->diff->files.items[*order]);
}

static void next_event(struct view *view)
{
	struct diff_page *page = page_of(view);

	do
		page->table = (page->table + 1) % page->diff->tables.count;
	while (!diff_table_is_compared(page->diff, table_of(view)));
	rearrange(view);
}

#define TOGGLES(member) .act_with = toggle, offsetof(struct diff_view, member)
static const struct binding bindings[] = {
	{ "switch between shares and amounts", { 'a' }, "absolute", TOGGLES(options.absolute) },
	{ "use the next way to compute", { 'c' }, "compute", next_method },
	{ "order by the next file's column", { 'o' }, "order", next_order },
	{ "show only rows that both sides have", { 'm' }, TOGGLES(options.baseline_only) },
	{ "show or hide the periods", { 'p' }, "periods", TOGGLES(periods) },
	{ "go to the next event", { '\t' }, NULL, next_event },
	{ 0 }
};

static const struct view_ops ops = {
	.bindings = { bindings },
	.add_title = add_title,
	.add_heading = add_heading,
	.row_count = row_count,
	.add_row = add_row,
	.add_details = add_details,
};

void browse_diff(struct browser *browser, struct diff *diff, const struct diff_view *view)
{
	struct diff_page page = { { .ops = &ops }, diff, *view, diff->tables.count - 1 };

	next_event(&page.view);
	view_run(&page.view, browser);
	diff_columns_deinit(&page.columns);
}
