#include "util/sched/spans.h"

/* `last` is the place of the first item that ends after the span, and may begin within it. */
static struct span_walk walk_over(uint64_t from, uint64_t to, size_t first, size_t last,
				  size_t count, size_t most)
{
	const size_t end = MAX(MIN(last + 1, count), first);

	if (to <= from)
		return (struct span_walk){ 0 };
	if (end - first > most)
		return (struct span_walk){ from, to, 0, most, true };
	return (struct span_walk){ from, to, first, end };
}

struct span_walk slices_walk(const struct slices *slices, uint64_t from, uint64_t to, size_t most)
{
	return walk_over(from, to, slices_first_after(slices, from), slices_first_after(slices, to),
			 slices->list.count, most);
}

struct span_walk waits_walk(const struct task_history *history, uint64_t from, uint64_t to,
			    size_t most)
{
	return walk_over(from, to, history_first_wait_after(history, from),
			 history_first_wait_after(history, to), history->waits.count, most);
}

bool history_wait_at(const struct task_history *history, uint64_t time, struct sched_wait *wait)
{
	const size_t place = history_first_wait_after(history, time);

	if (place == history->waits.count)
		return false;
	*wait = history_wait(history, place);
	return wait->start <= time;
}

bool slices_at_time(const struct slices *slices, uint64_t time, struct slice *slice)
{
	const size_t place = slices_first_after(slices, time);

	if (place == slices->list.count)
		return false;
	*slice = slices_at(slices, place);
	return slice->start <= time;
}

bool slices_next(const struct slices *slices, struct span_walk *walk, struct slice *slice,
		 uint64_t *time)
{
	while (walk->next < walk->end) {
		const size_t step = walk->next++;

		*time = 0;
		if (!walk->is_estimate) {
			*slice = slices_at(slices, step);
			*time = overlap_of(slice->start, slice->end, walk->from, walk->to);
		} else if (slices_at_time(slices, span_probe(walk->from, walk->to, step, walk->end),
					  slice)) {
			*time = (walk->to - walk->from) / walk->end;
		}
		if (*time)
			return true;
	}
	return false;
}

bool waits_next(const struct task_history *history, struct span_walk *walk,
		struct wait_share *share)
{
	struct sched_wait *wait = &share->wait;

	while (walk->next < walk->end) {
		const size_t step = walk->next++;

		share->asleep = share->runnable = 0;
		if (walk->is_estimate) {
			const uint64_t time = span_probe(walk->from, walk->to, step, walk->end);

			if (history_wait_at(history, time, wait))
				*(time < wait->ready ? &share->asleep : &share->runnable) =
					(walk->to - walk->from) / walk->end;
		} else {
			*wait = history_wait(history, step);
			share->asleep = overlap_of(wait->start, wait->ready, walk->from, walk->to);
			share->runnable = overlap_of(wait->ready, wait->end, walk->from, walk->to);
		}
		if (share->asleep || share->runnable)
			return true;
	}
	return false;
}
