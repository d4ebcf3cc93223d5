#include "util/c2c/transfers.h"

/* In cycles. A core's own L2 takes about half as long, and any other cache longer. */
#define LEAST_TRANSFER_LATENCY 30

struct write {
	uint64_t number; /* among the line's, from 1 */
	const struct thread *thread;
	int32_t cpu;
};

struct line_writes {
	struct write latest;
	struct write latest_of_another; /* by a thread other than that of `latest` */
};

void transfers_deinit(struct transfers *transfers)
{
	vector_deinit(&transfers->of_line);
	table_deinit(&transfers->seen_by_visitor);
	arena_deinit(&transfers->arena);
}

static bool missed_core(uint64_t counters, uint64_t latency)
{
	if (!latency || !(counters & BIT(COUNT_LOADS)) || counters & BIT(COUNT_L1_HIT))
		return counters & BIT(COUNT_CORE_MISSES);
	return latency >= LEAST_TRANSFER_LATENCY;
}

void transfers_add(struct transfers *transfers, struct c2c_use *use, int32_t cpu, uint64_t counters,
		   uint64_t latency)
{
	const struct thread *thread = use->key.thread;
	struct line_writes *line = vector_at(&transfers->of_line, use->line->hist.index);
	const struct write *foreign =
		line->latest.thread == thread ? &line->latest_of_another : &line->latest;
	const uint64_t key = (uint64_t)use->line->hist.index << 32 | thread->index;
	uint64_t *seen = table_get(&transfers->seen_by_visitor, key);

	if (!seen) {
		seen = ARENA_NEW(&transfers->arena, uint64_t);
		table_add(&transfers->seen_by_visitor, key, seen);
	} else if (missed_core(counters, latency) && foreign->number > *seen &&
		   (foreign->cpu != cpu || cpu < 0)) {
		use->tally.counters[COUNT_TRANSFERS]++;
		use->transfer_cycles += latency;
	}
	if (counters & BIT(COUNT_WRITES)) {
		line->latest_of_another = *foreign;
		line->latest = (struct write){ line->latest.number + 1, thread, cpu };
	}
	*seen = line->latest.number;
}
