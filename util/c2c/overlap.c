#include "util/c2c/overlap.h"

/* A thread may miss the line in a few samples running, and timers are a little late. */
#define WINDOW_HALF_PERIODS 9

/* One tick may fall in the kernel, which is not sampled. */
#define PAUSE_HALF_PERIODS 5

/* A stretch of time in which a thread was sampled without a pause. */
struct busy_span {
	uint64_t first, last;
};

struct line_visit {
	struct c2c_use *use;
	int32_t cpu;
	bool is_counted;
};

void overlaps_deinit(struct overlaps *overlaps)
{
	vector_deinit(&overlaps->latest);
	vector_deinit(&overlaps->spans);
	table_deinit(&overlaps->time_of_visitor);
	arena_deinit(&overlaps->arena);
}

/* A recording may not say which CPU a sample is from. */
static bool may_be_other_cpu(int32_t cpu, int32_t other)
{
	return cpu != other || cpu < 0;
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
	return time - MIN(time - span->first, WINDOW_HALF_PERIODS * half_period);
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

static void count(struct line_visit *visit)
{
	if (visit->is_counted)
		return;
	visit->is_counted = true;
	visit->use->tally.counters[COUNT_CONTENDED]++;
}

void overlaps_add(struct overlaps *overlaps, struct c2c_use *use, int32_t cpu, uint64_t time,
		  uint64_t window_start)
{
	struct line_visit *latest = vector_at(&overlaps->latest, use->line->hist.index);
	struct line_visit visit = { use, cpu };

	if (comes_back(overlaps, use, time, window_start) &&
	    latest->use->key.thread != use->key.thread && may_be_other_cpu(cpu, latest->cpu)) {
		count(latest);
		count(&visit);
	}
	*latest = visit;
}
