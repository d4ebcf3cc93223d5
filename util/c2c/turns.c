#include "util/c2c/turns.h"

#include "util/code/loops.h"

#define MOST_LOOPS 16
#define MOST_WINDOWS 256
#define WINDOW_PERIODS 16
#define OTHERS_ONE_IN 10
#define HANDOVER_PERIODS 100
#define FEWEST_HANDOVERS 8

/* Two threads that use a line alike and at random hand it over at every second sample. */
#define HANDOVERS_ONE_IN 4

/* Turns give 1, and two threads that contend all the time give 2. */
#define FEWEST_AT_ONCE 1.3

/* The tight loops in which a line is used. */
struct bursts {
	struct code_loop loops[MOST_LOOPS];
	size_t count;
};

static bool is_in_burst(const struct bursts *bursts, const struct instruction *instruction)
{
	for (size_t i = 0; i < bursts->count; i++) {
		if (loop_holds(bursts->loops[i], instruction))
			return true;
	}
	return false;
}

/* A loop around an exchange is one attempt after another, and ends at the first success. */
static bool add_burst(struct bursts *bursts, struct code_point access)
{
	struct code_loop loop;

	if (code_instruction(access)->control.atomicity == ATOMIC_EXCHANGE)
		return false;
	if (is_in_burst(bursts, code_instruction(access)))
		return true;
	if (bursts->count == MOST_LOOPS || !loop_around(access, &loop) ||
	    !loop_is_tight(access.function, loop))
		return false;
	bursts->loops[bursts->count++] = loop;
	return true;
}

/* False if much of the line's use is not in bursts. */
static bool find_bursts(struct bursts *bursts, const struct c2c_line *line)
{
	const struct c2c_use *const lists[] = { line->uses, line->nearby_uses };
	uint64_t all = 0, others = 0;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (const struct c2c_use *use = lists[i]; use; use = use->next) {
			const uint64_t samples = use->tally.counters[COUNT_CONTENDED];

			all += samples;
			if (samples && !add_burst(bursts, use->decoded))
				others += samples;
		}
	}
	return others * OTHERS_ONE_IN < all;
}

/* How many threads were in the loops, on average, around a time. */
static double threads_at_once(const struct timer_timeline *timeline, const struct bursts *bursts,
			      uint64_t time)
{
	const uint64_t reach = WINDOW_PERIODS / 2 * timeline->period;
	const struct tick *last = vector_floor(&timeline->ticks, time, time + reach);
	uint64_t in_bursts = 0;

	for (size_t left = last ? (size_t)(last - timeline->ticks.items) + 1 : 0;
	     left && timeline->ticks.items[left - 1].time + reach > time; left--)
		in_bursts += is_in_burst(bursts, timeline->ticks.items[left - 1].sampled);
	return (double)in_bursts / WINDOW_PERIODS;
}

bool line_may_be_used_in_turns(const struct c2c *c2c, const struct c2c_line *line)
{
	const struct timer_timeline *timeline = &c2c->timeline;
	const uint64_t one_in = line->counters[COUNT_CONTENDED] / MOST_WINDOWS + 1;
	struct bursts bursts = { .count = 0 };
	uint64_t seen = 0, windows = 0;
	double sum = 0;

	if (!find_bursts(&bursts, line))
		return false;
	for (const struct visit *visit = timeline_visit(timeline, line->last_visit); visit;
	     visit = timeline_visit(timeline, visit->previous)) {
		if (!visit->overlaps || visit->use->key.is_nearby || seen++ % one_in)
			continue;
		sum += threads_at_once(timeline, &bursts, visit->time);
		windows++;
	}
	return sum < FEWEST_AT_ONCE * (double)windows;
}

uint64_t line_mingled_samples(const struct c2c *c2c, const struct c2c_line *line)
{
	const struct timer_timeline *timeline = &c2c->timeline;
	const struct visit *later = NULL;
	uint64_t samples = 0, handovers = 0;
	bool is_written =
		false; /* from this visit on: a line may be filled first and then only read */

	for (const struct visit *visit = timeline_visit(timeline, line->last_visit); visit;
	     visit = timeline_visit(timeline, visit->previous)) {
		is_written |= visit->use->tally.counters[COUNT_WRITES] != 0;
		if (visit->use->key.is_nearby)
			continue;
		samples++;
		handovers += later && later->use->key.thread != visit->use->key.thread &&
			     may_be_other_cpu(later->cpu, visit->cpu) &&
			     later->time - visit->time < HANDOVER_PERIODS * timeline->period &&
			     is_written;
		later = visit;
	}
	return handovers >= MAX(FEWEST_HANDOVERS, samples / HANDOVERS_ONE_IN) ? samples : 0;
}
