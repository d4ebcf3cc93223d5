/* sched offcpu: time off the CPU, by the stack at which it began. */
#pragma once

#include "util/profile/profile.h"
#include "util/sched/scheduler.h"

/* The blocked or the runnable part of one wait. */
struct offcpu_part {
	const struct thread *thread;
	const struct comm *comm;
	const struct stack *stack; /* without the scheduler's frames; never NULL */
	uint64_t start, length;	   /* within --time */
	int32_t cpu;
	bool is_runnable;
};

struct offcpu_observer {
	void *context;
	struct error *(*part)(void *context, const struct offcpu_part *part);
	/* Optional: a sample of any other event, such as cpu-clock. */
	struct error *(*other_sample)(void *context, const struct sample *sample,
				      struct thread *thread);
};

/* Leaves NULL if the waits are to come from the samples of 'perf record --off-cpu' instead. */
MUST_CHECK struct error *offcpu_create_scheduler(struct session *session,
						 struct scheduler **scheduler);

/* Runs the session. The scheduler, if any, owns some comms. It filters by --cpu and --time. */
MUST_CHECK struct error *offcpu_run(struct session *session, struct scheduler *scheduler,
				    struct stacks *stacks, const struct filter *filter,
				    const struct offcpu_observer *observer);

/*
 * Fills and finishes a profile, in which a period is a nanosecond. Its rows belong to two events,
 * "blocked" and "runnable", which this adds to the recording.
 */
MUST_CHECK struct error *offcpu_read(struct profile *profile, struct scheduler *scheduler,
				     bool as_group);
