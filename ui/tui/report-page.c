#include "ui/tui/report-page.h"

#include "util/profile/unit.h"
#include "util/report/flames.h"

#define COLUMN_GAP 2
#define NARROWEST_CUT 13 /* holds the heading "Shared Object" */

static bool was_kept(const struct profile_options *needs, const struct profile_options *kept)
{
	if (needs->facts & ~kept->facts)
		return false;
	if (kept->whole_payloads)
		return true;
	vector_for_each(needed, &needs->fields) {
		bool found = false;

		vector_for_each(field, &kept->fields)
			found |= *field == *needed;
		if (!found)
			return false;
	}
	return !needs->whole_payloads;
}

static const struct report_table *table_of(const struct report *report, const struct metric *metric)
{
	vector_for_each(table, &report->tables) {
		if ((*table)->metric == metric)
			return *table;
	}
	return report->tables.count ? report->tables.items[0] : NULL;
}

struct error *report_page_create(const struct profile *profile, const struct report_choice *choice,
				 struct report_page **created)
{
	CLEANUP(report_page_destroy_cleanup) struct report_page *page = NEW(struct report_page);
	const struct recording *recording = profile->session->recording;
	const bool has_stacks = profile_unit_has_stacks(choice->options.unit, recording);

	page->choice = *choice;
	if (choice->options.sort)
		page->choice.options.sort = page->sort = xstrdup(choice->options.sort);
	TRY(layout_init(&page->layout, &page->choice.options, recording, has_stacks));
	if (!was_kept(&page->layout.needs, profile->options))
		return error_new(ERR_UNSUPPORTED,
				 "that needs the recording read again: use --sort %s", page->sort);
	TRY(report_create(profile, &page->layout, &page->choice.zoom, &page->report));
	page->table = table_of(page->report, choice->metric);
	if (!page->table)
		return error_new(ERR_UNSUPPORTED, "no samples are left to show");
	page->choice.metric = page->table->metric;
	report_columns_init(&page->columns, page->report, page->table);
	report_columns_init(&page->fitted, page->report, page->table);
	page->fitted.marks_cuts = true;
	page->calls = (struct call_rows){ &page->layout.call_graph, page->table->totals[0] };
	*created = TAKE(page);
	return NULL;
}

static void forget_flames(struct report_page *page)
{
	if (page->flames)
		flame_graph_deinit(page->flames);
	free(TAKE(page->flames));
}

void report_page_destroy(struct report_page *page)
{
	struct call_tree *tree;

	table_for_each(tree, &page->tree_of_entry) {
		call_tree_deinit(tree);
		free(tree);
	}
	table_deinit(&page->tree_of_entry);
	report_columns_deinit(&page->columns);
	report_columns_deinit(&page->fitted);
	forget_flames(page);
	report_destroy_cleanup(&page->report);
	layout_deinit(&page->layout);
	free(page->sort);
	free(page);
}

bool report_page_has_trees(const struct report_page *page)
{
	return page->table->has_stacks && page->layout.call_graph.style != CALL_GRAPH_NONE;
}

struct call_tree *report_page_tree(struct report_page *page, const struct report_entry *entry)
{
	struct call_tree *tree = table_get(&page->tree_of_entry, (uintptr_t)entry);

	if (!tree) {
		tree = NEW(struct call_tree);
		report_fill_tree(page->report, entry, tree);
		table_add(&page->tree_of_entry, (uintptr_t)entry, tree);
	}
	return tree;
}

/* Of the columns before the last. NULL if none can be narrower. */
static int *widest_to_cut(const struct report_page *page)
{
	const struct hist_columns *columns = &page->table->columns;
	int *widest = NULL;

	for (size_t i = 0; i + 1 < columns->list.count; i++) {
		const struct hist_column *column = &columns->list.items[i];
		int *width = &page->fitted.widths[i];

		if (column->key && !column->key->aligns_right && !column->fixed_width &&
		    *width > (widest ? *widest : NARROWEST_CUT))
			widest = width;
	}
	return widest;
}

void report_page_fit(struct report_page *page, int width)
{
	const size_t last = page->table->columns.list.count - 1;
	const int half = (width - report_measures_width(&page->columns)) / 2;
	int excess = MIN(page->columns.widths[last], half) - width;

	for (size_t i = 0; i < last; i++) {
		page->fitted.widths[i] = page->columns.widths[i];
		excess += page->columns.widths[i] + COLUMN_GAP;
	}
	for (int *widest; page->layout.levels == 1 && excess > 0 && (widest = widest_to_cut(page));
	     excess--)
		--*widest;
}

struct error *report_page_build_flames(struct report_page *page)
{
	if (page->flames)
		return NULL;
	page->flames = NEW(struct flame_graph);

	struct error *error = report_fill_flames(page->report, page->table, page->flames);

	if (error)
		forget_flames(page);
	return error;
}
