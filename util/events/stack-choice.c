#include "util/events/stack-choice.h"

#include "util/base/text.h"
#include "util/events/registers.h"
#include "util/events/sampling.h"

#define FAST_CPU_HZ UINT64_C(4000000000)

/* With these factors a ring holds as many of the scheduler's events as it does without copies. */
static const struct short_copy {
	uint32_t size;
	unsigned ring_factor;
} short_copies[] = { { 2048, 8 }, { 1024, 4 }, { 256, 2 } };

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

static bool samples_waits(const struct requests *requests)
{
	vector_for_each(request, &requests->list) {
		if ((request->tracepoint &&
		     text_equal(request->tracepoint, "sched:sched_switch")) ||
		    (request->attr.type == PERF_TYPE_SOFTWARE &&
		     request->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES))
			return true;
	}
	return false;
}

static bool takes_short_copies(const struct request *request)
{
	return (request->attr.sample_type & PERF_SAMPLE_CALLCHAIN) && !request->call_graph.mode &&
	       !(request->attr.sample_type & PERF_SAMPLE_READ);
}

static void set_short_copies(struct requests *requests, const struct short_copy *copy)
{
	requests->ring_factor = copy->ring_factor;
	vector_for_each(request, &requests->list) {
		if (takes_short_copies(request))
			request_unwind(request, copy->size);
	}
}

static void drop_copies(struct request *request, uint64_t kept_registers)
{
	struct event_attr *attr = &request->attr;

	request->unwinds = false;
	attr->sample_stack_user = 0;
	attr->sample_regs_user = kept_registers | registers_leaf_caller_mask();
	attr->sample_type &= ~(uint64_t)PERF_SAMPLE_STACK_USER;
	if (!attr->sample_regs_user)
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_REGS_USER;
}

void stack_choice_shorten(struct requests *requests, uint64_t kept_registers, struct notes *notes)
{
	for (size_t i = 0; i < ARRAY_SIZE(short_copies); i++) {
		if (short_copies[i].ring_factor < requests->ring_factor) {
			set_short_copies(requests, &short_copies[i]);
			return;
		}
	}
	requests->ring_factor = 0;
	vector_for_each(request, &requests->list) {
		if (takes_short_copies(request))
			drop_copies(request, kept_registers);
	}
	notes_add(notes, NOTE_WARNING,
		  "-g: following frame pointers, which may skip the function that waits: the "
		  "memory that can be locked (ulimit -l) leaves no room for stack copies");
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
	/* Tasks sleep in the C library, whose caller is just what frame pointers skip. */
	if (samples_waits(requests)) {
		set_short_copies(requests, short_copies);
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
