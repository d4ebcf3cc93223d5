#include "ui/tui/report-zoom.h"

#include "ui/tui/dialog.h"

struct thread_share {
	const struct thread *thread;
	uint64_t period;
};

struct thread_shares {
	VECTOR(struct thread_share) list; /* by thread index, until sorted */
};

static void add_share(void *context, const struct profile_row *row, bool is_self UNUSED)
{
	struct thread_shares *shares = context;
	struct thread_share *share = vector_at(&shares->list, row->thread->index);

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

void report_zoom_thread(struct view *view)
{
	struct report_view *report = report_view_of(view);
	const struct report_entry *entry = report_rows_selected_entry(report);
	struct zoom zoom = report_view_choice(view).zoom;

	if (zoom.thread)
		zoom.thread = NULL;
	else if (!entry || !(zoom.thread = pick_thread(view, entry)))
		return;
	report->thread_zoom_is_last = true;
	report_view_zoom(view, zoom);
}

static void toggle_dso_zoom(struct view *view, const struct dso *dso, const char *complaint)
{
	struct zoom zoom = report_view_choice(view).zoom;

	if (!zoom.dso && !dso) {
		view_say(view, "%s", complaint);
		return;
	}
	zoom.dso = !dso || dso == zoom.dso ? NULL : dso;
	report_view_of(view)->thread_zoom_is_last = false;
	report_view_zoom(view, zoom);
}

void report_zoom_binary(struct view *view)
{
	const struct report_view *report = report_view_of(view);
	const struct call *call = report_rows_selected_call(report, "dso");

	if (!call)
		call = report_rows_selected_call(report, "symbol");
	toggle_dso_zoom(view, call ? call->frame->dso : NULL, "This row is not in one binary");
}

void report_zoom_kernel(struct view *view)
{
	const struct map *kernel = report_view_of(view)->profile->session->machine.kernel;

	toggle_dso_zoom(view, kernel ? kernel->dso : NULL, "The recording does not map the kernel");
}

bool report_zoom_out(struct view *view)
{
	struct zoom zoom = report_view_choice(view).zoom;

	if (zoom.thread && (report_view_of(view)->thread_zoom_is_last || !zoom.dso))
		zoom.thread = NULL;
	else if (zoom.dso)
		zoom.dso = NULL;
	else
		return false;
	report_view_zoom(view, zoom);
	return true;
}
