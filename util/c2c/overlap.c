#include "util/c2c/overlap.h"

/* A thread may miss the line in a few samples running, and timers are a little late. */
#define WINDOW_PERIODS 4.5

struct line_visit {
	struct c2c_use *use;
	int32_t cpu;
	bool is_counted;
};

void overlaps_deinit(struct overlaps *overlaps)
{
	vector_deinit(&overlaps->latest);
	table_deinit(&overlaps->time_of_visitor);
	arena_deinit(&overlaps->arena);
}

/* Notes the visit, and says whether the thread's previous one was recent. */
static bool comes_back(struct overlaps *overlaps, const struct c2c_use *use,
		       const struct sample *sample)
{
	const uint64_t key = (uint64_t)use->key.line->hist.index << 32 | use->key.thread->index;
	uint64_t *time = table_get(&overlaps->time_of_visitor, key);
	const bool is_recent = time && (double)(sample->at.time - *time) <=
					       WINDOW_PERIODS * (double)sample->period;

	if (!time) {
		time = ARENA_NEW(&overlaps->arena, uint64_t);
		table_add(&overlaps->time_of_visitor, key, time);
	}
	*time = sample->at.time;
	return is_recent;
}

static void count(struct c2c_line *line, struct line_visit *visit)
{
	if (visit->is_counted)
		return;
	visit->is_counted = true;
	visit->use->tally.counters[COUNT_CONTENDED]++;
	line->counters[COUNT_CONTENDED]++;
}

void overlaps_add(struct overlaps *overlaps, struct c2c_line *line, struct c2c_use *use,
		  const struct sample *sample)
{
	while (overlaps->latest.count <= line->hist.index)
		vector_add(&overlaps->latest);

	struct line_visit *latest = &overlaps->latest.items[line->hist.index];
	struct line_visit visit = { use, sample->at.cpu };

	if (comes_back(overlaps, use, sample) && latest->use->key.thread != use->key.thread &&
	    (latest->cpu != visit.cpu || visit.cpu < 0)) {
		count(line, latest);
		count(line, &visit);
	}
	*latest = visit;
}
