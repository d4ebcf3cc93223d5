#include "util/lock/ledger.h"

#include "util/base/text.h"

/* Fewer waits than this show no habit. */
#define FEWEST_FOR_A_HABIT 4
#define FEWEST_IN_A_QUEUE 2

/* Finds a party by its list and calls, or a doing by its party, kind and subject. */
struct tally_entry {
	const void *owner, *subject;
	uint64_t kind;
	void *item;
};

struct named_lock {
	const void *scope; /* its process or shared memory; NULL for the kernel */
	const char *name, *declaration;
	struct lock *lock;
};

void ledger_deinit(struct ledger *ledger)
{
	table_deinit(&ledger->words);
	table_deinit(&ledger->by_name);
	table_deinit(&ledger->tallies);
	arena_deinit(&ledger->arena);
}

static bool has_id(const void *word, const void *id)
{
	return !cacheline_id_compare(&((const struct wait_word *)word)->id, id);
}

static struct wait_word *word_with_id(struct ledger *ledger, const struct cacheline_id *id,
				      bool create)
{
	const uint64_t hash = hash_bytes(id, sizeof(*id));
	struct wait_word *word = table_find(&ledger->words, hash, has_id, id);

	if (!word && create) {
		word = ARENA_NEW(&ledger->arena, struct wait_word);
		word->id = *id;
		table_add(&ledger->words, hash, word);
	}
	return word;
}

struct wait_word *ledger_word(struct ledger *ledger, const struct data_place *place, bool create)
{
	const struct cacheline_id id = cacheline_id_of(place, 1);

	return word_with_id(ledger, &id, create);
}

static bool is_same_tally(const void *item, const void *wanted)
{
	return !memcmp(item, wanted, offsetof(struct tally_entry, item));
}

/* Where the item is kept. It holds NULL the first time. */
static void **tally_slot(struct ledger *ledger, const void *owner, const void *subject,
			 uint64_t kind)
{
	const struct tally_entry wanted = { owner, subject, kind };
	const uint64_t hash = hash_bytes(&wanted, offsetof(struct tally_entry, item));
	struct tally_entry *entry = table_find(&ledger->tallies, hash, is_same_tally, &wanted);

	if (!entry) {
		entry = arena_copy(&ledger->arena, &wanted, sizeof(wanted));
		table_add(&ledger->tallies, hash, entry);
	}
	return &entry->item;
}

static bool is_first_meeting(struct ledger *ledger, void *owner, const void *subject)
{
	void **seen = tally_slot(ledger, owner, subject, 0);
	const bool is_first = !*seen;

	*seen = owner;
	return is_first;
}

static struct lock *new_lock(struct ledger *ledger, const struct lock *model)
{
	struct locks *locks = ledger->locks;
	struct lock *lock = arena_copy(&locks->arena, model, sizeof(*model));

	lock->index = locks->all.count;
	vector_push(&locks->all, lock);
	return lock;
}

static bool is_same_name(const void *item, const void *wanted)
{
	const struct named_lock *a = item, *b = wanted;

	return a->scope == b->scope && text_equal(a->name, b->name) &&
	       text_equal(a->declaration, b->declaration);
}

static struct lock *lock_with_name(struct ledger *ledger, const void *scope,
				   const struct lock *model)
{
	struct named_lock wanted = { scope, model->name.text, model->name.declaration ?: "" };
	const uint64_t hash = hash_pair(hash_text(wanted.name), (uintptr_t)wanted.scope);
	const struct named_lock *known = table_find(&ledger->by_name, hash, is_same_name, &wanted);

	if (known)
		return known->lock;
	wanted.lock = new_lock(ledger, model);
	table_add(&ledger->by_name, hash, arena_copy(&ledger->arena, &wanted, sizeof(wanted)));
	return wanted.lock;
}

/* Processes that sleep in one shared memory, as PostgreSQL's do, wait for the same locks. */
static const void *scope_of(struct ledger *ledger, const struct wait_word *word,
			    const struct thread *thread)
{
	struct cacheline_id memory = word->id;

	if (memory.pid != -1)
		return thread->process;
	memory.start = 0;
	return word_with_id(ledger, &memory, true);
}

static struct lock *lock_of_code(struct ledger *ledger, const struct wait_word *word,
				 const struct thread *thread, const struct lock_site *site)
{
	const void *scope = scope_of(ledger, word, thread);
	void **lock = tally_slot(ledger, site, scope, 0);

	if (!*lock)
		*lock = lock_with_name(
			ledger, scope,
			&(struct lock){ lock_name_of_code(&ledger->locks->namer, site),
					.thread = thread,
					.may_be_several = site->identity == IDENTITY_CALLER });
	return *lock;
}

/* Its text is NULL if the site tells nothing. */
static const struct lock_name *name_of_argument(struct ledger *ledger, const struct lock_site *site)
{
	void **name = tally_slot(ledger, site, NULL, 0);

	if (!*name) {
		*name = ARENA_NEW(&ledger->arena, struct lock_name);
		lock_name_of_argument(&ledger->locks->namer, site, *name);
	}
	return *name;
}

static struct lock *lock_of_word(struct ledger *ledger, struct wait_word *word,
				 const struct data_place *place, const struct thread *thread,
				 const struct lock_site *site)
{
	struct lock_namer *namer = &ledger->locks->namer;

	if (site->identity == IDENTITY_WORD_PAIR) {
		const struct cacheline_id pair = cacheline_id_of(place, 2 * sizeof(uint32_t));

		word = word_with_id(ledger, &pair, true);
	}
	if (!word->own_lock) {
		const struct lock model = { lock_name_of_place(namer, place, thread),
					    .address = place->address, .thread = thread,
					    .is_kernel = place->mode == MODE_KERNEL };

		word->own_lock =
			model.name.source == NAMED_BY_VARIABLE
				? lock_with_name(ledger, model.is_kernel ? NULL : thread->process,
						 &model)
				: new_lock(ledger, &model);
	}

	struct lock *lock = word->own_lock;

	/* Each new place that waits is a new chance of a typed pointer. */
	if (lock->name.source == NAMED_BY_ADDRESS && !lock->is_kernel &&
	    name_of_argument(ledger, site)->text)
		lock->name = *name_of_argument(ledger, site);
	return lock;
}

struct lock *ledger_lock(struct ledger *ledger, struct wait_word *word,
			 const struct data_place *place, const struct thread *thread,
			 const struct lock_site *site)
{
	const bool is_by_code =
		site->identity == IDENTITY_CALLER || site->identity == IDENTITY_PROCESS;
	struct lock *lock = is_by_code ? lock_of_code(ledger, word, thread, site)
				       : lock_of_word(ledger, word, place, thread, site);

	if (lock->kind != WAIT_LOCK) {
		lock->kind = site->kind ?: lock->name.kind;
		lock->type = site->type;
	}
	return lock;
}

static struct lock_party *party_of(struct ledger *ledger, struct lock_parties *parties,
				   const struct thread *thread, const struct lock_site *site)
{
	void **slot = tally_slot(ledger, parties, site->calls, 0);
	struct lock_party *party = *slot;

	if (!party) {
		*slot = party = ARENA_NEW(&ledger->locks->arena, struct lock_party);
		party->calls = site->calls;
		party->comm = thread->comm;
		vector_push(&parties->list, party);
	}
	party->threads += is_first_meeting(ledger, party, thread);
	party->count++;
	return party;
}

struct lock_party *ledger_waiters(struct ledger *ledger, struct lock *lock,
				  const struct thread *thread, const struct lock_site *site)
{
	lock->spans_processes |= thread->process != lock->thread->process;
	lock->threads += is_first_meeting(ledger, lock, thread);
	return party_of(ledger, &lock->waiters, thread, site);
}

static void accrue(struct wait_word *word, uint64_t time)
{
	word->owed += word->waiters * (time - MIN(word->owed_until, time));
	word->owed_until = time;
}

static uint64_t take_owed(struct wait_word *word, uint64_t time)
{
	accrue(word, time);

	const uint64_t owed = word->owed;

	word->owed = 0;
	word->since = time;
	return owed;
}

void wait_word_enter(struct wait_word *word, struct lock *lock, uint64_t time, bool goes_on)
{
	accrue(word, time);
	if (!word->waiters && !goes_on) {
		take_owed(word, time);
		word->was_released = false;
	}
	word->waiters++;
	word->lock = lock;
}

void wait_word_leave(struct wait_word *word, uint64_t time)
{
	accrue(word, time);
	if (word->was_released)
		word->lock->handover += take_owed(word, time);
	word->was_released = false;
	word->waiters--;
}

static struct doing *doing_of(struct ledger *ledger, struct lock_party *party, struct doing wanted)
{
	void **doing = tally_slot(ledger, &party->doings, wanted.lock ?: (const void *)wanted.calls,
				  wanted.kind);

	if (!*doing) {
		wanted.index = party->doings.count;
		*doing = arena_copy(&ledger->locks->arena, &wanted, sizeof(wanted));
		vector_push(&party->doings, *doing);
	}
	return *doing;
}

static void add_doing(struct ledger *ledger, struct lock_party *party, const struct lock *lock,
		      const struct doing_record *record, uint64_t since)
{
	const struct lock_site *site =
		record->stack ? lock_sites_user(&ledger->locks->sites, record->stack) : NULL;
	struct doing wanted = { record->kind, .lock = record->lock };

	if (record->kind == DOING_RUNNING) {
		wanted.calls = site->running->count ? site->running : NULL;

		struct doing *doing = doing_of(ledger, party, wanted);

		doing->samples++;
		doing->time += record->length;
		party->samples++;
		return;
	}

	const uint64_t length = MIN(record->length, record->end - since);

	/* It was no holder yet, and the one that was left no trace. */
	if (record->lock == lock) {
		party->held -= MIN(party->held, length);
		return;
	}
	if (site && site->brief->count && record->kind != DOING_PREEMPTED)
		wanted.calls = site->brief;
	doing_of(ledger, party, wanted)->time += length;
	party->off_cpu += length;
}

void ledger_release(struct ledger *ledger, struct wait_word *word, const struct thread *thread,
		    const struct lock_site *site, const struct doing_log *log, uint64_t time)
{
	struct lock_party *party = party_of(ledger, &word->lock->releasers, thread, site);
	const uint64_t since = MIN(word->since, time);

	party->wait += take_owed(word, time);
	party->held += time - since;
	word->was_released = true;
	for (size_t i = log->list.count; i-- > 0 && log->list.items[i].end > since;)
		add_doing(ledger, party, word->lock, &log->list.items[i], since);
}

static int compare_doings(const void *left, const void *right)
{
	const struct doing *a = *(struct doing *const *)left, *b = *(struct doing *const *)right;

	return COMPARE(b->time, a->time) ?: COMPARE(a->index, b->index);
}

/* Switches give the time on a CPU exactly, and the samples share it out. */
static void finish_doings(struct ledger *ledger, struct lock_party *party)
{
	const uint64_t on_cpu = party->held - MIN(party->off_cpu, party->held);

	if (ledger->locks->has_switches && on_cpu && !party->samples)
		doing_of(ledger, party, (struct doing){ DOING_RUNNING })->time = on_cpu;
	vector_for_each(doing, &party->doings) {
		if (ledger->locks->has_switches && (*doing)->samples)
			(*doing)->time = on_cpu / party->samples * (*doing)->samples;
	}
	vector_sort(&party->doings, compare_doings);
}

static int compare_parties(const void *left, const void *right)
{
	const struct lock_party *a = *(struct lock_party *const *)left;
	const struct lock_party *b = *(struct lock_party *const *)right;

	return COMPARE(b->wait, a->wait) ?: COMPARE(a->calls->index, b->calls->index);
}

static int compare_locks(const void *left, const void *right)
{
	const struct lock *a = *(struct lock *const *)left, *b = *(struct lock *const *)right;

	return COMPARE(b->total, a->total) ?: COMPARE(a->index, b->index);
}

static bool shows_habit(uint64_t times, uint64_t chances, uint64_t fewest)
{
	return chances >= fewest && 4 * times >= 3 * chances;
}

/*
 * Waiters for a mutex always find its word at 2; and a lock's waiters go on to release it. The last
 * in a queue may do that without the kernel, so only those who leave others waiting must be seen
 * to.
 */
static bool is_used_as_lock(const struct lock *lock)
{
	return lock->name.source != NAMED_BY_CODE &&
	       ((lock->mutex_calls == lock->calls &&
		 (lock->calls > 1 || lock->releasers.list.count)) ||
		shows_habit(lock->handoffs, lock->waits.count, FEWEST_FOR_A_HABIT) ||
		shows_habit(lock->handoffs_in_queue, lock->left_queue, FEWEST_IN_A_QUEUE));
}

static void judge(struct locks *locks, struct lock *lock)
{
	lock->is_inferred = lock->kind == WAIT_UNKNOWN && is_used_as_lock(lock);
	lock->type = lock->type ?: "futex";
	if (lock->is_inferred)
		lock->kind = WAIT_LOCK;
	if (lock->kind == WAIT_IDLE) {
		locks->idle_waits += lock->waits.count;
		locks->idle_time += lock->total;
	} else if (lock->waits.count) {
		struct lock_list *into =
			lock->kind == WAIT_LOCK ? &locks->ranked : &locks->unclassified;

		vector_push(&into->list, lock);
	}
}

void ledger_finish(struct ledger *ledger)
{
	struct locks *locks = ledger->locks;

	vector_for_each(entry, &locks->all) {
		struct lock *lock = *entry;

		vector_sort(&lock->waits, compare_u64);
		vector_sort(&lock->waiters.list, compare_parties);
		vector_sort(&lock->releasers.list, compare_parties);
		vector_for_each(party, &lock->releasers.list)
			finish_doings(ledger, *party);
		judge(locks, lock);
	}
	vector_sort(&locks->ranked.list, compare_locks);
	vector_sort(&locks->unclassified.list, compare_locks);
}
