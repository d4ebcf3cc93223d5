#include "util/sched/sites.h"

#include "util/base/text.h"
#include "util/sched/names.h"
#include "util/sched/task.h"

#define KTHREADD_TID 2

/* Further out, a program's function names say nothing of the call that it is making. */
#define USER_CALLS_READ 8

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

static void read_kernel_call(struct site *site, const char *name)
{
	if (!site->sleep)
		site->sleep = reason_named(name, true);
	if (!site->handler)
		site->handler = source_named(name);
	if (text_equal(name, "__dev_queue_xmit"))
		site->is_sending = site->handler == WAKE_NETWORK;
	site->in_interrupt |= is_interrupt_entry(name);
}

static const struct site *read_site(struct sites *sites, const struct stack *stack)
{
	struct site *site = ARENA_NEW(&sites->arena, struct site);
	enum sleep_reason by_user = SLEEP_UNKNOWN;
	bool in_glibc_wait = false;
	size_t user_calls = 0;
	struct calls calls = { 0 };

	if (stack->depth)
		stack_calls(stack, sites->inlines, &calls);
	vector_for_each(call, &calls.list) {
		const char *name = call_function(call);

		site->code = hash_pair(site->code, hash_text(name));
		if (call->frame->mode == MODE_KERNEL) {
			read_kernel_call(site, name);
		} else if (!by_user && user_calls < USER_CALLS_READ) {
			user_calls += !call_is_inlined(call);
			by_user = reason_named(name, false);
			in_glibc_wait |= strstr(name, "futex_abstimed_wait") != NULL;
		}
	}
	vector_deinit(&calls.list);
	/* Frame pointers skip the caller that would tell a condition from a join or a semaphore. */
	if (!by_user && in_glibc_wait)
		by_user = SLEEP_CONDITION;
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
	if (!reason && task_parent_tid(wait->task) == KTHREADD_TID)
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
