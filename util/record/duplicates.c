#include "util/record/duplicates.h"

/* After this, all of an ended thread's records have been read, and its tid may be another's. */
#define LONGEST_AFTERLIFE NS_PER_S

struct heard_event {
	uint32_t event;
	int cpu;
	uint64_t id;
};

struct heard_thread {
	int32_t tid;
	uint64_t exit_time;
	VECTOR(struct heard_event) events;
};

static void free_thread(struct heard_thread *thread)
{
	vector_deinit(&thread->events);
	free(thread);
}

static void forget_ended(struct duplicates *duplicates, uint64_t now)
{
	size_t kept = 0;

	if (!duplicates->ended.count ||
	    now < duplicates->ended.items[0]->exit_time + 2 * LONGEST_AFTERLIFE)
		return;
	vector_for_each(thread, &duplicates->ended) {
		if (now < (*thread)->exit_time + LONGEST_AFTERLIFE) {
			duplicates->ended.items[kept++] = *thread;
		} else {
			table_remove(&duplicates->by_tid, (uint32_t)(*thread)->tid, *thread);
			free_thread(*thread);
		}
	}
	duplicates->ended.count = kept;
}

bool duplicates_see(struct duplicates *duplicates, const struct record *record, int cpu)
{
	const struct sample_id *at = &record->at;

	/* Late in its exit, any thread has the tid -1. */
	if (!record->event || at->tid == -1 || record->type == PERF_RECORD_LOST ||
	    record->type == PERF_RECORD_LOST_SAMPLES)
		return false;
	forget_ended(duplicates, at->time);

	struct heard_thread *thread = table_get(&duplicates->by_tid, (uint32_t)at->tid);

	if (!thread) {
		thread = NEW(struct heard_thread);
		thread->tid = at->tid;
		table_add(&duplicates->by_tid, (uint32_t)at->tid, thread);
	}
	if (record->type == PERF_RECORD_EXIT && !thread->exit_time) {
		thread->exit_time = at->time;
		vector_push(&duplicates->ended, thread);
	}
	vector_for_each(heard, &thread->events) {
		if (heard->event == record->event->index && heard->cpu == cpu)
			return heard->id != at->id;
	}
	vector_push(&thread->events, (struct heard_event){ record->event->index, cpu, at->id });
	return false;
}

void duplicates_deinit(struct duplicates *duplicates)
{
	struct heard_thread *thread;

	table_for_each(thread, &duplicates->by_tid)
		free_thread(thread);
	table_deinit(&duplicates->by_tid);
	vector_deinit(&duplicates->ended);
}
