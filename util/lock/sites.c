#include "util/lock/sites.h"

#include "util/base/text.h"
#include "util/callchain/functions.h"
#include "util/sched/names.h"

#include <limits.h>

/* Further out, a function's name says nothing of the wait. */
#define FRAMES_READ 16
#define BRIEF_CALLS 4
#define RUNNING_CALLS 2

/*
 * Runtimes build their locks from conditions and semaphores, and their idle waits from all three.
 * So a stack is read outwards, and a later rule overrides an earlier one, until one finds a lock.
 */
static const struct wait_rule {
	const char *functions; /* globs */
	enum wait_kind kind;
	const char *type;
	enum lock_identity identity;
} rules[] = {
	{ "ObjectMonitor::enter* ObjectMonitor::EnterI ObjectMonitor::ReenterI ObjectMonitor::reenter_internal",
	  WAIT_LOCK, "Java monitor", IDENTITY_CALLER },
	{ "*java?util?concurrent?locks?*Lock*[.:]lock* *java?util?concurrent?locks?StampedLock*acquire*",
	  WAIT_LOCK, "Java lock", IDENTITY_CALLER },
	{ "take_gil", WAIT_LOCK, "Python GIL", IDENTITY_PROCESS },
	{ "LWLockAcquire LWLockAcquireOrWait", WAIT_LOCK, "LWLock", IDENTITY_CALLER },
	{ "*parking_lot::raw_*lock*_slow absl::*Mutex::LockSlow* runtime.lock2 _PyMutex_LockTimed",
	  WAIT_LOCK, "parking lock", IDENTITY_CALLER },
	{ "*pthread_rwlock_*lock*", WAIT_LOCK, "rwlock", IDENTITY_WORD_PAIR },
	{ "*RwLock*::read_contended *RwLock*::write_contended", WAIT_LOCK, "rwlock" },
	{ "*lll_lock_wait* *lll_clocklock* *pthread_mutex_*lock* *mtx_*lock *Mutex*::lock_contended *[Mm]utex::lock g_mutex_lock* gomp_mutex_lock_slow",
	  WAIT_LOCK, "mutex" },
	{ "*pthread_cond_*wait* *cnd_*wait *pthread_barrier_wait* *pthread_*join* *thrd_join *[Cc]ond*var*::wait* "
	  "g_cond_wait* gomp_*barrier_wait* std::thread::park* *Parker*::park_timeout std::sync::mpmc::* "
	  "*__atomic_futex_unsigned*wait* runtime.notesleep runtime.notetsleep* ObjectMonitor::wait Monitor::wait* "
	  "*ConditionObject*await* *ForkJoinPool*awaitWork* *CountDownLatch*await* *FutureTask*awaitDone*",
	  WAIT_IDLE },
	{ "*sem_*wait*", WAIT_UNKNOWN, "semaphore" },
	{ "Unsafe_Park", WAIT_UNKNOWN, "Java park", IDENTITY_CALLER },
};

static const char *function_of(const struct frame *frame)
{
	const struct symbol *symbol = frame_symbol(frame);

	return symbol ? symbol_name(symbol) : "";
}

static const struct wait_rule *rule_for(const struct frame *frame)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		if (name_is_among(function_of(frame), rules[i].functions))
			return &rules[i];
	}
	return NULL;
}

bool frame_is_lock_function(const struct frame *frame)
{
	return name_is_among(function_of(frame), "*lock* *Lock* *utex*");
}

static bool is_in_runtime(const struct frame *frame)
{
	return frame->dso &&
	       name_is_among(
		       frame->dso->short_name,
		       "libc.so* libc-*.so libpthread* ld-musl* libstdc++* libc++* libjvm.so");
}

/* Whether it only passes a wait on to the kernel. */
static bool is_plumbing(const struct frame *frame)
{
	return is_in_runtime(frame) ||
	       name_is_among(function_of(frame), "*futex* *lll_lock_* *lll_unlock_* syscall");
}

static uint32_t first_user_frame(const struct stack *stack)
{
	uint32_t at = 0;

	while (at < stack->depth && stack->frames[at]->mode == MODE_KERNEL)
		at++;
	return at;
}

static void classify(struct lock_site *site, uint32_t first)
{
	const struct stack *stack = site->stack;

	site->caller = first;
	for (uint32_t i = first;
	     i < MIN(stack->depth, first + FRAMES_READ) && site->kind != WAIT_LOCK; i++) {
		const struct wait_rule *rule = rule_for(stack->frames[i]);

		if (rule)
			*site = (struct lock_site){ stack, rule->kind, rule->identity, rule->type,
						    i + 1 };
	}
	while (site->caller < stack->depth && is_plumbing(stack->frames[site->caller]))
		site->caller++;
}

static bool is_same_function(const struct call *a, const struct call *b)
{
	if (a->symbol && b->symbol)
		return text_equal(symbol_name(a->symbol), symbol_name(b->symbol));
	return !a->symbol && !b->symbol && a->frame->dso == b->frame->dso &&
	       (!a->frame->dso || frame_unnamed_start(a->frame) == frame_unnamed_start(b->frame));
}

static bool has_calls(const void *item, const void *wanted)
{
	const struct call_list *list = item;
	const struct calls *calls = wanted;
	bool equal = list->count == calls->list.count;

	for (uint32_t i = 0; equal && i < list->count; i++)
		equal = is_same_function(&list->calls[i], &calls->list.items[i]);
	return equal;
}

/* Inlined functions count from the frame `first_inlining` on. */
static const struct call_list *calls_from(struct lock_sites *sites, const struct stack *stack,
					  uint32_t first, uint32_t first_inlining, unsigned most)
{
	struct calls *calls = &sites->scratch;
	AUTO_STRBUF struct strbuf names = { 0 };

	calls->list.count = 0;
	for (uint32_t i = first; i < stack->depth && i - first < MIN(most, sites->most_calls);
	     i++) {
		const bool inlines = sites->inlines && i >= first_inlining;
		const size_t count = frame_call_count(stack->frames[i], inlines);

		for (size_t level = 0; level < count; level++) {
			vector_push(&calls->list, frame_call(stack->frames[i], inlines, level));
			function_add_name(&names, vector_last(&calls->list));
		}
	}

	const uint64_t hash = hash_text(strbuf_text(&names));
	struct call_list *list = table_find(&sites->lists, hash, has_calls, calls);

	if (!list) {
		list = arena_alloc(&sites->arena,
				   sizeof(*list) + calls->list.count * sizeof(struct call));
		list->index = (uint32_t)sites->lists.count;
		vector_for_each(call, &calls->list)
			list->calls[list->count++] = *call;
		table_add(&sites->lists, hash, list);
	}
	return list;
}

static const struct lock_site *read_user_site(struct lock_sites *sites, const struct stack *stack)
{
	struct lock_site *site = ARENA_NEW(&sites->arena, struct lock_site);
	const uint32_t user = first_user_frame(stack);
	const uint32_t first = user < stack->depth ? user : 0;
	uint32_t own = first;

	site->stack = stack;
	classify(site, user);
	sites->has_go |= stack->depth &&
			 text_starts_with(function_of(stack->frames[first]), "runtime.futex");
	while (own < stack->depth && is_plumbing(stack->frames[own]))
		own++;

	/* A thread of the runtime's own has nothing else to show. */
	const uint32_t shown = own == stack->depth ? first : MAX(own, first + 1) - 1;

	site->calls = calls_from(sites, stack, shown, own, UINT_MAX);
	site->brief = calls_from(sites, stack, shown, own, BRIEF_CALLS);
	site->running = calls_from(sites, stack, shown, UINT32_MAX, RUNNING_CALLS);
	return site;
}

const struct lock_site *lock_sites_user(struct lock_sites *sites, const struct stack *stack)
{
	const struct lock_site **site = vector_at(&sites->of_user, stack->index);

	if (!*site)
		*site = read_user_site(sites, stack);
	return *site;
}

const struct lock_site *lock_sites_kernel(struct lock_sites *sites, const struct stack *stack)
{
	const struct lock_site **site = vector_at(&sites->of_kernel, stack->index);
	uint32_t shown = 0;

	if (*site)
		return *site;
	while (shown + 1 < stack->depth &&
	       (name_is_among(function_of(stack->frames[shown]), "trace_* *_traced") ||
		lock_text_holds(&sites->text, stack->frames[shown + 1])))
		shown++;
	*site = arena_copy(&sites->arena,
			   &(struct lock_site){
				   stack, WAIT_LOCK,
				   .calls = calls_from(sites, stack, shown, shown + 1, UINT_MAX) },
			   sizeof(**site));
	return *site;
}

void lock_sites_deinit(struct lock_sites *sites)
{
	vector_deinit(&sites->of_user);
	vector_deinit(&sites->of_kernel);
	table_deinit(&sites->lists);
	vector_deinit(&sites->scratch.list);
	arena_deinit(&sites->arena);
}
