#include "util/stat/counters.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/events/clones.h"
#include "util/events/event-open.h"
#include "util/events/fallback.h"
#include "util/events/filters.h"
#include "util/events/refusal.h"
#include "util/stat/counter-plan.h"

#include <sys/ioctl.h>

#define MOST_ATTACHES 6

/* One request on its way to being open. */
struct counter_opening {
	struct counter_set *set;
	size_t place, group; /* of the request, and of its group's first */
	bool on_exec;
};

/* The first of the group that could be opened leads it. -1 if there is none yet. */
static int leader_of(const struct counter_opening *opening, size_t nth)
{
	const struct counter_set *set = opening->set;

	for (size_t i = opening->group; i < opening->place; i++) {
		const struct counter_plan *plan = &set->plans.items[i];

		if (nth < plan->count && set->open.items[plan->first + nth].fd >= 0)
			return set->open.items[plan->first + nth].fd;
	}
	return -1;
}

/* 0 or errno. */
static int try_counter(const struct counter_opening *opening, size_t nth, int leader)
{
	struct counter_set *set = opening->set;
	const struct counter_plan *plan = &set->plans.items[opening->place];
	const struct counter *counter = &set->counts.counters.items[plan->first + nth];
	const pid_t tid =
		plan->is_machine_wide ? EVERY_TASK : set->counts.threads.items[counter->thread].tid;
	struct open_counter *open = &set->open.items[plan->first + nth];
	struct request request = set->requests.list.items[opening->place];

	open->leads = leader < 0;
	open->starts_on_exec = opening->on_exec && !plan->is_machine_wide;
	if (open->leads)
		request.attr.flags |=
			ATTR_DISABLED | (open->starts_on_exec ? ATTR_ENABLE_ON_EXEC : 0);
	if (plan->is_machine_wide)
		request.attr.flags &= ~ATTR_INHERIT;
	open->fd = request_open(&request, tid, counter->cpu, leader);
	return open->fd < 0 ? errno : 0;
}

/* The target as a refusal should see it. */
static struct target target_of(const struct counter_opening *opening)
{
	struct target target = opening->set->target;

	if (opening->set->plans.items[opening->place].is_machine_wide)
		target.kind = TARGET_CPUS;
	return target;
}

/* 0 or errno, after asking for as little as will do. */
static int open_counter(const struct counter_opening *opening, size_t nth)
{
	struct counter_set *set = opening->set;
	struct request *request = &set->requests.list.items[opening->place];
	const struct target target = target_of(opening);
	const int leader = leader_of(opening, nth);
	int code = try_counter(opening, nth, leader);

	/* Only when it must be, since a repeated command inherits the limit. */
	if (code == EMFILE) {
		file_raise_open_limit();
		code = try_counter(opening, nth, leader);
	}
	while (code && fallback_adapt(&set->requests, request, code, &target, set->notes))
		code = try_counter(opening, nth, leader);
	if (!code && !request->ids.count)
		vector_push(&request->ids, opening->place + 1);
	return code;
}

static bool cannot_count(int code)
{
	return errno_means_unsupported(code) || code == ENOSPC;
}

static void note_unsupported(const struct counter_opening *opening, int code)
{
	struct counter_set *set = opening->set;
	struct request *request = &set->requests.list.items[opening->place];
	const struct target target = target_of(opening);

	set->counts.events.items[opening->place].is_unsupported = true;
	if (code == EINVAL && leader_of(opening, 0) >= 0 && !try_counter(opening, 0, -1)) {
		file_close(&set->open.items[set->plans.items[opening->place].first].fd);
		notes_add(set->notes, NOTE_WARNING,
			  "%s does not fit in its group, but can be counted outside it",
			  request->name);
		return;
	}

	struct error *refusal = refusal_explain(request, code, &target, 0);

	notes_add(set->notes, code == ENOSPC ? NOTE_WARNING : NOTE_VERBOSE, "%s", refusal->text);
	error_free(refusal);
}

static bool happens_in_kernel(const struct event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		attr->config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

/* Takes over what the fallbacks made of the request. */
static void adopt_request(struct counter_set *set, size_t place)
{
	const struct request *request = &set->requests.list.items[place];
	struct counted_event *event = &set->counts.events.items[place];

	if ((event->attr.flags ^ request->attr.flags) & ATTR_EXCLUDE_KERNEL) {
		event->name = text_printable(&set->counts.arena, request->name, SIZE_MAX);
		set->plans.items[place].is_blind = happens_in_kernel(&request->attr);
	}
	event->attr = request->attr;
}

static struct error *open_request(const struct counter_opening *opening)
{
	struct counter_set *set = opening->set;
	const struct request *request = &set->requests.list.items[opening->place];
	const struct counter_plan *plan = &set->plans.items[opening->place];
	const struct target target = target_of(opening);
	size_t opened = 0, refused = 0;
	int refusal = 0;

	for (size_t nth = 0; nth < plan->count; nth++) {
		const int code = open_counter(opening, nth);

		if (!code) {
			opened++;
			TRY(filter_install(request, set->open.items[plan->first + nth].fd));
		} else if (cannot_count(code)) {
			refused++;
			refusal = code;
		} else if (code != ESRCH) {
			return refusal_explain(request, code, &target, set->open.count);
		}
	}
	adopt_request(set, opening->place);
	if (!opened && refused)
		note_unsupported(opening, refusal);
	else if (!opened && plan->count)
		return refusal_explain(request, ESRCH, &target, 0);
	else if (refused)
		notes_add(set->notes, NOTE_WARNING,
			  "%s is incomplete: %zu of its %zu CPUs or threads cannot count it",
			  request->name, refused, plan->count);
	return NULL;
}

struct error *counter_set_open(struct counter_set *set, pid_t command, bool on_exec)
{
	const bool is_command = set->target.kind == TARGET_COMMAND;
	struct counter_opening opening = { set, .on_exec = on_exec && is_command };

	if (is_command)
		set->target.command = set->counts.threads.items[0].tid = command;
	vector_for_each(counter, &set->counts.counters)
		counter->value = (struct counter_state){ 0 };
	for (; opening.place < set->requests.list.count; opening.place++) {
		struct counted_event *event = &set->counts.events.items[opening.place];

		if (!set->requests.list.items[opening.place].is_member)
			opening.group = opening.place;
		if (event->tool)
			event->is_unsupported = event->tool != TOOL_DURATION && !is_command;
		else if (!event->is_unsupported)
			TRY(open_request(&opening));
	}
	counts_find_families(&set->counts);
	return NULL;
}

/* Nothing tells whether a new thread has inherited counters, and its own might count it twice. */
struct error *counter_set_take_in_new_threads(struct counter_set *set)
{
	struct target *target = &set->target;

	for (int attaches = 1; target->processes.count && clones_await(target) &&
			       target_add_new_threads(target, set->notes);
	     attaches++) {
		if (attaches == MOST_ATTACHES) {
			notes_add(
				set->notes, NOTE_WARNING,
				"threads kept starting while the counters were opened, and up to %zu of them may be left out",
				target->threads.count - set->counts.threads.count);
			break;
		}
		TRY(counter_set_plan_again(set));
		TRY(counter_set_open(set, 0, false));
	}
	return NULL;
}

void counter_set_close(struct counter_set *set)
{
	vector_for_each(open, &set->open)
		file_close(&open->fd);
}

void counter_set_switch(struct counter_set *set, bool on, bool but_those_on_exec)
{
	vector_for_each(open, &set->open) {
		if (open->fd >= 0 && open->leads && !(but_those_on_exec && open->starts_on_exec))
			ioctl(open->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
	}
}

static struct counter_state tool_value(enum tool_count tool, const struct count_round *round)
{
	const uint64_t time = round->elapsed;

	if (tool == TOOL_DURATION)
		return (struct counter_state){ time, time, time };
	if (!round->has_usage)
		return (struct counter_state){ 0 };
	return (struct counter_state){ tool == TOOL_USER ? round->user : round->system, time,
				       time };
}

void counter_set_read(struct counter_set *set, const struct count_round *round)
{
	for (size_t i = 0; i < set->open.count; i++) {
		struct counter *counter = &set->counts.counters.items[i];
		const struct counted_event *event = &set->counts.events.items[counter->event];
		const int fd = set->open.items[i].fd;

		if (event->tool) {
			counter->value = tool_value(event->tool, round);
		} else if (fd >= 0 && !set->plans.items[counter->event].is_blind &&
			   !counter_read(fd, &counter->value)) {
			notes_add(set->notes, NOTE_WARNING,
				  "%s is incomplete: it was pinned, and lost its place on the PMU",
				  event->name);
		}
	}
}
