#include "util/events/presets.h"

#include "util/events/event-syntax.h"
#include "util/events/tracefs.h"

#define TIMER_HZ 997
#define SLOW_TIMER_HZ 199

static const struct scheduler_event {
	const char *name, *older_name;
	bool with_stack, optional;
} scheduler_events[] = {
	{ "sched_switch", .with_stack = true },
	{ "sched_stat_runtime", .optional = true },
	{ "sched_process_fork" },
	{ "sched_wakeup_new", .with_stack = true },
	{ "sched_migrate_task" },
	{ "sched_waking", "sched_wakeup", .with_stack = true },
};

static void sample_every_time(struct request *request)
{
	request->attr.sample_period = 1;
	request->needs_kernel = true;
}

struct error *preset_default(struct requests *requests)
{
	const size_t first = requests->list.count;

	TRY(requests_parse(requests, "cycles"));
	for (size_t i = first; i < requests->list.count; i++) {
		requests->list.items[i].attr.flags |= ATTR_EXCLUDE_GUEST;
		requests->list.items[i].highest_precision = true;
		request_set_precision(&requests->list.items[i], HIGHEST_PRECISION);
	}
	return NULL;
}

struct error *preset_off_cpu(struct requests *requests, struct sampling_options *sampling)
{
	/* Its periods are nanoseconds, and so can be added to the time spent waiting. */
	if (!requests->list.count)
		TRY(requests_parse(requests, "cpu-clock"));
	TRY(requests_parse(requests, "context-switches"));
	sample_every_time(vector_last(&requests->list));
	sampling->switches = sampling->cpu = sampling->wants_stacks = true;
	return NULL;
}

static struct error *add_scheduler_event(struct requests *requests,
					 const struct scheduler_event *event)
{
	const size_t before = requests->list.count;

	TRY(tracefs_select(requests, "sched", event->name));
	if (requests->list.count == before && event->older_name)
		TRY(tracefs_select(requests, "sched", event->older_name));
	if (requests->list.count == before && event->optional)
		return NULL;
	if (requests->list.count == before)
		return error_new(ERR_UNSUPPORTED, "this kernel lacks the tracepoint sched:%s",
				 event->name);
	sample_every_time(vector_last(&requests->list));
	if (!event->with_stack)
		vector_last(&requests->list)->call_graph.mode = STACKS_NONE;
	return NULL;
}

struct error *preset_scheduler(struct requests *requests)
{
	for (size_t i = 0; i < ARRAY_SIZE(scheduler_events); i++)
		TRY(add_scheduler_event(requests, &scheduler_events[i]));
	return NULL;
}

static struct error *add_timer(struct requests *requests, uint64_t frequency)
{
	TRY(requests_parse(requests, "cpu-clock"));

	struct event_attr *attr = &vector_last(&requests->list)->attr;

	attr->flags |= ATTR_EXCLUDE_IDLE | (frequency ? ATTR_FREQ : 0);
	attr->sample_period = frequency;
	return NULL;
}

struct error *preset_scheduler_waits(struct requests *requests)
{
	for (size_t i = 0; i < ARRAY_SIZE(scheduler_events); i++) {
		if (!scheduler_events[i].optional)
			TRY(add_scheduler_event(requests, &scheduler_events[i]));
	}
	return add_timer(requests, SLOW_TIMER_HZ);
}

void preset_empty_stacks(struct requests *requests)
{
	vector_for_each(request, &requests->list) {
		if (request->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
			continue;
		request->attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		request->attr.flags |= ATTR_EXCLUDE_CALLCHAIN_USER | ATTR_EXCLUDE_CALLCHAIN_KERNEL;
	}
}

struct error *preset_scheduler_timer(struct requests *requests,
				     const struct sampling_options *sampling)
{
	const enum stack_method stacks = sampling->call_graph.mode;

	if (stacks == STACKS_NONE || stacks == STACKS_LBR || (!stacks && !sampling->wants_stacks))
		return NULL;
	if (sampling->frequency)
		return add_timer(requests, 0);
	return add_timer(requests, stacks == STACKS_DWARF || stacks == STACKS_UNWIND ? SLOW_TIMER_HZ
										     : TIMER_HZ);
}
