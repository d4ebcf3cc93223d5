#include "ui/tui/report-page.h"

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

static const struct report_table *table_of(const struct report *report, const struct event *event)
{
	vector_for_each(table, &report->tables) {
		if (event ? (*table)->event == event : (*table)->samples > 0)
			return *table;
	}
	return report->tables.count ? report->tables.items[0] : NULL;
}

struct error *report_page_create(const struct profile *profile, const struct report_choice *choice,
				 struct report_page **created)
{
	CLEANUP(report_page_destroy_cleanup) struct report_page *page = NEW(struct report_page);
	const struct recording *recording = profile->session->recording;
	const bool has_stacks =
		recording_has_stacks(recording) || choice->options.unit == PROFILE_BRANCH_HISTORY;

	page->choice = *choice;
	if (choice->options.sort)
		page->choice.options.sort = page->sort = xstrdup(choice->options.sort);
	TRY(layout_init(&page->layout, &page->choice.options, recording, has_stacks));
	if (!was_kept(&page->layout.needs, profile->options))
		return error_new(ERR_UNSUPPORTED,
				 "that needs the recording read again: use --sort %s", page->sort);
	TRY(report_create(profile, &page->layout, &page->choice.zoom, &page->report));
	page->table = table_of(page->report, choice->event);
	if (!page->table)
		return error_new(ERR_UNSUPPORTED, "%s has no samples", recording->name);
	page->choice.event = page->table->event;
	report_columns_init(&page->columns, page->report, page->table);
	page->calls = (struct call_rows){ &page->layout.call_graph, page->table->totals[0] };
	*created = TAKE(page);
	return NULL;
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

bool report_page_covers(const struct report_page *page, const struct profile_row *row)
{
	const struct report_zoom *zoom = &page->choice.zoom;

	return row->event == page->table->event && (!zoom->thread || row->thread == zoom->thread) &&
	       (!zoom->dso || row->stack->leaf->dso == zoom->dso) &&
	       profile_allows(page->report->profile, row);
}
