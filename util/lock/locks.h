/* The locks of a recording, the programs' and the kernel's: who waited, and who held them. */
#pragma once

#include "util/lock/moments.h"
#include "util/lock/names.h"
#include "util/profile/filter.h"

enum doing_kind {
	DOING_RUNNING,
	DOING_ASLEEP,
	DOING_PREEMPTED,
	DOING_LOCKED_OUT, /* it waited for another lock */
};

/* What a holder did while others waited. */
struct doing {
	enum doing_kind kind;
	const struct call_list *calls; /* NULL if unknown */
	const struct lock *lock;       /* for DOING_LOCKED_OUT */
	uint64_t time;		       /* while running: an estimate, from the samples */
	uint64_t samples;
	size_t index;
};

/* The threads that waited for a lock, or released it, at one place. */
struct lock_party {
	const struct call_list *calls;
	const struct comm *comm; /* of the first of them */
	uint64_t count, threads;
	uint64_t wait; /* their own; or for releasers, that of others since the release before */

	/* For releasers. */
	uint64_t held; /* how long somebody was waiting */
	uint64_t off_cpu, samples;
	VECTOR(struct doing *) doings; /* longest first */
};

struct lock_parties {
	VECTOR(struct lock_party *) list; /* longest wait first */
};

struct lock {
	struct lock_name name;
	const char *type;	     /* "mutex", "rwsem", "futex" */
	uint64_t address;	     /* 0 if NAMED_BY_CODE */
	const struct thread *thread; /* the first to wait */
	bool is_kernel, spans_processes;
	bool may_be_several; /* only the code that waits tells it from others */
	enum wait_kind kind;
	bool is_inferred; /* neither a name nor a type says that it is a lock, but its use does */

	VECTOR(uint64_t) waits; /* their lengths, sorted */
	uint64_t total, threads;
	uint64_t unfinished, uncertain; /* waits without an end, and waits that span a loss */
	uint64_t handover;		/* of the total: from a release until a waiter ran */
	struct lock_parties waiters, releasers;

	/* The evidence for `is_inferred`. */
	uint64_t calls, mutex_calls, handoffs;
	uint64_t left_queue, handoffs_in_queue; /* waits that ended while others went on */
	size_t index;
};

struct lock_list {
	VECTOR(struct lock *) list; /* longest total first */
};

struct lock_options {
	struct stack_options stacks;
	unsigned most_frames;
};

struct locks {
	struct lock_list ranked;
	struct lock_list unclassified; /* nothing tells whether these waits are for a lock */
	uint64_t idle_waits, idle_time;
	bool has_user_locks, has_kernel_locks; /* their events were recorded */
	bool has_kernel_releases, has_switches;
	bool has_losses;

	VECTOR(struct lock *) all;
	struct lock_reader *reader; /* NULL unless the session is being read */
	struct lock_moments moments;
	struct stacks *stacks;
	struct lock_sites sites;
	struct lock_namer namer;
	struct arena arena;
};

/* The filter chooses waiters. After a failure the locks still need locks_deinit(). */
MUST_CHECK struct error *locks_read(struct locks *locks, struct session *session,
				    const struct filter *filter,
				    const struct lock_options *options);

/*
 * For another analysis, which runs the session itself and wants only locks_awaited(). If the
 * recording has no lock events, they do nothing.
 */
void locks_watch(struct locks *locks, struct session *session, const struct stack_options *stacks);
void locks_finish(struct locks *locks);

/* The lock that a thread was waiting for at that time, or NULL. */
const struct lock *locks_awaited(const struct locks *locks, int32_t tid, uint64_t time);

void locks_deinit(struct locks *locks);
