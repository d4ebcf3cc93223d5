/* The scheduler's tracepoints, decoded by the formats that the recording carries. */
#pragma once

#include "util/data/recording.h"

enum sched_event_kind {
	SCHED_EVENT_OTHER,
	SCHED_EVENT_SWITCH,
	SCHED_EVENT_WAKING,
	SCHED_EVENT_WAKEUP, /* OTHER if the recording has WAKING, which comes earlier */
	SCHED_EVENT_WAKEUP_NEW,
	SCHED_EVENT_MIGRATE,
	SCHED_EVENT_FORK,
	SCHED_EVENT_RUNTIME,
	SCHED_EVENT_SWITCH_STACK, /* no fields: only the stack for the SWITCH record that follows */
	SCHED_EVENT_KINDS,
};

/* The state in which a task leaves its CPU. */
struct task_state {
	char letter;	/* the kernel's: R, S, D, I and so on; '?' if the recording does not say */
	bool preempted; /* an R that the kernel shows as R+ */
};

static inline bool task_state_is_runnable(struct task_state state)
{
	return state.letter == 'R';
}

static inline bool task_state_is_dead(struct task_state state)
{
	return state.letter == 'X' || state.letter == 'Z' || state.letter == 'x';
}

#define NO_PRIORITY INT16_MIN
#define FIRST_NORMAL_PRIORITY 100

static inline bool priority_is_real_time(int16_t priority)
{
	return priority != NO_PRIORITY && priority < FIRST_NORMAL_PRIORITY;
}

/* A task as a tracepoint names it: by its id outside any PID namespace. */
struct traced_task {
	int32_t id;
	int16_t priority;
	const char *name; /* neither terminated nor printable; NULL if not given */
	size_t name_size;
};

struct sched_event {
	enum sched_event_kind kind;
	struct traced_task task; /* the one that leaves, or is woken, moved, forked or charged */
	struct traced_task next;
	struct task_state state;
	int32_t running_id; /* of the task on the CPU, in a tracepoint */
	bool in_interrupt, in_softirq;
	int32_t from_cpu, to_cpu;
	uint64_t runtime;
};

struct sched_format;

struct sched_events {
	VECTOR(struct sched_format) formats; /* by event index */
	bool has[SCHED_EVENT_KINDS];
	bool has_switch_records;
	bool lacks_cpus;      /* only some were recorded, so a task may run unseen */
	bool is_of_all_tasks; /* rather than of a command or of some processes */
};

/* Fails, saying how to record, if the recording shows no context switches. */
MUST_CHECK struct error *sched_events_init(struct sched_events *events,
					   const struct recording *recording);
void sched_events_deinit(struct sched_events *events);

enum sched_event_kind sched_events_kind(const struct sched_events *events,
					const struct event *event);

/* Sets the kind and that kind's fields. False if the sample lacks some of them. */
bool sched_events_read(const struct sched_events *events, const struct sample *sample,
		       struct sched_event *event);
