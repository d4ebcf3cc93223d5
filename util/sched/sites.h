/* What a stack says of why a task slept or how it was woken, worked out once for each stack. */
#pragma once

#include "util/sched/schedule.h"

enum sleep_reason {
	SLEEP_UNKNOWN,
	SLEEP_LOCK,
	SLEEP_FUTEX, /* a lock or a condition: the stack does not say which */
	SLEEP_DISK,
	SLEEP_UNINTERRUPTIBLE,
	SLEEP_FULL_PIPE,
	SLEEP_FULL_SOCKET,
	SLEEP_PIPE,
	SLEEP_SOCKET,
	SLEEP_CONDITION,
	SLEEP_POLL,
	SLEEP_CHILD,
	SLEEP_SIGNAL,
	SLEEP_STOPPED,
	SLEEP_NO_WORK,
	SLEEP_TIMED,
	SLEEP_REASONS,
};

enum wake_source {
	WAKE_UNKNOWN, /* no wake-up was recorded */
	WAKE_TASK,
	WAKE_TIMER,
	WAKE_DISK,
	WAKE_NETWORK,
	WAKE_INTERRUPT, /* of some other or unknown kind */
};

struct site {
	enum sleep_reason sleep;
	enum wake_source handler; /* the kind of interrupt that such code serves, if any */
	bool in_interrupt;
	bool is_sending;  /* a softirq that delivers the task's own packet */
	bool brings_data; /* it writes to a socket or a pipe */
	bool unlocks;
	bool shuts_down;     /* it tells other threads to end */
	bool is_shared_lock; /* one that several tasks can hold at once */
	bool is_go, is_go_scheduler;
	bool is_whole;		 /* the stack reaches the start of its thread */
	uint32_t depth;		 /* in frames outside the kernel */
	const char *system_call; /* NULL if none shows */
	uint64_t code;		 /* a hash of its functions */
};

struct sites {
	bool inlines; /* the caller sets it: tell places apart by their inlined calls too */
	VECTOR(const struct site *) by_stack;
	struct table roles; /* by the address of a function's name */
	struct arena arena;
};

void sites_deinit(struct sites *sites);

/* `stack` may be NULL. */
const struct site *sites_of_stack(struct sites *sites, const struct stack *stack);

/* From the stack, the state and the waker. */
enum sleep_reason sites_sleep_reason(struct sites *sites, const struct sched_wait *wait);
enum wake_source sites_wake_source(struct sites *sites, const struct wakeup *wakeup);

/* Whether such a sleep is never one of idleness. */
static inline bool sleep_is_blocking(enum sleep_reason reason)
{
	return reason == SLEEP_LOCK || reason == SLEEP_DISK || reason == SLEEP_UNINTERRUPTIBLE ||
	       reason == SLEEP_FULL_PIPE || reason == SLEEP_FULL_SOCKET || reason == SLEEP_STOPPED;
}

/* For JSON: "lock", "timer". */
const char *sleep_reason_name(enum sleep_reason reason);
const char *wake_source_name(enum wake_source source);

/* Whether a kernel function is part of an interrupt's way in, beyond which lies its victim. */
bool is_interrupt_entry(const char *name);

/* Whether a function is among the outermost of a thread. */
bool is_thread_start(const char *name);
