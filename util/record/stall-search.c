#include "util/record/stall-search.h"

struct watched_stretch {
	struct stall_search *search;
	const struct timeline *timeline;
	uint64_t limit;	  /* a stall that began earlier cannot be put off */
	uint64_t settled; /* one that ended by then has enough behind it */
	bool is_due;
};

static uint64_t earlier_by(uint64_t time, uint64_t length)
{
	return time - MIN(time, length);
}

static bool admits(void *context, const struct stall *stall)
{
	struct watched_stretch *stretch = context;
	struct stall_search *search = stretch->search;
	const bool is_over = stall->end < stretch->timeline->end;
	const bool is_urgent = search->is_last || stall->start < stretch->limit;
	const bool is_contention = stall->verdict.rank == RANK_CONTENTION;

	/* Without its start a wait has no stack, and an idle one can look like contention. */
	if (stall->length < search->least || !stall_is_suspect(stall) ||
	    stall->task->pid == search->own_pid || stall->end <= search->judged_until ||
	    stall->start <= MAX(stretch->timeline->start, search->last_limit))
		return false;
	if (!is_urgent && stall->end > stretch->settled)
		search->keep_from = MIN(search->keep_from, earlier_by(stall->start, NS_PER_S));
	if (!is_contention) {
		search->outlasted += !is_over && stall->start < stretch->limit;
		if (is_over)
			search->longest_unexplained =
				MAX(search->longest_unexplained, stall->length);
		return false;
	}
	stretch->is_due |= is_urgent || stall->end <= stretch->settled;
	return is_over || is_urgent;
}

void stall_search_run(struct stall_search *search, struct stalls *stalls,
		      const struct timeline *timeline, const struct filter *filter)
{
	const uint64_t now = timeline->end, room = earlier_by(now, search->limit);
	struct watched_stretch stretch = {
		search,
		timeline,
		MAX(search->limit, earlier_by(now, search->least + SECONDS_OF_PATIENCE * NS_PER_S)),
		earlier_by(now, MIN(SECONDS_AFTER_STALL * NS_PER_S, room / 2)),
	};
	size_t kept = 0;

	search->keep_from = earlier_by(now, search->least + SECONDS_BEFORE_STALL * NS_PER_S);
	stalls_find(stalls, timeline, filter,
		    &(struct stall_options){ search->least, .skips_short = true, .admits = admits,
					     .context = &stretch });
	vector_for_each(group, &stalls->groups) {
		if ((*group)->longest.verdict.rank == RANK_CONTENTION)
			stalls->groups.items[kept++] = *group;
	}
	stalls->groups.count = stretch.is_due ? kept : 0;
	stalls->short_groups.count = 0;
	search->is_waiting = kept && !stretch.is_due;
	if (!search->is_waiting)
		search->judged_until = MAX(search->judged_until, kept ? now - 1 : stretch.settled);
	search->keep_from = MAX(search->keep_from, stretch.limit);
	search->last_limit = stretch.limit;
}
