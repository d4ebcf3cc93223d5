/* Follows each thread through its futex calls, kernel locks and switches, and tells the ledger. */
#include "util/lock/locks.h"

#include "util/lock/events.h"
#include "util/lock/ledger.h"

#include <linux/futex.h>

#define LOCK_PI_2 13 /* older headers lack FUTEX_LOCK_PI2 */
/* What a mutex's word holds while it has waiters, in glibc, Rust and most others. */
#define MUTEX_CONTENDED 2
/* The kernel's own codes for a call that a signal interrupted. */
#define FIRST_RESTART_CODE 512
/* A woken thread that waits again so soon lost the race, and has nothing to release. */
#define RETRY_TIME (50 * NS_PER_US)

/* One attempt at a lock. It takes several futex calls if other threads get there first. */
struct attempt {
	struct wait_word *word; /* NULL for none */
	struct lock *lock;
	struct lock_party *party;
	const struct lock_site *site;
	uint64_t length;
	bool is_uncertain;
	bool was_cut_short; /* by a timeout or a signal */
	bool is_on_mutex;   /* whose unlock will call the kernel, since this thread has waited */
};

enum futex_state {
	FUTEX_STATE_UNKNOWN, /* it has made no call yet */
	FUTEX_STATE_OUTSIDE,
	FUTEX_STATE_IDLE,
	FUTEX_STATE_WAITING,
};

struct lock_thread {
	enum futex_state state;
	uint64_t since, losses; /* at the start of its futex call */
	struct attempt attempt;
	/* The last possible lock at which it was woken ahead of others, until it wakes those. */
	struct lock *taken;
	uint64_t taken_at;
	const struct lock *kernel_lock; /* that it waits for */

	const struct stack *switch_stack;
	struct doing_record absence; /* `end` is its start while it lasts, and else 0 */
	struct doing_log log;
};

struct lock_reader {
	struct locks *locks;
	struct session *session;
	const struct filter *filter;
	struct lock_events events;
	struct kernel_waits kernel_waits;
	struct ledger ledger;
	VECTOR(struct lock_thread) threads;
	bool only_names; /* it keeps moments, and not what holders do */
	uint64_t now;
	uint64_t unbegun, unended; /* futex calls of which only one end was recorded */
};

static struct lock_thread *state_of(struct lock_reader *reader, const struct thread *thread)
{
	return vector_at(&reader->threads, thread->index);
}

static void add_wait(struct lock *lock, struct lock_party *party, uint64_t length,
		     bool is_uncertain)
{
	vector_push(&lock->waits, length);
	if (__builtin_add_overflow(lock->total, length, &lock->total))
		lock->total = UINT64_MAX;
	party->wait += length;
	lock->uncertain += is_uncertain;
}

static void end_attempt(struct attempt *attempt)
{
	if (attempt->word)
		add_wait(attempt->lock, attempt->party, attempt->length, attempt->is_uncertain);
	attempt->word = NULL;
}

/* `end` is the call's return, or as much of the wait as was recorded. */
static void end_futex_call(struct lock_reader *reader, struct lock_thread *state, uint64_t end)
{
	const uint64_t length = end - MIN(state->since, end);

	if (state->state == FUTEX_STATE_IDLE) {
		reader->locks->idle_waits++;
		reader->locks->idle_time += length;
	} else if (state->state == FUTEX_STATE_WAITING) {
		wait_word_leave(state->attempt.word, reader->now);
		state->attempt.length += length;
		state->attempt.is_uncertain |= state->losses != reader->kernel_waits.losses;
	}
	state->state = FUTEX_STATE_OUTSIDE;
}

static void end_thread(struct lock_reader *reader, struct lock_thread *state)
{
	if (state->state == FUTEX_STATE_WAITING)
		state->attempt.lock->unfinished++;
	end_futex_call(reader, state, reader->now);
	end_attempt(&state->attempt);
	vector_deinit(&state->log.list);
}

static const struct stack *stack_of(struct lock_reader *reader, const struct sample *sample,
				    const struct thread *thread)
{
	return stacks_of_sample(reader->locks->stacks, sample, thread);
}

static void begin_futex_wait(struct lock_reader *reader, const struct sample *sample,
			     const struct thread *thread, const struct lock_event *event,
			     bool inherits_priority)
{
	const struct lock_site *site =
		lock_sites_user(&reader->locks->sites, stack_of(reader, sample, thread));
	struct lock_thread *state = state_of(reader, thread);
	struct attempt *attempt = &state->attempt;

	state->since = reader->now;
	state->losses = reader->kernel_waits.losses;
	if (site->kind == WAIT_IDLE && !inherits_priority) {
		state->state = FUTEX_STATE_IDLE;
		end_attempt(attempt);
		return;
	}

	const struct data_place place =
		data_place_find(&reader->session->machine, thread, MODE_USER, event->address);
	struct wait_word *word = ledger_word(&reader->ledger, &place, true);
	struct lock *lock = ledger_lock(&reader->ledger, word, &place, thread, site);
	const bool goes_on = attempt->word && attempt->lock == lock && attempt->site == site &&
			     (attempt->was_cut_short || attempt->is_on_mutex);

	wait_word_enter(word, lock, reader->now,
			goes_on && attempt->word == word && attempt->was_cut_short);
	if (state->taken == lock) {
		lock->left_queue -= reader->now - state->taken_at < RETRY_TIME;
		state->taken = NULL;
	}
	if (!goes_on) {
		end_attempt(attempt);
		*attempt = (struct attempt){ word, lock,
					     ledger_waiters(&reader->ledger, lock, thread, site),
					     site };
	}
	attempt->word = word;
	attempt->is_on_mutex = (uint32_t)event->value == MUTEX_CONTENDED &&
			       site->identity == IDENTITY_WORD && !inherits_priority;
	lock->calls++;
	lock->mutex_calls += attempt->is_on_mutex;
	if (inherits_priority) {
		lock->kind = WAIT_LOCK;
		lock->type = "mutex";
	}
	state->state = FUTEX_STATE_WAITING;
}

static void release(struct lock_reader *reader, const struct sample *sample,
		    const struct thread *thread, enum cpu_mode mode, uint64_t address)
{
	const struct data_place place =
		data_place_find(&reader->session->machine, thread, mode, address);
	struct wait_word *word = ledger_word(&reader->ledger, &place, false);
	struct lock_thread *state = state_of(reader, thread);

	if (!word)
		return;
	if (state->attempt.word && state->attempt.lock == word->lock) {
		word->lock->handoffs++;
		end_attempt(&state->attempt);
	}
	if (state->taken && state->taken == word->lock) {
		word->lock->handoffs_in_queue++;
		state->taken = NULL;
	}
	if (word->waiters)
		ledger_release(&reader->ledger, word, thread,
			       (mode == MODE_KERNEL ? lock_sites_kernel : lock_sites_user)(
				       &reader->locks->sites, stack_of(reader, sample, thread)),
			       &state->log, reader->now);
}

static void take_futex_call(struct lock_reader *reader, const struct sample *sample,
			    const struct thread *thread, const struct lock_event *event)
{
	const uint32_t operation = event->flags & (uint32_t)FUTEX_CMD_MASK;
	const bool inherits_priority = operation == FUTEX_LOCK_PI || operation == LOCK_PI_2;
	struct lock_thread *state = state_of(reader, thread);

	/* The return of its last call was lost, so that wait's length is unknown. */
	reader->unended += state->state == FUTEX_STATE_WAITING;
	end_futex_call(reader, state, state->since);
	if (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET || inherits_priority) {
		if (filter_allows(reader->filter, sample, thread, NULL))
			begin_futex_wait(reader, sample, thread, event, inherits_priority);
	} else if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET ||
		   operation == FUTEX_WAKE_OP || operation == FUTEX_REQUEUE ||
		   operation == FUTEX_CMP_REQUEUE || operation == FUTEX_UNLOCK_PI) {
		release(reader, sample, thread, MODE_USER, event->address);
	}
}

static void take_futex_return(struct lock_reader *reader, struct lock_thread *state, int64_t result)
{
	reader->unbegun += state->state == FUTEX_STATE_UNKNOWN;
	if (state->state == FUTEX_STATE_WAITING)
		state->attempt.was_cut_short =
			result == -ETIMEDOUT || result == -EINTR || result <= -FIRST_RESTART_CODE;
	if (state->state == FUTEX_STATE_WAITING && !result && state->attempt.word->waiters > 1 &&
	    state->attempt.lock->kind == WAIT_UNKNOWN) {
		state->taken = state->attempt.lock;
		state->taken_at = reader->now;
		state->taken->left_queue++;
	}
	end_futex_call(reader, state, reader->now);
}

static void end_kernel_wait(struct lock_reader *reader, struct kernel_wait *wait, uint64_t end)
{
	struct wait_word *word = wait->item;
	struct lock_thread *state = state_of(reader, wait->thread);

	wait_word_leave(word, reader->now);
	add_wait(word->lock, wait->detail, end - MIN(wait->start, end),
		 wait->losses != reader->kernel_waits.losses);
	if (state->kernel_lock == word->lock)
		state->kernel_lock = NULL;
}

static void take_kernel_event(struct lock_reader *reader, const struct sample *sample,
			      const struct thread *thread, const struct lock_event *event)
{
	struct kernel_wait *wait =
		kernel_waits_find(&reader->kernel_waits, sample, thread, event->address);
	struct lock_thread *state = state_of(reader, thread);
	const bool ends = event->kind == LOCK_EVENT_END;

	/* A mutex begins again when it stops spinning; but after a loss, the end may be missing. */
	if (wait && !ends && wait->losses == reader->kernel_waits.losses)
		return;
	if (wait) {
		reader->unended += !ends;
		end_kernel_wait(reader, wait, ends ? reader->now : wait->start);
		kernel_waits_end(&reader->kernel_waits, wait);
	}
	/* A program's mutex with priority inheritance waits on an rt-mutex, and counts only once.
	 */
	if (ends || !filter_allows(reader->filter, sample, thread, NULL) ||
	    (event->flags == KERNEL_LOCK_RT && state->state == FUTEX_STATE_WAITING))
		return;

	const struct data_place place =
		data_place_find(&reader->session->machine, thread, MODE_KERNEL, event->address);
	const struct lock_site *site =
		lock_sites_kernel(&reader->locks->sites, stack_of(reader, sample, thread));
	struct wait_word *word = ledger_word(&reader->ledger, &place, true);
	struct lock *lock = ledger_lock(&reader->ledger, word, &place, thread, site);

	lock->type = kernel_lock_type(event->flags)->lock;
	wait_word_enter(word, lock, reader->now, false);
	wait = kernel_waits_begin(&reader->kernel_waits, sample, thread, event->address);
	wait->item = word;
	wait->detail = ledger_waiters(&reader->ledger, lock, thread, site);
	state->kernel_lock = state->kernel_lock ?: lock;
}

static struct error *take_sample(void *context, const struct sample *sample, struct thread *thread)
{
	struct lock_reader *reader = context;
	const struct lock_event event = lock_events_read(&reader->events, sample);
	struct lock_thread *state = state_of(reader, thread);

	if (event.kind == LOCK_EVENT_OTHER ||
	    (reader->only_names &&
	     (event.kind == LOCK_EVENT_SWITCH || event.kind == LOCK_EVENT_TIMER)))
		return NULL;
	reader->now = MAX(reader->now, sample->at.time);
	if (event.kind == LOCK_EVENT_FUTEX && reader->events.has_futex_waits)
		take_futex_call(reader, sample, thread, &event);
	else if (event.kind == LOCK_EVENT_FUTEX_RETURN && reader->events.has_futex_waits)
		take_futex_return(reader, state, event.value);
	else if ((event.kind == LOCK_EVENT_BEGIN || event.kind == LOCK_EVENT_END) &&
		 reader->events.has_kernel_waits)
		take_kernel_event(reader, sample, thread, &event);
	else if (event.kind == LOCK_EVENT_RELEASE)
		release(reader, sample, thread, MODE_KERNEL, event.address);
	else if (event.kind == LOCK_EVENT_SWITCH && thread->tid > 0)
		state->switch_stack = stack_of(reader, sample, thread);
	else if (event.kind == LOCK_EVENT_TIMER && thread->tid > 0)
		vector_push(&state->log.list,
			    (struct doing_record){ reader->now, sample->period,
						   stack_of(reader, sample, thread) });
	if (reader->only_names)
		lock_moments_add(&reader->locks->moments, thread->tid, reader->now,
				 state->state == FUTEX_STATE_WAITING ? state->attempt.lock
								     : state->kernel_lock);
	return NULL;
}
DEFINE_EACH_SAMPLE(take_samples, take_sample)

static struct error *take_switch(void *context, const struct record *record)
{
	struct lock_reader *reader = context;
	const struct thread *thread =
		machine_find_thread(&reader->session->machine, record->at.tid);

	reader->now = MAX(reader->now, record->at.time);
	if (!thread || thread->tid <= 0 || reader->only_names)
		return NULL;

	struct lock_thread *state = state_of(reader, thread);
	struct doing_record *absence = &state->absence;

	if (record->context_switch.out) {
		const bool is_locked_out = state->state == FUTEX_STATE_WAITING &&
					   state->attempt.lock->kind == WAIT_LOCK;

		*absence = (struct doing_record){ reader->now, 0, TAKE(state->switch_stack),
						  is_locked_out ? state->attempt.lock
								: state->kernel_lock };
		absence->kind = absence->lock			   ? DOING_LOCKED_OUT
				: record->context_switch.preempted ? DOING_PREEMPTED
								   : DOING_ASLEEP;
	} else if (absence->end) {
		absence->length = reader->now - absence->end;
		absence->end = reader->now;
		vector_push(&state->log.list, *absence);
		absence->end = 0;
	}
	return NULL;
}

static struct error *take_exit(void *context, const struct record *record)
{
	struct lock_reader *reader = context;
	const struct thread *thread =
		machine_find_thread(&reader->session->machine, record->task.tid);

	reader->now = MAX(reader->now, record->task.time);
	if (thread)
		end_thread(reader, state_of(reader, thread));
	return NULL;
}

static struct error *take_loss(void *context, const struct record *record)
{
	struct lock_reader *reader = context;

	reader->kernel_waits.losses += record->type == PERF_RECORD_LOST;
	reader->locks->has_losses |= record->lost.count && !record->lost.is_filtered;
	return NULL;
}

static void end_open_waits(struct lock_reader *reader)
{
	struct kernel_wait *wait;

	vector_for_each(state, &reader->threads)
		end_thread(reader, state);
	table_for_each(wait, &reader->kernel_waits.open) {
		/* After a loss, its end is likelier to be missing than still to come. */
		const bool is_missing =
			wait->losses != reader->kernel_waits.losses || wait->thread->exited;

		((struct wait_word *)wait->item)->lock->unfinished += !is_missing;
		reader->unended += is_missing;
		end_kernel_wait(reader, wait, is_missing ? wait->start : reader->now);
	}
}

static void add_notes(const struct lock_reader *reader)
{
	const struct locks *locks = reader->locks;
	struct notes *notes = reader->session->notes;

	lock_events_note_malformed(&reader->events, reader->session->recording);
	if (reader->unended)
		notes_add(notes, NOTE_INCOMPLETE,
			  "waits whose end was lost, and which add to no time: %" PRIu64,
			  reader->unended);
	if (reader->unbegun)
		notes_add(
			notes, NOTE_WARNING,
			"futex calls that were under way when the recording began, on unknown addresses: %" PRIu64,
			reader->unbegun);
	if (!recording_has_stacks(reader->session->recording))
		notes_add(notes, NOTE_WARNING,
			  "without stacks, locks are hard to tell from conditions; record with -g");
	if (!locks->ranked.list.count && !locks->unclassified.list.count && !locks->idle_waits)
		filter_note_no_match(reader->filter, NULL, "", notes);
}

static void drop_reader(struct locks *locks)
{
	AUTO_FREE struct lock_reader *reader = TAKE(locks->reader);

	if (!reader)
		return;
	vector_for_each(state, &reader->threads)
		vector_deinit(&state->log.list);
	vector_deinit(&reader->threads);
	ledger_deinit(&reader->ledger);
	kernel_waits_deinit(&reader->kernel_waits);
	lock_events_deinit(&reader->events);
}

/* False if the recording has no lock events. */
static bool add_reader(struct locks *locks, struct session *session, const struct filter *filter,
		       const struct lock_options *options)
{
	struct lock_reader *reader = NEW(struct lock_reader);
	const struct tool tool = { reader, take_samples, .exit = take_exit, .lost = take_loss,
				   .context_switch = take_switch };

	*reader = (struct lock_reader){ locks, session, filter, .ledger.locks = locks };
	lock_events_init(&reader->events, session->recording);
	*locks = (struct locks){
		.has_user_locks = reader->events.has_futex_waits,
		.has_kernel_locks = reader->events.has_kernel_waits,
		.has_kernel_releases = reader->events.has[LOCK_EVENT_RELEASE],
		.has_switches = reader->events.has_switch_records,
		.reader = reader,
		.sites = { options->most_frames, options->stacks.inlines },
	};
	if (!locks->has_user_locks && !locks->has_kernel_locks)
		return false;
	locks->stacks = stacks_create(session, &options->stacks);
	session_add_tool(session, &tool);
	return true;
}

void locks_watch(struct locks *locks, struct session *session, const struct stack_options *stacks)
{
	static const struct filter everything;

	add_reader(locks, session, &everything, &(const struct lock_options){ *stacks });
	locks->reader->only_names = true;
}

void locks_finish(struct locks *locks)
{
	end_open_waits(locks->reader);
	ledger_finish(&locks->reader->ledger);
	if (!locks->reader->only_names)
		add_notes(locks->reader);
	drop_reader(locks);
}

struct error *locks_read(struct locks *locks, struct session *session, const struct filter *filter,
			 const struct lock_options *options)
{
	if (!add_reader(locks, session, filter, options))
		return lock_events_missing(session->recording,
					   "futex calls or lock contention events");
	TRY(session_run(session, NULL));
	locks_finish(locks);
	return NULL;
}

const struct lock *locks_awaited(const struct locks *locks, int32_t tid, uint64_t time)
{
	const struct lock *lock = lock_moments_at(&locks->moments, tid, time);

	return lock && lock->kind == WAIT_LOCK ? lock : NULL;
}

void locks_deinit(struct locks *locks)
{
	drop_reader(locks);
	lock_moments_deinit(&locks->moments);
	vector_for_each(lock, &locks->all) {
		vector_for_each(party, &(*lock)->releasers.list)
			vector_deinit(&(*party)->doings);
		vector_deinit(&(*lock)->releasers.list);
		vector_deinit(&(*lock)->waiters.list);
		vector_deinit(&(*lock)->waits);
	}
	vector_deinit(&locks->all);
	vector_deinit(&locks->ranked.list);
	vector_deinit(&locks->unclassified.list);
	lock_namer_deinit(&locks->namer);
	lock_sites_deinit(&locks->sites);
	stacks_destroy_cleanup(&locks->stacks);
	arena_deinit(&locks->arena);
}
