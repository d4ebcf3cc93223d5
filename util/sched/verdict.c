#include "util/sched/verdict.h"

#include "util/sched/dependents.h"
#include "util/sched/spans.h"

/* What a task did for most of a span is told from its state at so many moments. */
#define PROBES 5
#define LEAST_RETRIES 3
#define LONG_FACTOR 2
#define VERY_LONG_FACTOR 8
#define EARLIER_WAITS_READ 16

/* A place is rare for a task if it comes home so many times as often. */
#define RARE_VISITS 10

enum doing {
	DOING_UNKNOWN,
	DOING_RUN,
	DOING_QUEUE,
	DOING_BLOCKED,
	DOING_AWAY,  /* asleep, but not where it idles */
	DOING_PAUSE, /* in a timed sleep that is its habit */
	DOING_IDLE,
	DOINGS,
};

/* One sleep, and what is known about it. */
struct trial {
	struct judge *judge;
	const struct task_history *history;
	const struct episode *episode;
	const struct sched_wait *wait;
	enum sleep_reason reason;
	enum wake_source source;
	const struct habit *habit; /* NULL if its place is not known */
	const struct task_habits *task;
};

struct waker_doings {
	unsigned at[DOINGS];
	bool is_blocked, is_occupied; /* for most of the time */
};

void judge_deinit(struct judge *judge)
{
	sites_deinit(&judge->sites);
	habits_deinit(&judge->habits);
}

static enum doing doing_at(struct judge *judge, const struct task_history *history, uint64_t time)
{
	struct sched_wait wait;

	if (!history_wait_at(history, time, &wait))
		return slices_at_time(&history->slices, time, &(struct slice){ 0 }) ? DOING_RUN
										    : DOING_UNKNOWN;
	if (time >= wait.ready)
		return DOING_QUEUE;

	const enum sleep_reason reason = sites_sleep_reason(&judge->sites, &wait);

	if (sleep_is_blocking(reason))
		return DOING_BLOCKED;

	const struct habit *habit = habits_at(&judge->habits, &judge->sites, history, &wait);

	if (!habit)
		return DOING_UNKNOWN;
	if (!habit->is_usual &&
	    habit != habits_of_task(&judge->habits, &judge->sites, history)->home)
		return DOING_AWAY;
	if (reason != SLEEP_TIMED || habit->site->sleep == SLEEP_POLL)
		return DOING_IDLE;
	/* Without symbols, a runtime's timed sleep has the same stack as its wait for work. */
	return habit->timeouts * RARE_VISITS <= habit->count ? DOING_AWAY : DOING_PAUSE;
}

static struct waker_doings watch_waker(const struct trial *trial)
{
	const struct sched_wait *wait = trial->wait;
	const struct task_history *waker =
		timeline_history(trial->judge->timeline, wait->wakeup.waker);
	struct waker_doings doings = { 0 };
	const unsigned *at = doings.at;

	for (size_t i = 0; i < PROBES; i++)
		doings.at[doing_at(trial->judge, waker,
				   span_probe(wait->start, wait->ready, i, PROBES))]++;
	doings.is_blocked = at[DOING_BLOCKED] > PROBES / 2;
	doings.is_occupied =
		at[DOING_RUN] + at[DOING_QUEUE] + at[DOING_BLOCKED] + at[DOING_AWAY] > PROBES / 2;
	return doings;
}

static bool asked_waker(const struct trial *trial)
{
	return trial->wait->last_woken == trial->wait->wakeup.waker;
}

/* Threads of one process, and processes of one server, can share a lock. */
static bool waker_is_peer(const struct trial *trial)
{
	const struct sched_wait *wait = trial->wait;

	return (wait->task->pid > 0 && wait->task->pid == wait->wakeup.waker->pid) ||
	       wait->comm->text == wait->wakeup.waker_name;
}

/* A message, rather than a signal that something is free. */
static bool got_data(const struct trial *trial)
{
	return trial->reason == SLEEP_SOCKET || trial->reason == SLEEP_PIPE ||
	       sites_of_stack(&trial->judge->sites, trial->wait->wakeup.stack)->brings_data;
}

/* It has slept somewhere else before, and this place is not further out than its home. */
static bool is_mid_work(const struct trial *trial)
{
	const struct habit *habit = trial->habit, *home = trial->task->home;

	if (!habit || habit->is_usual || trial->task->first_sleep >= trial->episode->first)
		return false;
	if (habit != home)
		return habit_depth_beyond(habit, home) >= 0;
	return !habit->site->is_whole &&
	       history_wait(trial->history, trial->task->first_sleep).stack;
}

static bool waker_sleeps_here_too(const struct trial *trial)
{
	struct judge *judge = trial->judge;

	return habits_at(&judge->habits, &judge->sites,
			 timeline_history(judge->timeline, trial->wait->wakeup.waker), trial->wait);
}

/* Whether the waker is a fellow worker, rather than whoever hands out the work. */
static bool waker_is_fellow(const struct trial *trial)
{
	const struct sched_task *feeder = habit_feeder(trial->habit);

	return feeder ? trial->wait->wakeup.waker != feeder : waker_sleeps_here_too(trial);
}

/* An event loop that runs a command and waits for it sleeps in the same call as when idle. */
static bool waker_is_new_child(const struct trial *trial)
{
	const struct thread *waker = trial->wait->wakeup.waker->thread;

	return waker && waker->start_time && waker->pid != waker->parent_pid &&
	       waker->parent_pid == trial->wait->task->pid;
}

/* Workers that never run out of work sleep only for their lock. */
static bool may_take_turns(const struct trial *trial)
{
	return trial->reason != SLEEP_POLL && !got_data(trial) && waker_is_peer(trial) &&
	       waker_sleeps_here_too(trial);
}

/* Stacks that lack frames put a lock at the place where the task idles, so this is no acquittal. */
static struct stall_verdict judge_usual(const struct trial *trial)
{
	const uint64_t length = wait_asleep(trial->wait);
	const bool is_long = habit_is_exceeded(trial->habit, length, LONG_FACTOR);
	const bool is_very_long =
		is_long && habit_is_exceeded(trial->habit, length, VERY_LONG_FACTOR);
	const struct stall_verdict idle = { RANK_IDLE, EVIDENCE_USUAL_PLACE };
	const struct stall_verdict odd = { RANK_UNEXPLAINED, EVIDENCE_UNUSUAL_LENGTH };

	if (trial->source == WAKE_NETWORK && is_very_long && trial->reason == SLEEP_SOCKET)
		return odd;
	if (trial->source != WAKE_TASK || !(is_long || asked_waker(trial) || may_take_turns(trial)))
		return idle;

	const struct waker_doings waker = watch_waker(trial);
	const bool worked = waker.is_occupied && waker.at[DOING_QUEUE] < PROBES;

	if (waker.is_blocked && asked_waker(trial))
		return (struct stall_verdict){ RANK_CONTENTION, EVIDENCE_WAKER_BLOCKED };
	/* A slow server looks like a client that takes its time. */
	if (got_data(trial))
		return is_very_long && worked && asked_waker(trial) ? odd : idle;
	if (is_long && waker_is_peer(trial) && waker_is_fellow(trial))
		return worked && !trial->wait->is_uncertain
			       ? (struct stall_verdict){ RANK_CONTENTION, EVIDENCE_UNUSUAL_LENGTH }
			       : odd;
	if (is_very_long && ((waker_is_peer(trial) && worked) || waker_is_new_child(trial)))
		return odd;
	if (may_take_turns(trial) && waker.at[DOING_RUN] > PROBES / 2)
		return (struct stall_verdict){ RANK_UNEXPLAINED, EVIDENCE_TAKES_TURNS };
	return idle;
}

static struct stall_verdict judge_mid_work(const struct trial *trial,
					   const struct waker_doings *waker)
{
	const struct habit *habit = trial->habit, *home = trial->task->home;
	const bool is_deep = habit_depth_beyond(habit, home) >= CLEARLY_DEEPER;
	const bool is_rare = habit->count <= 2 || habit->count * RARE_VISITS <= home->count;

	/* One place can have several stacks, as when code is compiled anew. */
	if (!is_deep && waker->at[DOING_RUN] + waker->at[DOING_BLOCKED] <= PROBES / 2 &&
	    trial->wait->wakeup.waker == habit_feeder(home) &&
	    !habit_is_exceeded(home, wait_asleep(trial->wait), LONG_FACTOR))
		return (struct stall_verdict){ RANK_IDLE, EVIDENCE_WAKER_IDLE };
	if (got_data(trial)) {
		if (asked_waker(trial) && (waker->is_occupied || is_deep))
			return (struct stall_verdict){ RANK_CONTENTION, EVIDENCE_MID_WORK };
	} else if (habit == home && !waker->is_occupied) {
		/* A wait as it started up does not show that it has been given work since. */
		return (struct stall_verdict){ RANK_UNEXPLAINED, EVIDENCE_NO_HABIT };
	} else if (waker->is_occupied || is_deep ||
		   (waker_is_peer(trial) && waker->at[DOING_PAUSE] > PROBES / 2)) {
		return (struct stall_verdict){ RANK_CONTENTION, EVIDENCE_MID_WORK };
	}
	/* Some runtimes have two places to idle in, and go to either. */
	if (!is_rare && !is_deep && waker->at[DOING_IDLE] > PROBES / 2)
		return (struct stall_verdict){ RANK_IDLE, EVIDENCE_WAKER_IDLE };
	return (struct stall_verdict){ RANK_UNEXPLAINED, EVIDENCE_MID_WORK };
}

/* The task's habits say nothing of this sleep. */
static struct stall_verdict without_habit(const struct trial *trial)
{
	if (trial->wait->began_earlier)
		return (struct stall_verdict){ RANK_UNKNOWN, EVIDENCE_BEGAN_EARLIER };
	if (trial->source == WAKE_TASK || trial->source == WAKE_NETWORK)
		return (struct stall_verdict){ RANK_UNEXPLAINED, trial->habit ? EVIDENCE_NO_HABIT
									      : EVIDENCE_NO_STACK };
	if (!trial->habit)
		return (struct stall_verdict){ RANK_UNKNOWN, EVIDENCE_NO_STACK };
	if (trial->reason == SLEEP_FUTEX || trial->reason == SLEEP_UNKNOWN)
		return (struct stall_verdict){ RANK_UNKNOWN, EVIDENCE_NO_HABIT };
	return (struct stall_verdict){ RANK_IDLE, EVIDENCE_ONLY_PLACE };
}

/* A worker that never got a job sleeps once, until its pool is shut down. */
static bool is_dismissed(const struct trial *trial)
{
	return trial->habit && trial->habit == trial->task->home && waker_is_peer(trial) &&
	       task_has_ended(trial->wait->task) &&
	       sites_of_stack(&trial->judge->sites, trial->wait->wakeup.stack)->shuts_down;
}

static struct stall_verdict judge_by_waker(const struct trial *trial)
{
	const struct waker_doings waker = watch_waker(trial);

	if (is_dismissed(trial) && !waker.is_blocked)
		return (struct stall_verdict){ RANK_IDLE, EVIDENCE_DISMISSED };
	if (is_mid_work(trial))
		return judge_mid_work(trial, &waker);
	if (waker.is_blocked && !trial->wait->began_earlier)
		return (struct stall_verdict){ RANK_CONTENTION, EVIDENCE_WAKER_BLOCKED };
	if (waker.is_occupied && asked_waker(trial))
		return (struct stall_verdict){ RANK_CONTENTION, EVIDENCE_WAKER_BUSY };
	if (trial->habit && !waker.is_occupied &&
	    (got_data(trial) || waker.at[DOING_IDLE] > PROBES / 2) &&
	    !(asked_waker(trial) && trial->reason != SLEEP_POLL))
		return (struct stall_verdict){ RANK_IDLE, EVIDENCE_WAKER_IDLE };
	return without_habit(trial);
}

/* Its last sleep before this one that it could have idled in. False if there is none nearby. */
static bool find_last_rest(const struct trial *trial, struct sched_wait *rest)
{
	const size_t first = trial->episode->first;

	for (size_t i = first; i-- > first - MIN(first, EARLIER_WAITS_READ);) {
		*rest = history_wait(trial->history, i);
		if (!task_state_is_runnable(rest->state) &&
		    !sleep_is_blocking(sites_sleep_reason(&trial->judge->sites, rest)))
			return true;
	}
	return false;
}

/* A sleep that the task chose is harmless, unless it has work in hand. */
static struct stall_verdict judge_chosen(const struct trial *trial, enum stall_rank harmless)
{
	const struct stall_verdict doubtful = { RANK_UNEXPLAINED, EVIDENCE_MID_WORK };
	const struct sched_wait *wait = trial->wait;
	struct sites *sites = &trial->judge->sites;
	const size_t next = trial->episode->last + 1;
	struct sched_wait rest;

	if (!is_mid_work(trial))
		return (struct stall_verdict){ harmless };
	if (find_last_rest(trial, &rest) && sleep_is_for_requests(sites, &rest)) {
		const struct dependent other =
			dependent_find(trial->judge->timeline, sites, trial->history, next, next,
				       wait->start, wait->ready);

		if (other.end - other.start > wait_asleep(wait) / 2)
			return (struct stall_verdict){ RANK_CONTENTION, EVIDENCE_HELD_UP_OTHERS,
						       other.task };
		if (sites_wake_source(sites, &rest.wakeup) != WAKE_TIMER)
			return doubtful;
	}
	/* Deep in its work, it may be trying a lock again and again. */
	if (trial->episode->sleeps >= LEAST_RETRIES &&
	    habit_depth_beyond(trial->habit, trial->task->home) >= CLEARLY_DEEPER)
		return doubtful;
	return (struct stall_verdict){ harmless };
}

/* A start and a wake-up on either side of a loss can belong to different sleeps. */
static bool ends_disagree(const struct trial *trial)
{
	const enum sleep_reason reason = trial->reason;

	if (!trial->wait->is_uncertain || trial->source != WAKE_TASK)
		return false;
	return trial->wait->began_earlier || reason == SLEEP_TIMED ||
	       ((reason == SLEEP_LOCK || reason == SLEEP_FUTEX || reason == SLEEP_CONDITION) &&
		got_data(trial));
}

struct stall_verdict judge_sleep(struct judge *judge, const struct task_history *history,
				 const struct episode *episode)
{
	const struct sched_wait *wait = &episode->wait;
	struct sites *sites = &judge->sites;
	struct trial trial = { judge,
			       history,
			       episode,
			       wait,
			       sites_sleep_reason(sites, wait),
			       sites_wake_source(sites, &wait->wakeup) };

	if (ends_disagree(&trial))
		return (struct stall_verdict){ RANK_UNKNOWN, EVIDENCE_EVENTS_MISSING };
	if (sleep_is_blocking(trial.reason) || trial.source == WAKE_DISK)
		return (struct stall_verdict){ RANK_CONTENTION };
	if (trial.reason == SLEEP_NO_WORK)
		return (struct stall_verdict){ RANK_IDLE };
	if (trial.source == WAKE_TASK && trial.reason != SLEEP_CONDITION &&
	    sites_of_stack(sites, wait->wakeup.stack)->unlocks)
		return (struct stall_verdict){ RANK_CONTENTION, EVIDENCE_UNLOCKED };
	if (sites_of_stack(sites, wait->stack)->is_go_scheduler)
		return (struct stall_verdict){ RANK_IDLE, EVIDENCE_GO_SCHEDULER };
	trial.task = habits_of_task(&judge->habits, sites, history);
	trial.habit = habits_at(&judge->habits, sites, history, wait);
	if (trial.reason == SLEEP_TIMED)
		return judge_chosen(&trial, RANK_TIMED_SLEEP);
	if (trial.reason == SLEEP_CHILD || trial.reason == SLEEP_SIGNAL)
		return judge_chosen(&trial, RANK_IDLE);
	if (trial.habit && trial.habit->is_usual)
		return judge_usual(&trial);
	if (trial.source == WAKE_TASK)
		return judge_by_waker(&trial);
	if (is_mid_work(&trial) && trial.source == WAKE_NETWORK && trial.reason == SLEEP_SOCKET)
		return (struct stall_verdict){ RANK_CONTENTION, EVIDENCE_MID_WORK };
	if (is_mid_work(&trial) && trial.habit != trial.task->home)
		return (struct stall_verdict){ RANK_UNEXPLAINED, EVIDENCE_MID_WORK };
	return without_habit(&trial);
}

const char *stall_rank_name(enum stall_rank rank)
{
	static const char *const names[STALL_RANKS] = { "contention", "unexplained", "unknown",
							"idle", "timed_sleep" };

	return names[rank];
}

const char *evidence_name(enum evidence evidence)
{
	static const char *const names[EVIDENCE_KINDS] = {
		"kind",	      "unlocked",	"mid_work",	  "waker_busy",	    "waker_blocked",
		"waker_idle", "unusual_length", "takes_turns",	  "held_up_others", "usual_place",
		"only_place", "no_habit",	"no_stack",	  "began_earlier",  "go_scheduler",
		"dismissed",  "throttled",	"events_missing",
	};

	return names[evidence];
}
