#include "util/sched/sites.h"

#include "util/base/text.h"
#include "util/sched/names.h"
#include "util/sched/task.h"

/* Further out, a program's function names say nothing of the call that it is making. */
#define USER_CALLS_READ 8
#define UNLOCK_CALLS_READ 3

static const struct {
	const char *name;
	const char *kernel, *user; /* globs for the functions that show it */
} reasons[SLEEP_REASONS] = {
	[SLEEP_UNKNOWN] = { "unknown" },
	[SLEEP_LOCK] = { "lock",
			 "__mutex_lock* mutex_lock* rwsem_down_* percpu_rwsem_wait rt_mutex_* __down* "
			 "futex_lock_pi* *lock_inode_wait do_lock_file_wait fcntl_setlk* *sys_flock",
			 "*lll_lock_wait* *mutex_*lock* *rwlock_*lock* *[Mm]utex*::lock* *RwLock*" },
	[SLEEP_FUTEX] = { "futex", "futex_wait* __futex_wait futex_do_wait do_futex" },
	[SLEEP_DISK] = { "disk",
			 "io_schedule* submit_bio_wait jbd2_log_wait_commit balance_dirty_pages* "
			 "wb_wait_for_completion vfs_fsync* *_sync_file *_file_fsync" },
	[SLEEP_UNINTERRUPTIBLE] = { "uninterruptible" },
	[SLEEP_FULL_PIPE] = { "full_pipe", "*pipe_write" },
	[SLEEP_FULL_SOCKET] = { "full_socket",
				"sock_alloc_send_pskb sk_stream_wait_memory unix_wait_for_peer" },
	[SLEEP_PIPE] = { "pipe", "*pipe_read" },
	[SLEEP_SOCKET] = { "socket", "unix_stream_read_generic unix_stream_data_wait sk_wait_data "
				     "__skb_wait_for_more_packets *inet_stream_connect" },
	[SLEEP_CONDITION] = { "condition", "*semtimedop do_msgrcv wq_sleep",
			      "*cond_*wait* *sem_*wait* *barrier_wait* *[Cc]ond*var*::wait*" },
	[SLEEP_POLL] = { "poll",
			 "ep_poll do_epoll_wait do_sys_poll do_select core_sys_select "
			 "inet_csk_accept n_tty_read eventfd_read inotify_read io_cqring_wait",
			 "epoll_*wait poll __poll *_ppoll select __select" },
	[SLEEP_CHILD] = { "child", "do_wait kernel_wait4 wait_for_vfork_done",
			  "*pthread_*join* *waitpid *wait4" },
	[SLEEP_SIGNAL] = { "signal", "*sigsuspend do_sigtimedwait *sys_pause" },
	[SLEEP_STOPPED] = { "stopped" },
	[SLEEP_NO_WORK] = { "no_work", "worker_thread smpboot_thread_fn kthread" },
	[SLEEP_TIMED] = { "timed", "do_nanosleep hrtimer_nanosleep msleep* usleep_range*",
			  "*nanosleep* usleep sleep" },
};

static const struct {
	const char *name, *kernel;
} sources[] = {
	[WAKE_UNKNOWN] = { "unknown" },
	[WAKE_TASK] = { "task" },
	[WAKE_TIMER] = { "timer",
			 "hrtimer_wakeup process_timeout call_timer_fn *hrtimer_run_queues "
			 "hrtimer_interrupt run_timer_softirq" },
	[WAKE_DISK] = { "disk",
			"bio_endio blk_update_request blk_mq_end_request* blk_done_softirq" },
	[WAKE_NETWORK] = { "network", "net_rx_action" },
	[WAKE_INTERRUPT] = { "interrupt",
			     "*sysvec_* *common_interrupt do_IRQ *apic_timer_interrupt irq_exit* "
			     "__irq_exit_rcu el[01]*_irq* el[01]_interrupt *handle_irq* "
			     "__do_softirq handle_softirqs" },
};

/* Locks that runtimes build from conditions and semaphores, where their names are known. */
static const char runtime_locks[] =
	"take_gil PyEval_RestoreThread PyEval_AcquireThread PyGILState_Ensure ObjectMonitor::enter* "
	"ObjectMonitor::EnterI* *lock_contended* *lock_slow* *Lock*.lock(*";
static const char shared_locks[] = "*rwlock_* *RwLock* *shared_mutex* *ReadWriteLock* rwsem_* "
				   "*flock* fcntl_setlk* LWLock*";
static const char unlocks[] = "*lll_lock_wake* *mutex_unlock* *rwlock_unlock* *[Mm]utex*::unlock* "
			      "*Mutex::wake* *unlock_slow* ObjectMonitor::exit*";
static const char shutdowns[] = "*[Ss]hutdown* JVM_Interrupt exit __run_exit_handlers Py_Finalize*";
static const char data_writers[] = "sock_def_readable *_sendmsg *pipe_write net_rx_action";
static const char thread_starts[] = "_start __libc_start_* start_thread *clone *clone3 main";
static const char go_scheduler[] =
	"runtime.futex* runtime.usleep* runtime.netpoll* runtime.epollwait* *[.]EpollWait";

bool is_thread_start(const char *name)
{
	return name_is_among(name, thread_starts);
}

bool is_interrupt_entry(const char *name)
{
	return name_is_among(name, sources[WAKE_INTERRUPT].kernel);
}

static enum sleep_reason reason_named(const char *name, bool in_kernel)
{
	for (enum sleep_reason reason = 0; reason < SLEEP_REASONS; reason++) {
		if (name_is_among(name, in_kernel ? reasons[reason].kernel : reasons[reason].user))
			return reason;
	}
	return SLEEP_UNKNOWN;
}

static enum wake_source source_named(const char *name)
{
	for (enum wake_source source = 0; source < ARRAY_SIZE(sources); source++) {
		if (name_is_among(name, sources[source].kernel))
			return source;
	}
	return WAKE_UNKNOWN;
}

/* "__x64_sys_read" is "read". */
static const char *system_call_of(const char *name)
{
	const char *middle = text_starts_with(name, "__") ? strstr(name, "_sys_") : NULL;

	return middle ? middle + strlen("_sys_") : NULL;
}

/* The lists that a function's name is on. Many stacks share it, and matching is slow. */
struct function_role {
	enum sleep_reason sleep;
	enum wake_source handler;
	bool is_interrupt_entry, brings_data, is_shared_lock;
	bool is_thread_start, is_go_scheduler, unlocks, shuts_down, is_runtime_lock;
};

static const struct function_role *role_of(struct sites *sites, const char *name, bool in_kernel)
{
	const uint64_t key = (uintptr_t)name << 1 | in_kernel;
	struct function_role *role = table_get(&sites->roles, key);

	if (role)
		return role;
	role = ARENA_NEW(&sites->arena, struct function_role);
	table_add(&sites->roles, key, role);
	role->sleep = reason_named(name, in_kernel);
	role->is_shared_lock = name_is_among(name, shared_locks);
	if (in_kernel) {
		role->handler = source_named(name);
		role->is_interrupt_entry = is_interrupt_entry(name);
		role->brings_data = name_is_among(name, data_writers);
	} else {
		role->is_thread_start = is_thread_start(name);
		role->is_go_scheduler = name_is_among(name, go_scheduler);
		role->unlocks = name_is_among(name, unlocks);
		role->shuts_down = name_is_among(name, shutdowns);
		role->is_runtime_lock = name_is_among(name, runtime_locks);
	}
	return role;
}

static void read_kernel_call(struct site *site, const char *name, const struct function_role *role)
{
	site->sleep = site->sleep ?: role->sleep;
	site->handler = site->handler ?: role->handler;
	if (text_equal(name, "__dev_queue_xmit"))
		site->is_sending = site->handler == WAKE_NETWORK;
	site->in_interrupt |= role->is_interrupt_entry;
	site->brings_data |= role->brings_data;
	site->is_shared_lock |= role->is_shared_lock;
	site->system_call = system_call_of(name) ?: site->system_call;
}

/* Stripped functions differ by their bounds. Any other unnamed address may be a stray value. */
static uint64_t code_of(const struct call *call)
{
	return !call->symbol && frame_is_in_unnamed_function(call->frame)
		       ? frame_unnamed_start(call->frame)
		       : hash_text(call_function(call));
}

/* Returns whether the call is one of a runtime's locks. */
static bool read_user_call(struct site *site, const struct call *call,
			   const struct function_role *role)
{
	const bool is_near = site->depth < USER_CALLS_READ;

	site->depth += !call_is_inlined(call);
	site->is_whole |= role->is_thread_start;
	site->is_go |= text_starts_with(call_function(call), "runtime.");
	if (!is_near)
		return false;
	site->shuts_down |= role->shuts_down;
	site->is_go_scheduler |= role->is_go_scheduler;
	site->is_shared_lock |= role->is_shared_lock;
	site->unlocks |= site->depth <= UNLOCK_CALLS_READ && role->unlocks;
	return role->is_runtime_lock;
}

static const struct site *read_site(struct sites *sites, const struct stack *stack)
{
	struct site *site = ARENA_NEW(&sites->arena, struct site);
	enum sleep_reason by_user = SLEEP_UNKNOWN;
	bool in_glibc_wait = false, in_runtime_lock = false;
	struct calls calls = { 0 };

	if (stack->depth)
		stack_calls(stack, sites->inlines, &calls);
	vector_for_each(call, &calls.list) {
		const char *name = call_function(call);
		const bool in_kernel = call->frame->mode == MODE_KERNEL;
		const struct function_role *role = role_of(sites, name, in_kernel);

		site->code = hash_pair(site->code, code_of(call));
		if (in_kernel) {
			read_kernel_call(site, name, role);
			continue;
		}
		if (!by_user && site->depth < USER_CALLS_READ) {
			by_user = role->sleep;
			in_glibc_wait |= strstr(name, "futex_abstimed_wait") != NULL;
		}
		in_runtime_lock |= read_user_call(site, call, role);
	}
	vector_deinit(&calls.list);
	/* Frame pointers skip the caller that would tell a condition from a join or a semaphore. */
	if (!by_user && in_glibc_wait)
		by_user = SLEEP_CONDITION;
	if (in_runtime_lock)
		by_user = SLEEP_LOCK;
	if (by_user && (!site->sleep || site->sleep == SLEEP_FUTEX))
		site->sleep = by_user;
	return site;
}

const struct site *sites_of_stack(struct sites *sites, const struct stack *stack)
{
	static const struct site nowhere;

	if (!stack)
		return &nowhere;

	const struct site **site = vector_at(&sites->by_stack, stack->index);

	if (!*site)
		*site = read_site(sites, stack);
	return *site;
}

void sites_deinit(struct sites *sites)
{
	vector_deinit(&sites->by_stack);
	table_deinit(&sites->roles);
	arena_deinit(&sites->arena);
}

enum wake_source sites_wake_source(struct sites *sites, const struct wakeup *wakeup)
{
	const struct site *site = sites_of_stack(sites, wakeup->stack);

	if (!wakeup->time)
		return WAKE_UNKNOWN;
	if (site->is_sending && !wakeup->in_interrupt)
		return WAKE_TASK;
	if (!wakeup->in_interrupt && !wakeup->in_softirq && !task_is_idle(wakeup->waker) &&
	    !site->in_interrupt && site->handler != WAKE_TIMER)
		return WAKE_TASK;
	return site->handler ? site->handler : WAKE_INTERRUPT;
}

static bool is_timeout_normal(enum sleep_reason reason)
{
	return reason == SLEEP_UNKNOWN || reason == SLEEP_FUTEX || reason == SLEEP_CONDITION ||
	       reason == SLEEP_POLL || reason == SLEEP_SIGNAL;
}

enum sleep_reason sites_sleep_reason(struct sites *sites, const struct sched_wait *wait)
{
	const enum sleep_reason reason = sites_of_stack(sites, wait->stack)->sleep;
	const char state = wait->state.letter;

	if (state == 'T' || state == 't')
		return SLEEP_STOPPED;
	if (state == 'I' || state == 'P')
		return reason == SLEEP_TIMED ? SLEEP_TIMED : SLEEP_NO_WORK;
	if (state == 'D')
		return reason && reason != SLEEP_NO_WORK ? reason : SLEEP_UNINTERRUPTIBLE;
	if (!reason && task_is_kernel_thread(wait->task))
		return SLEEP_NO_WORK;
	if (is_timeout_normal(reason) && sites_wake_source(sites, &wait->wakeup) == WAKE_TIMER)
		return SLEEP_TIMED;
	return reason;
}

const char *sleep_reason_name(enum sleep_reason reason)
{
	return reasons[reason].name;
}

const char *wake_source_name(enum wake_source source)
{
	return sources[source].name;
}
