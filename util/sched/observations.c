#include "util/sched/observations.h"

#define MOST_NOTES_READ 64

static const struct task_note_list *notes_on(const struct timeline *timeline,
					     enum task_note_kind kind, uint32_t subject)
{
	return task_notes_on(&timeline->scheduler->tasks.machine->task_notes, kind, subject);
}

const struct task_note *observed_call(const struct timeline *timeline,
				      const struct sched_wait *wait)
{
	const struct task_note_list *calls =
		notes_on(timeline, TASK_NOTE_CALL, (uint32_t)wait->task->tid);
	const struct task_note *note = vector_floor(&calls->list, time, wait->ready);

	return wait->task->thread && note && note->since >= wait->start ? note : NULL;
}

/*
 * The counter grows when a throttling ends, which is known to within one round of the recorder. A
 * wait that began within that round may have come after the end, so it must also be as long.
 */
static bool explains(const struct task_note *note, const struct sched_wait *wait)
{
	const uint64_t half = wait_runnable(wait) / 2;

	return note->throttled >= half &&
	       (wait->ready <= note->since || half >= note->throttled / 4);
}

const struct task_note *observed_throttling(const struct timeline *timeline,
					    const struct sched_wait *wait)
{
	const struct task_note_list *moves =
		notes_on(timeline, TASK_NOTE_CGROUP, (uint32_t)wait->task->tid);
	const struct task_note *membership = vector_floor(&moves->list, time, wait->end);

	if (!membership || !membership->cgroup || !wait->task->thread)
		return NULL;

	const struct task_note_list *ends =
		notes_on(timeline, TASK_NOTE_THROTTLE, membership->cgroup);
	const struct task_note *before = vector_floor(&ends->list, time, wait->ready);
	const size_t first = before ? (size_t)(before - ends->list.items) + 1 : 0;

	for (size_t i = first; i < MIN(ends->list.count, first + MOST_NOTES_READ) &&
			       ends->list.items[i].since < wait->end;
	     i++) {
		if (explains(&ends->list.items[i], wait))
			return &ends->list.items[i];
	}
	return NULL;
}
