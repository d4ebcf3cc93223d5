#include "ui/tui/report-view.h"

#include "ui/tui/dialog.h"
#include "ui/tui/flame-view.h"
#include "ui/tui/report-rows.h"
#include "ui/tui/source-view.h"
#include "util/base/text.h"

#define ROWS_PER_PROGRESS 4096

static struct report_choice choice_of(const struct view *view)
{
	return report_view_of(view)->page->choice;
}

static void forget_flames(struct report_view *report)
{
	if (report->flames)
		flame_graph_deinit(report->flames);
	free(TAKE(report->flames));
}

/* Selects the top-level entry that the point falls in now. */
static bool select_point(struct report_view *report, const struct hist_point *point)
{
	vector_for_each(row, &report->outline.rows.list) {
		const struct report_entry *entry = row->item;

		if (!hists_compare(&report->page->table->hists, &entry->hist.point, point)) {
			view_select(&report->outline.view,
				    (size_t)(row - report->outline.rows.list.items));
			return true;
		}
	}
	return false;
}

/* Shows another page. If its entries are of the same kind, the selected one stays so. */
static void choose(struct view *view, const struct report_choice *choice, bool keep_selection)
{
	struct report_view *report = report_view_of(view);
	const struct report_entry *entry = report_rows_selected_entry(report);
	const struct outline_row *row = outline_selected(&report->outline);
	const bool was_open = row && (row->is_open || row->level);
	struct report_page *page;

	if (!view_succeeded(view, report_page_create(report->profile, choice, &page)))
		return;

	struct report_page *old = report->page;

	report->page = page;
	forget_flames(report);
	report_rows_reset(view);
	if (keep_selection && entry && select_point(report, &entry->hist.point) && was_open)
		outline_open(&report->outline, view->cursor);
	report_page_destroy(old);
}

static void switch_direction(struct view *view)
{
	const struct report_page *page = report_view_of(view)->page;
	struct report_choice choice = page->choice;

	if (!report_page_has_trees(page)) {
		view_say(view, "There are no call chains: record with -g");
		return;
	}
	choice.options.inverted = false;
	choice.options.call_graph.order = page->layout.call_graph.order == CALL_ORDER_CALLER
						  ? CALL_ORDER_CALLEE
						  : CALL_ORDER_CALLER;
	choose(view, &choice, true);
}

static void toggle_children(struct view *view)
{
	struct report_choice choice = choice_of(view);

	choice.options.children =
		report_view_of(view)->page->layout.children ? TOGGLE_OFF : TOGGLE_ON;
	choose(view, &choice, false);
}

static void toggle_percentage(struct view *view)
{
	struct report_choice choice = choice_of(view);
	const bool was_relative = choice.options.percentage == PERCENTAGE_RELATIVE;

	choice.options.percentage = was_relative ? PERCENTAGE_ABSOLUTE : PERCENTAGE_RELATIVE;
	view_say(view, "Percentages are of %s", was_relative ? "all samples" : "the samples shown");
	choose(view, &choice, true);
}

static void change_limit(struct view *view)
{
	AUTO_STRBUF struct strbuf answer = { 0 };
	struct report_choice choice = choice_of(view);
	char *end;

	if (!dialog_ask(view, "Hide entries below this percentage: ", &answer))
		return;

	const double limit = strtod(strbuf_text(&answer), &end);

	if (*end || !(limit >= 0 && limit <= 100)) {
		view_say(view, "Not a percentage: %s", strbuf_text(&answer));
		return;
	}
	choice.options.percent_limit = choice.options.call_graph.threshold = limit;
	choice.options.call_graph.has_threshold = true;
	choose(view, &choice, true);
}

static void change_sort(struct view *view)
{
	static const char choices[] = "comm,dso,symbol\nsymbol\ndso,symbol\ndso\ncomm\npid\n"
				      "pid,symbol\nsymbol,srcline\nsrcfile\nother keys...";
	AUTO_STRBUF struct strbuf keys = { 0 };
	struct report_choice choice = choice_of(view);
	const char *rest = choices;
	size_t chosen = 0;

	if (!dialog_choose(view, "Sort by", choices, &chosen))
		return;
	for (size_t i = 0; i <= chosen; i++)
		text_next_item(&rest, '\n', &keys);
	if (!rest) {
		keys.length = 0;
		if (!dialog_ask(view, "Keys, as for --sort: ", &keys))
			return;
	}
	choice.options.sort = strbuf_text(&keys);
	choice.options.fields = choice.options.widths = NULL;
	choose(view, &choice, false);
}

static size_t place_of_table(const struct report_page *page)
{
	size_t place = 0;

	while (page->report->tables.items[place] != page->table)
		place++;
	return place;
}

static void show_table(struct view *view, size_t place)
{
	struct report_choice choice = choice_of(view);

	choice.event = report_view_of(view)->page->report->tables.items[place]->event;
	choose(view, &choice, false);
}

static void step_event(struct view *view, int step)
{
	const struct report_page *page = report_view_of(view)->page;
	const size_t count = page->report->tables.count;

	if (count == 1)
		view_say(view, "There is no other event");
	else
		show_table(view, (place_of_table(page) + count + (size_t)step) % count);
}

static void pick_event(struct view *view)
{
	const struct report_page *page = report_view_of(view)->page;
	AUTO_STRBUF struct strbuf choices = { 0 };
	size_t place = place_of_table(page);

	vector_for_each(table, &page->report->tables)
		strbuf_addf(&choices, "%10" PRIu64 " samples  %s\n", (*table)->samples,
			    (*table)->event->name);
	if (dialog_choose(view, "Event", strbuf_text(&choices), &place))
		show_table(view, place);
}

struct thread_share {
	const struct thread *thread;
	uint64_t period;
};

struct thread_shares {
	VECTOR(struct thread_share) list; /* by thread index, until sorted */
};

static void add_share(void *context, const struct profile_row *row, bool is_self)
{
	struct thread_shares *shares = context;
	struct thread_share *share = vector_at(&shares->list, row->thread->index);

	(void)is_self;
	share->thread = row->thread;
	share->period += row->period;
}

static int compare_shares(const void *left, const void *right)
{
	const struct thread_share *a = left, *b = right;

	if (!a->thread || !b->thread)
		return COMPARE(!a->thread, !b->thread);
	return a->period != b->period ? COMPARE(b->period, a->period)
				      : COMPARE(a->thread->index, b->thread->index);
}

/* The entry's only thread, or the one that the user picks. May be NULL. */
static const struct thread *pick_thread(struct view *view, const struct report_entry *entry)
{
	const struct report_page *page = report_view_of(view)->page;
	AUTO_VECTOR struct thread_shares shares = { 0 };
	AUTO_STRBUF struct strbuf choices = { 0 };
	size_t count = 0, place = 0;

	report_for_each_row(page->report, entry, add_share, &shares);
	vector_sort(&shares.list, compare_shares);
	for (; count < shares.list.count && shares.list.items[count].thread; count++) {
		const struct thread_share *share = &shares.list.items[count];

		strbuf_addf(&choices, "%6.2f%%  %s (%d)\n",
			    percent_of(share->period, page->table->totals[0]),
			    share->thread->comm->text, share->thread->tid);
	}
	if (!count || (count > 1 && !dialog_choose(view, "Thread", strbuf_text(&choices), &place)))
		return NULL;
	return shares.list.items[place].thread;
}

static void zoom_thread(struct view *view)
{
	struct report_view *report = report_view_of(view);
	const struct report_entry *entry = report_rows_selected_entry(report);
	struct report_choice choice = choice_of(view);

	if (choice.zoom.thread)
		choice.zoom.thread = NULL;
	else if (!entry || !(choice.zoom.thread = pick_thread(view, entry)))
		return;
	report->thread_zoom_is_last = true;
	choose(view, &choice, true);
}

static void toggle_dso_zoom(struct view *view, const struct dso *dso, const char *complaint)
{
	struct report_choice choice = choice_of(view);

	if (!choice.zoom.dso && !dso) {
		view_say(view, "%s", complaint);
		return;
	}
	choice.zoom.dso = !dso || dso == choice.zoom.dso ? NULL : dso;
	report_view_of(view)->thread_zoom_is_last = false;
	choose(view, &choice, true);
}

static void zoom_binary(struct view *view)
{
	const struct report_view *report = report_view_of(view);
	const struct call *call = report_rows_selected_call(report, "dso");

	if (!call)
		call = report_rows_selected_call(report, "symbol");
	toggle_dso_zoom(view, call ? call->frame->dso : NULL, "This row is not in one binary");
}

static void zoom_kernel(struct view *view)
{
	const struct map *kernel = report_view_of(view)->profile->session->machine.kernel;

	toggle_dso_zoom(view, kernel ? kernel->dso : NULL, "The recording does not map the kernel");
}

static bool zoom_out(struct view *view)
{
	struct report_choice choice = choice_of(view);

	if (choice.zoom.thread && (report_view_of(view)->thread_zoom_is_last || !choice.zoom.dso))
		choice.zoom.thread = NULL;
	else if (choice.zoom.dso)
		choice.zoom.dso = NULL;
	else
		return false;
	choose(view, &choice, true);
	return true;
}

static void show_source(struct view *view)
{
	const struct report_view *report = report_view_of(view);
	const struct call *call = report_rows_selected_call(report, "symbol");

	if (call && call->symbol)
		source_view_show(view, report->page, call->symbol);
	else
		view_say(view, "This row is not a known function");
}

static struct error *build_flames(const struct report_page *page, struct flame_graph *graph)
{
	const struct profile *profile = page->report->profile;
	const bool inlines = stacks_options(profile->stacks)->inlines;
	CLEANUP(function_path_deinit) struct function_path path = { 0 };

	flame_graph_init(graph);
	for (size_t i = 0; i < profile->rows.count; i++) {
		const struct profile_row *row = profile->rows.items[i];

		if (i % ROWS_PER_PROGRESS == 0)
			TRY(progress_update(profile->session->progress, "Merging stacks", i,
					    profile->rows.count));
		if (!report_page_covers(page, row))
			continue;
		function_path_fill(&path, &graph->functions, row->comm->text, row->stack, inlines,
				   NULL);
		flame_graph_add(graph, &path, row->period);
	}
	flame_graph_lay_out(graph);
	return NULL;
}

static void show_flames(struct view *view)
{
	struct report_view *report = report_view_of(view);

	if (!report->flames) {
		report->flames = NEW(struct flame_graph);
		if (!view_succeeded(view, build_flames(report->page, report->flames))) {
			forget_flames(report);
			return;
		}
	}
	flame_view_show(view, report->flames, report->page->table->event->name);
}

static const struct binding bindings[] = {
	{ "show the flame graph", { 'f' }, "flames", show_flames },
	{ "show the function's hot source lines", { 'a' }, "lines", show_source },
	{ "switch between callers and callees", { 'c' }, "callers", switch_direction },
	{ "zoom into the row's thread, or out again", { 't' }, "thread", zoom_thread },
	{ "zoom into the row's binary, or out again", { 'd' }, "binary", zoom_binary },
	{ "zoom into the kernel, or out again", { 'K' }, .act = zoom_kernel },
	{ "change the sort keys", { 's' }, "sort", change_sort },
	{ "count callees' time in their callers, or stop", { 'S' }, .act = toggle_children },
	{ "go to the next event", { '\t' }, .act_with = step_event, 1 },
	{ "go to the previous event", { KEY_BTAB }, .act_with = step_event, -1 },
	{ "pick an event", { 'v' }, .act = pick_event },
	{ "percentages of all samples, or of those shown", { 'F' }, .act = toggle_percentage },
	{ "change the percent limit", { 'L' }, .act = change_limit },
	{ 0 }
};

static const struct view_ops ops = {
	.bindings = { outline_bindings, bindings },
	.add_title = report_rows_add_title,
	.add_heading = report_rows_add_heading,
	.row_count = outline_row_count,
	.add_row = report_rows_add_row,
	.add_details = report_rows_add_details,
	.pattern_changed = report_rows_narrow,
	.zoom_out = zoom_out,
};

struct error *browse_report(struct browser *browser, const struct profile *profile,
			    const struct layout *layout)
{
	struct report_view report = { .outline = { .view.ops = &ops,
						   .add_children = report_rows_add_children },
				      .profile = profile };
	struct report_choice choice = { .options = layout->options };

	choice.options.separator = NULL;
	TRY(report_page_create(profile, &choice, &report.page));
	report_rows_reset(&report.outline.view);
	view_run(&report.outline.view, browser);
	forget_flames(&report);
	report_page_destroy(report.page);
	vector_deinit(&report.outline.rows.list);
	return NULL;
}
