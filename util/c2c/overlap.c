#include "util/c2c/overlap.h"

/* One tick may fall in the kernel, which is not sampled. */
#define PAUSE_HALF_PERIODS 5

/* A stretch of time in which a thread was sampled without a pause. */
struct busy_span {
	uint64_t first, last;
};

void overlaps_deinit(struct overlaps *overlaps)
{
	vector_deinit(&overlaps->spans);
	table_deinit(&overlaps->time_of_visitor);
	arena_deinit(&overlaps->arena);
}

uint64_t overlaps_window_start(struct overlaps *overlaps, const struct thread *thread,
			       const struct sample *sample)
{
	struct busy_span *span = vector_at(&overlaps->spans, thread->index);
	const uint64_t time = sample->at.time, half_period = sample->period / 2;
	const bool has_paused = time - span->last > PAUSE_HALF_PERIODS * half_period;
	const bool is_simultaneous = !has_paused && overlaps->latest_thread != thread &&
				     may_be_other_cpu(sample->at.cpu, overlaps->latest_cpu);

	if (is_simultaneous)
		overlaps->simultaneous_samples += overlaps->latest_is_counted ? 1 : 2;
	overlaps->latest_thread = thread;
	overlaps->latest_cpu = sample->at.cpu;
	overlaps->latest_is_counted = is_simultaneous;
	if (has_paused)
		span->first = time;
	span->last = time;
	return time - MIN(time - span->first, OVERLAP_HALF_PERIODS * half_period);
}

/* Notes the visit, and says whether the thread's previous one was recent. */
static bool comes_back(struct overlaps *overlaps, const struct c2c_use *use, uint64_t time,
		       uint64_t window_start)
{
	const uint64_t key = (uint64_t)use->line->hist.index << 32 | use->key.thread->index;
	uint64_t *previous = table_get(&overlaps->time_of_visitor, key);
	const bool is_recent = previous && *previous >= window_start;

	if (!previous) {
		previous = ARENA_NEW(&overlaps->arena, uint64_t);
		table_add(&overlaps->time_of_visitor, key, previous);
	}
	*previous = time;
	return is_recent;
}

static bool is_of_same_sample(const struct visit *a, const struct visit *b)
{
	return a && a->time == b->time && a->use->key.thread == b->use->key.thread;
}

/* A sample may visit a line several times, and those visits overlap together. */
static void count(const struct timer_timeline *timeline, struct visit *last)
{
	for (struct visit *visit = last; is_of_same_sample(visit, last) && !visit->overlaps;
	     visit = timeline_visit(timeline, visit->previous)) {
		visit->overlaps = true;
		visit->use->tally.counters[COUNT_CONTENDED]++;
	}
}

void overlaps_add(struct overlaps *overlaps, struct timer_timeline *timeline, struct visit visit,
		  uint64_t window_start)
{
	struct c2c_line *line = visit.use->line;

	visit.previous = line->last_visit;
	vector_push(&timeline->visits, visit);
	line->last_visit = timeline->visits.count;

	struct visit *latest = timeline_visit(timeline, visit.previous);

	if (is_of_same_sample(latest, &visit)) {
		if (latest->overlaps)
			count(timeline, vector_last(&timeline->visits));
	} else if (comes_back(overlaps, visit.use, visit.time, window_start) && latest &&
		   latest->use->key.thread != visit.use->key.thread &&
		   may_be_other_cpu(visit.cpu, latest->cpu)) {
		count(timeline, latest);
		count(timeline, vector_last(&timeline->visits));
	}
}
