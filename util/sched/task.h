/* Tasks as the scheduler knows them, and the way from its ids to the machine's threads. */
#pragma once

#include "util/sched/schedule.h"

#define TRACED_NAME_SIZE 16
#define KTHREADD_TID 2
#define RECENT_TASKS 1024

enum task_activity {
	TASK_UNKNOWN, /* not yet seen, or not since events were lost */
	TASK_RUNNING,
	TASK_RUNNABLE,
	TASK_ASLEEP,
	TASK_DEAD,
	TASK_ACTIVITIES,
};

/* A task lasts as long as its scheduler. A reused id is a new task. */
struct sched_task {
	uint32_t index;		 /* in order of creation: for arrays of per-task data */
	int32_t id;		 /* in tracepoints; 0 for the idle task of a CPU */
	int32_t pid, tid;	 /* to show and filter by; pid is -1 if unknown */
	const struct comm *comm; /* the name that it has now */
	struct thread *thread;	 /* NULL if the recording has none for it */

	/* Its life in the recording runs from `first_seen` to `since`: the sum of `spent`. */
	uint64_t first_seen, since;
	uint64_t spent[TASK_ACTIVITIES];

	/* The rest is the scheduler's working state. */
	enum task_activity activity;
	uint64_t losses_seen;
	struct sched_wait wait;	     /* the one that it is in, or the one before its slice */
	struct sched_wait kept_wait; /* one in which events went missing, if its task is set */
	struct slice slice;
	struct wakeup early_wakeup; /* one that came while it was still on its CPU */
	const struct sched_task *last_woken;
	const struct stack *leaving_stack;
	bool was_seen, has_run, was_born, thread_is_certain;
	const struct comm *thread_comm; /* the thread's name when last looked at */
	char traced_name[TRACED_NAME_SIZE];
};

struct sched_tasks {
	struct machine *machine;
	VECTOR(struct sched_task *) list; /* by index */
	struct table by_id;
	struct sched_task *recent[RECENT_TASKS]; /* by the low bits of the id */
	bool in_namespace; /* samples number tasks differently from tracepoints */
	struct arena arena;
};

void sched_tasks_deinit(struct sched_tasks *tasks);

static inline struct sched_task *sched_tasks_find(struct sched_tasks *tasks, int32_t id)
{
	struct sched_task **recent = &tasks->recent[(uint32_t)id % RECENT_TASKS];

	if (UNLIKELY(!*recent || (*recent)->id != id))
		*recent = table_get(&tasks->by_id, (uint64_t)id);
	return *recent;
}

/* A new task, which takes the id over. Each call with id 0 gives another CPU's idle task. */
struct sched_task *sched_tasks_add(struct sched_tasks *tasks, int32_t id);

/* Takes in the thread of a sample that the task made. */
void sched_tasks_link(struct sched_tasks *tasks, struct sched_task *task, struct thread *thread);

void sched_tasks_rename(struct sched_tasks *tasks, struct sched_task *task,
			const struct traced_task *traced);

static inline void task_name_by_thread(struct sched_task *task)
{
	const struct comm *comm = task->thread ? task->thread->comm : NULL;

	if (UNLIKELY(comm != task->thread_comm) && comm && !comm->is_placeholder)
		task->comm = task->thread_comm = comm;
}

/* Brings the name up to date with the tracepoint's and the thread's. */
static inline void sched_tasks_name(struct sched_tasks *tasks, struct sched_task *task,
				    const struct traced_task *traced)
{
	if (traced->name &&
	    UNLIKELY(traced->name_size != TRACED_NAME_SIZE ||
		     memcmp(task->traced_name, traced->name, TRACED_NAME_SIZE) != 0))
		sched_tasks_rename(tasks, task, traced);
	task_name_by_thread(task);
}

static inline bool task_is_idle(const struct sched_task *task)
{
	return task->id == 0;
}

static inline bool task_has_ended(const struct sched_task *task)
{
	return task->activity == TASK_DEAD || (task->thread && task->thread->exited);
}

/* Whether it is the recorded command, one of the recorded threads, or a descendant. */
static inline bool task_in_workload(const struct sched_task *task)
{
	return task->thread && task->thread->in_workload;
}

/* -1 if unknown. */
static inline int32_t task_parent_tid(const struct sched_task *task)
{
	return task->thread ? task->thread->parent_tid : -1;
}

static inline bool task_is_kernel_thread(const struct sched_task *task)
{
	return task_parent_tid(task) == KTHREADD_TID;
}

/* "name[tid]", or "name[tid/pid]" for a thread that does not lead its process. */
void task_add_label(const struct sched_task *task, const char *name, struct strbuf *out);

/* By tid, and a reused tid by age. */
static inline int task_compare(const struct sched_task *a, const struct sched_task *b)
{
	return a->tid != b->tid ? COMPARE(a->tid, b->tid) : COMPARE(a->index, b->index);
}
