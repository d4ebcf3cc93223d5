#include "util/sched/habits.h"

#define LEAST_RETURNS 3

#define RARE_SHARE 12

struct habit_list {
	VECTOR(struct habit *) list;
};

void habits_deinit(struct habits *habits)
{
	vector_deinit(&habits->by_task);
	table_deinit(&habits->by_place);
	arena_deinit(&habits->arena);
}

static size_t class_of(uint64_t length)
{
	return MIN((size_t)(63 - __builtin_clzll(length / NS_PER_US + 1)), LENGTH_CLASSES - 1);
}

static uint64_t key_of(struct sites *sites, const struct sched_task *task,
		       const struct sched_wait *wait)
{
	return hash_pair(sites_of_stack(sites, wait->stack)->code, task->index);
}

static void count_waker(struct habit *habit, struct sites *sites, const struct wakeup *wakeup)
{
	const enum wake_source source = sites_wake_source(sites, wakeup);
	const struct sched_task *waker = source == WAKE_TASK ? wakeup->waker : NULL;

	habit->timeouts += source == WAKE_TIMER;
	if (!habit->waker_lead)
		habit->waker = waker;
	if (habit->waker == waker)
		habit->waker_lead++;
	else
		habit->waker_lead--;
}

static struct habit *add_sleep(struct habits *habits, struct sites *sites, struct habit_list *own,
			       const struct sched_wait *wait)
{
	const uint64_t key = key_of(sites, wait->task, wait);
	struct habit *habit = table_get(&habits->by_place, key);

	if (!habit) {
		habit = ARENA_NEW(&habits->arena, struct habit);
		habit->site = sites_of_stack(sites, wait->stack);
		habit->stack = wait->stack;
		table_add(&habits->by_place, key, habit);
		vector_push(&own->list, habit);
	}
	habit->count++;
	count_waker(habit, sites, &wait->wakeup);
	habit->total += wait_asleep(wait);
	habit->by_length[class_of(wait_asleep(wait))]++;
	return habit;
}

/* Of the places that it comes to most often: the outermost, or else where it spends most time. */
static const struct habit *choose_home(const struct habit_list *own)
{
	const struct habit *home = NULL;
	size_t most = 0;

	vector_for_each(habit, &own->list)
		most = MAX(most, (*habit)->count);
	vector_for_each(habit, &own->list) {
		if ((*habit)->count * 2 < most)
			continue;

		const int64_t beyond = home ? habit_depth_beyond(*habit, home) : 0;

		if (!home || beyond < 0 || (!beyond && (*habit)->total > home->total))
			home = *habit;
	}
	return home;
}

/* Interpreted code idles deeper than it does once compiled, but is handed work by the same task. */
static bool is_usual(const struct habit *habit, const struct habit *home)
{
	if (habit->count > 1 && (habit == home || habit_depth_beyond(habit, home) < 0))
		return true;
	return habit->returns >= LEAST_RETURNS && habit->returns * 2 >= habit->count &&
	       (habit_depth_beyond(habit, home) < CLEARLY_DEEPER ||
		(habit_feeder(habit) && habit_feeder(habit) == habit_feeder(home)));
}

static const struct task_habits *learn(struct habits *habits, struct sites *sites,
				       const struct task_history *history)
{
	struct task_habits *task = ARENA_NEW(&habits->arena, struct task_habits);
	struct habit_list own = { 0 };
	const struct habit *previous = NULL;

	for (size_t i = 0; i < history->waits.count;) {
		const struct episode episode = episode_read(sites, history, i);
		const struct sched_wait *wait = &episode.wait;

		i = episode.last + 1;
		if (!episode.sleeps || sleep_is_blocking(sites_sleep_reason(sites, wait)))
			continue;
		if (!task->sleeps++)
			task->first_sleep = episode.first;
		if (!wait->stack)
			continue;

		struct habit *habit = add_sleep(habits, sites, &own, wait);

		habit->returns += habit == previous;
		previous = habit;
	}
	task->home = choose_home(&own);
	vector_for_each(habit, &own.list)
		(*habit)->is_usual = task->home && is_usual(*habit, task->home);
	vector_deinit(&own.list);
	return task;
}

const struct task_habits *habits_of_task(struct habits *habits, struct sites *sites,
					 const struct task_history *history)
{
	const struct task_habits **known = vector_at(&habits->by_task, history->task->index);

	if (!*known)
		*known = learn(habits, sites, history);
	return *known;
}

/* An unwinder that fails or falls behind leaves only the first frames of a stack. */
static bool is_fragment_of(const struct site *part, const struct site *whole)
{
	return !part->is_whole && part->depth * 2 < whole->depth && part->system_call &&
	       part->system_call == whole->system_call;
}

const struct habit *habits_at(struct habits *habits, struct sites *sites,
			      const struct task_history *history, const struct sched_wait *wait)
{
	if (!wait->stack)
		return NULL;

	const struct habit *home = habits_of_task(habits, sites, history)->home;
	const struct habit *habit =
		table_get(&habits->by_place, key_of(sites, history->task, wait));

	if (habit && home->is_usual &&
	    (is_fragment_of(habit->site, home->site) || is_fragment_of(home->site, habit->site)))
		return home;
	return habit;
}

bool habit_is_exceeded(const struct habit *habit, uint64_t length, unsigned factor)
{
	size_t similar = 0;

	for (size_t i = class_of(length / factor);
	     i < LENGTH_CLASSES && similar * RARE_SHARE <= habit->count; i++)
		similar += habit->by_length[i];
	return similar * RARE_SHARE <= habit->count;
}
