/* What a stack says of a wait, and the calls worth showing: worked out once for each stack. */
#pragma once

#include "util/lock/kernel-waits.h"

enum wait_kind {
	WAIT_UNKNOWN, /* on a semaphore or a bare futex: for a lock, or for work */
	WAIT_LOCK,
	WAIT_IDLE, /* on a condition, a barrier or a join */
};

/* What tells one lock from another. */
enum lock_identity {
	IDENTITY_WORD,	    /* the futex's address */
	IDENTITY_WORD_PAIR, /* the same, but two neighbouring futexes serve it */
	IDENTITY_CALLER,    /* each waiter sleeps on a futex of its own, so only the code tells */
	IDENTITY_PROCESS,   /* there is one, such as Python's GIL */
};

/* Innermost first. Those with equal functions are one pointer. */
struct call_list {
	uint32_t index, count;
	struct call calls[];
};

struct lock_site {
	const struct stack *stack;
	enum wait_kind kind;
	enum lock_identity identity;
	const char *type; /* "mutex", "Java monitor"; NULL if unknown */
	uint32_t caller;  /* the first frame outside the functions that tell all this */
	const struct call_list *calls, *brief; /* from the last call into a library */
	const struct call_list *running; /* for a timer sample: its program's innermost calls */
};

struct lock_sites {
	unsigned most_calls;
	bool inlines; /* the user sets these two, and zeroes the rest */
	VECTOR(const struct lock_site *) of_user, of_kernel; /* by stack */
	bool has_go;
	struct table lists;
	struct calls scratch;
	struct lock_text text;
	struct arena arena;
};

void lock_sites_deinit(struct lock_sites *sites);

/* For the stack of a futex call, a switch or a timer sample, whose kernel part is left out. */
const struct lock_site *lock_sites_user(struct lock_sites *sites, const struct stack *stack);

/* For that of a kernel lock's event. Only `calls` is set. */
const struct lock_site *lock_sites_kernel(struct lock_sites *sites, const struct stack *stack);

/* Whether the function takes a lock that its caller hands it, to judge by its name. */
bool frame_is_lock_function(const struct frame *frame);
