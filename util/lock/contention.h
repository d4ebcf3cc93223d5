/* perf's table of waits for kernel locks: by caller, by thread or by lock. */
#pragma once

#include "util/lock/events.h"
#include "util/lock/kernel-waits.h"
#include "util/profile/filter.h"

enum contention_field {
	CONTENTION_COUNT,
	CONTENTION_TOTAL,
	CONTENTION_MAXIMUM,
	CONTENTION_MINIMUM,
	CONTENTION_AVERAGE,
	CONTENTION_FIELDS,
};

enum contention_grouping {
	CONTENTION_BY_CALLER,
	CONTENTION_BY_THREAD,
	CONTENTION_BY_LOCK,
};

#define STACK_SKIP_AUTOMATIC UINT32_MAX

struct contention_options {
	enum contention_grouping grouping;
	enum contention_field key;
	const char *types, *locks, *stack_names; /* lists, or NULL */
	unsigned max_stack, stack_skip;
};

struct contention_row {
	uint64_t identity;
	const struct kernel_lock_type *type;

	uint64_t values[CONTENTION_FIELDS];
	uint64_t finished; /* waits, of those that began */
	size_t index;
	const struct stack *callers; /* from the lock's caller outwards; NULL unless by caller */
	const struct thread *thread;
	uint64_t address;
	const struct symbol *symbol; /* of a static lock, if by lock */
};

struct contention {
	const struct contention_options *options;
	VECTOR(struct contention_row *) rows; /* in the key's order */
	uint64_t unfinished;
	struct stacks *stacks;
	struct arena arena;
};

/* After a failure it still needs contention_deinit(). */
MUST_CHECK struct error *contention_read(struct contention *contention, struct session *session,
					 const struct filter *filter,
					 const struct contention_options *options);
void contention_deinit(struct contention *contention);
