/*
 * The state machine behind every scheduler command: it replays a recording's switches and wake-ups
 * and tells an observer of each slice and wait as it ends.
 */
#pragma once

#include "util/profile/filter.h"
#include "util/sched/task.h"

/* Every callback is optional, and an error from one ends the run. */
struct sched_observer {
	void *context;

	/* A task leaves its CPU. Idle tasks do too. */
	struct error *(*switch_out)(void *context, const struct context_switch *change);
	/* A task gets a CPU, or the recording ends while it waits. */
	struct error *(*wait)(void *context, const struct sched_wait *wait);
	/* The recording ends while a task runs. */
	struct error *(*last_slice)(void *context, const struct slice *slice);
	struct error *(*wakeup)(void *context, const struct wakeup *wakeup);
	struct error *(*migration)(void *context, const struct migration *migration);
	/* A sample of any other event, such as cpu-clock. */
	struct error *(*other_sample)(void *context, const struct sample *sample,
				      struct thread *thread);

	/* Where to intern the stacks of tasks that leave, and of wakers. NULL for none. */
	struct stacks *leaving_stacks, *waker_stacks;
	/* Saves time by reading only switches, wake-ups, migrations and forks. */
	bool skips_charges;
	/* Waits that were under way at the start count from there. */
	bool wants_earlier_waits;
	/* Waits in which events are missing keep their start and stack, and are marked. */
	bool wants_uncertain_waits;
	/* What will be shown, or NULL for all. Missing events elsewhere cause no warning. */
	const struct filter *filter;
};

struct sched_cpu {
	uint64_t first_time; /* of its events: a recorder starts the CPUs one by one */
	uint64_t last_time;
	struct sched_task *idle;
	struct sched_task *current;   /* NULL if unknown */
	enum certainty unknown_start; /* what to say of a slice whose switch-in was not seen */
	bool was_busy;		      /* some task other than idle was seen on it */
};

struct scheduler {
	struct session *session;
	struct sched_events events;
	struct sched_tasks tasks;
	VECTOR(struct sched_cpu) cpus; /* the recorded machine's, and any more that show up */
	uint64_t first_time, now;

	struct sched_observer observer;
	VECTOR(uint64_t) losses;      /* for each, the last time at which its CPU recorded */
	uint64_t last_missing_switch; /* when it came to light */
	uint64_t unreadable_samples, lost_slices, missing_switches;
};

/* Fails, saying how to record, if the recording shows no context switches. */
MUST_CHECK struct error *scheduler_create(struct session *session, struct scheduler **scheduler);
void scheduler_destroy(struct scheduler *scheduler);
DEFINE_CLEANUP(struct scheduler, scheduler_destroy)

/* Replays the whole recording, once. */
MUST_CHECK struct error *scheduler_run(struct scheduler *scheduler,
				       const struct sched_observer *observer);
