#include "util/events/stack-choice.h"

#include "util/events/registers.h"

#define FAST_CPU_HZ UINT64_C(4000000000)

/* How often it counts in a second of a thread's running; 0 unless it is a clock or cycles. */
static uint64_t count_rate(const struct event_attr *attr)
{
	if (attr->type == PERF_TYPE_HARDWARE &&
	    (attr->config & PERF_HW_EVENT_MASK) == PERF_COUNT_HW_CPU_CYCLES)
		return FAST_CPU_HZ;
	return event_is_clock(&(struct event){ .attr = *attr }) ? NS_PER_S : 0;
}

static const char *obstacle_in(const struct request *request)
{
	const struct event_attr *attr = &request->attr;

	if (!count_rate(attr) || request->group_name || request->call_graph.mode ||
	    attr->branch_sample_type)
		return "for these events";
	if (attr->flags & ATTR_FREQ ? attr->sample_period > DEFAULT_FREQUENCY
				    : attr->sample_period < count_rate(attr) / DEFAULT_FREQUENCY)
		return "at this rate";
	return NULL;
}

void stack_choice_make(struct requests *requests, const struct target *target, struct notes *notes)
{
	const char *obstacle = target->kind == TARGET_CPUS ? "for whole CPUs"
			       : target->is_of_user	   ? "for a user's processes"
							   : NULL;

	if (!registers_general_mask()) {
		notes_add(notes, NOTE_WARNING, "-g: following frame pointers");
		return;
	}
	vector_for_each(request, &requests->list)
		obstacle = obstacle ?: obstacle_in(request);
	requests->may_unwind = !obstacle;
	if (obstacle)
		notes_add(
			notes, NOTE_WARNING,
			"-g: following frame pointers, since unwinding is costly %s (--call-graph unwind insists)",
			obstacle);
}
