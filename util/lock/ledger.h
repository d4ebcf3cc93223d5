/* Adds up waits and releases into locks, and charges each wait to whoever released the lock next.
 */
#pragma once

#include "util/lock/locks.h"

/* One address at which threads wait. Several may serve one lock. */
struct wait_word {
	struct cacheline_id id;
	struct lock *own_lock; /* the one that its address identifies; NULL until that is needed */
	struct lock *lock;     /* of its latest waiter */
	uint32_t waiters;
	bool was_released; /* and no waiter has run since */
	uint64_t since;	   /* the start of the waiting that is not yet charged */
	uint64_t owed, owed_until;
};

/* A stretch of a thread's time off its CPU, or one timer sample. */
struct doing_record {
	uint64_t end, length; /* a sample's length is its period */
	const struct stack *stack;
	const struct lock *lock;
	enum doing_kind kind;
};

struct doing_log {
	VECTOR(struct doing_record) list; /* by end */
};

struct ledger {
	struct locks *locks;
	struct table words, by_name, tallies;
	struct arena arena;
};

void ledger_deinit(struct ledger *ledger);

/* NULL unless some thread has waited there, or `create` is set. */
struct wait_word *ledger_word(struct ledger *ledger, const struct data_place *place, bool create);

/* The lock that a thread waits for at this word, made if need be. */
struct lock *ledger_lock(struct ledger *ledger, struct wait_word *word,
			 const struct data_place *place, const struct thread *thread,
			 const struct lock_site *site);

/* The lock's waiters at this site, now with this thread. */
struct lock_party *ledger_waiters(struct ledger *ledger, struct lock *lock,
				  const struct thread *thread, const struct lock_site *site);

/* `goes_on` is for a waiter that had only timed out, so that nobody was charged. */
void wait_word_enter(struct wait_word *word, struct lock *lock, uint64_t time, bool goes_on);
void wait_word_leave(struct wait_word *word, uint64_t time);

/* The word has waiters. `log` is the releasing thread's. */
void ledger_release(struct ledger *ledger, struct wait_word *word, const struct thread *thread,
		    const struct lock_site *site, const struct doing_log *log, uint64_t time);

/* Judges and ranks the locks, and sorts their parties. */
void ledger_finish(struct ledger *ledger);
