/* The samples that tell of locks: the kernel's contention tracepoints, and futex calls. */
#pragma once

#include "util/data/recording.h"

enum lock_event_kind {
	LOCK_EVENT_OTHER,
	LOCK_EVENT_BEGIN, /* of a wait for a kernel lock */
	LOCK_EVENT_END,
	LOCK_EVENT_RELEASE, /* of a kernel lock that has waiters */
	LOCK_EVENT_FUTEX,
	LOCK_EVENT_FUTEX_RETURN,
	LOCK_EVENT_SWITCH, /* its stack is where the thread leaves its CPU */
	LOCK_EVENT_TIMER,
	LOCK_EVENT_KINDS,
};

struct lock_event {
	enum lock_event_kind kind;
	uint64_t address;
	uint32_t flags; /* a kernel lock's, or a futex call's operation */
	int64_t value;	/* what a futex call expects to find, or what it returned */
};

/* Where one event keeps its fields. */
struct lock_format {
	enum lock_event_kind kind;
	const struct trace_field *address, *flags, *value;
};

struct lock_events {
	VECTOR(struct lock_format) formats; /* by event index */
	bool has[LOCK_EVENT_KINDS];
	bool has_kernel_waits, has_futex_waits; /* both of their ends */
	bool has_switch_records;
	uint64_t malformed; /* samples too short for their fields */
};

void lock_events_init(struct lock_events *events, const struct recording *recording);
void lock_events_deinit(struct lock_events *events);

struct lock_event lock_events_read(struct lock_events *events, const struct sample *sample);
void lock_events_note_malformed(const struct lock_events *events,
				const struct recording *recording);

/* The error for a recording that lacks `what`. */
ERROR_RESULT struct error *lock_events_missing(const struct recording *recording, const char *what);

/* The flags of lock:contention_begin. */
enum {
	KERNEL_LOCK_SPIN = 1,
	KERNEL_LOCK_READ = 2,
	KERNEL_LOCK_WRITE = 4,
	KERNEL_LOCK_RT = 8,
	KERNEL_LOCK_PER_CPU = 16,
	KERNEL_LOCK_MUTEX = 32,
};

struct kernel_lock_type {
	const char *wait; /* "rwsem:R" */
	const char *lock; /* "rwsem" */
};

/* Equal types are one pointer. */
const struct kernel_lock_type *kernel_lock_type(uint32_t flags);

/* Whether a user's word, such as "rwsem" or "rwsem:R", means this type; or any, for NULL. */
bool kernel_lock_type_is_named(const struct kernel_lock_type *type, const char *name);
