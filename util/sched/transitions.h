/* How tasks and CPUs change state. scheduler.c calls these as it reads the recording. */
#pragma once

#include "util/sched/scheduler.h"

/* The CPU's number has been given a place in scheduler->cpus. */
struct sched_moment {
	uint64_t time;
	int32_t cpu;
};

struct sched_task *scheduler_idle_task(struct scheduler *scheduler, int32_t cpu);

/* The task is on the CPU, although its switch-in was not seen. */
void task_found_running(struct scheduler *scheduler, struct sched_task *task,
			struct sched_moment at);

MUST_CHECK struct error *task_switch_in(struct scheduler *scheduler, struct sched_task *task,
					int16_t priority, struct sched_moment at);

/* The caller has filled in the change's stack and next task. */
MUST_CHECK struct error *task_switch_out(struct scheduler *scheduler, struct sched_task *task,
					 struct task_state state, int16_t priority,
					 struct context_switch *change, struct sched_moment at);

void task_wake(struct scheduler *scheduler, struct sched_task *task, const struct wakeup *wakeup);
void task_migrate(struct sched_task *task, int32_t cpu, uint64_t time);

/* Events of a CPU were dropped. Any task that was waiting may have run there meanwhile. */
void cpu_lose_events(struct scheduler *scheduler, int32_t cpu);

/* Ends the task's slice or wait with the recording. */
MUST_CHECK struct error *task_finish(struct scheduler *scheduler, struct sched_task *task);
