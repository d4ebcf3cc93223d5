#include "util/events/fallback.h"

#include "util/events/event-open.h"
#include "util/events/registers.h"
#include "util/events/system.h"

#include <errno.h>

#define BARE_BRANCHES (PERF_SAMPLE_BRANCH_NO_CYCLES | PERF_SAMPLE_BRANCH_NO_FLAGS)
#define PROBE_PERIOD 1000000

/* Only nice to have, and unknown before the version named. */
static const struct event_attr new_features[] = {
	{ .read_format = FORMAT_LOST },			       /* 6.0 */
	{ .sample_type = PERF_SAMPLE_WEIGHT_STRUCT },	       /* 5.12 */
	{ .branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX }, /* 5.7 */
	{ .flags = ATTR_KSYMBOL },			       /* 5.1 */
	{ .branch_sample_type = BARE_BRANCHES },	       /* 4.5 */
};

static bool uses_feature(const struct event_attr *attr, const struct event_attr *feature)
{
	return (attr->read_format & feature->read_format) | (attr->flags & feature->flags) |
	       (attr->sample_type & feature->sample_type) |
	       (attr->branch_sample_type & feature->branch_sample_type);
}

static void remove_feature(struct event_attr *attr, const struct event_attr *feature)
{
	if (attr->sample_type & feature->sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
		attr->sample_type |= PERF_SAMPLE_WEIGHT;
	attr->read_format &= ~feature->read_format;
	attr->flags &= ~feature->flags;
	attr->sample_type &= ~feature->sample_type;
	attr->branch_sample_type &= ~feature->branch_sample_type;
}

/* All events give it up, since their read formats must agree. */
static bool give_up_new_feature(struct requests *requests, const struct event_attr *refused)
{
	for (size_t i = 0; i < ARRAY_SIZE(new_features); i++) {
		if (!uses_feature(refused, &new_features[i]) || !kernel_lacks(new_features[i]))
			continue;
		vector_for_each(request, &requests->list)
			remove_feature(&request->attr, &new_features[i]);
		return true;
	}
	return false;
}

static bool give_up_unknown_fields(struct request *request)
{
	const uint64_t fields = request->attr.sample_type & request->optional_fields;

	if (!fields || !kernel_lacks((struct event_attr){ .sample_type = fields }))
		return false;
	request->attr.sample_type &= ~fields;
	return true;
}

/* The group's next member, or NULL. */
static struct request *next_member(struct requests *requests, struct request *request)
{
	return request != vector_last(&requests->list) && request[1].is_member ? request + 1 : NULL;
}

/* A group's members must inherit as its leader does. */
static bool give_up_inheritance(struct requests *requests, struct request *request,
				struct notes *notes)
{
	const struct event_attr both = { .flags = ATTR_INHERIT,
					 .sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID };

	if (request->is_member || !(request->attr.flags & ATTR_INHERIT) ||
	    !(request->attr.sample_type & PERF_SAMPLE_READ) || !kernel_lacks(both))
		return false;
	notes_add(notes, NOTE_WARNING,
		  "%s leaves out new children and threads: following them with :S needs Linux 6.12",
		  request->name);
	for (; request; request = next_member(requests, request))
		request->attr.flags &= ~ATTR_INHERIT;
	return true;
}

/* It takes a CPU with SVE, and a hardware event. Members that only count follow their leader. */
static bool give_up_vector_length(struct requests *requests, struct request *request)
{
	if (!(request->attr.sample_regs_user & registers_vector_length_mask()))
		return false;
	do
		request->attr.sample_regs_user &= ~registers_vector_length_mask();
	while ((request = next_member(requests, request)) && request_only_counts(request));
	return true;
}

static bool lower_precision(struct request *request)
{
	const unsigned precision = attr_precise_ip(&request->attr);

	if (!request->highest_precision || !precision)
		return false;
	request_set_precision(request, precision - 1);
	return true;
}

/* Not every driver takes its own type in a generic config. The request's CPUs choose it as well. */
static bool give_up_pmu_type(struct event_attr *attr)
{
	if (!attr_is_generic_hardware(attr) || !(attr->config >> PERF_PMU_TYPE_SHIFT))
		return false;
	attr->config &= PERF_HW_EVENT_MASK;
	return true;
}

/* Apple's driver insists on exclude_guest, and those that can exclude nothing refuse it. */
static bool switch_guests(struct request *request, bool exclude)
{
	if (request->guests_chosen || !!(request->attr.flags & ATTR_EXCLUDE_GUEST) == exclude)
		return false;
	request->attr.flags ^= ATTR_EXCLUDE_GUEST;
	request->guests_chosen = true;
	return true;
}

/* Newer kernels want privilege for these even where only user space is sampled. */
static bool give_up_kernel_frames(struct event_attr *attr)
{
	if (!(attr->sample_type & PERF_SAMPLE_CALLCHAIN) ||
	    attr->flags & ATTR_EXCLUDE_CALLCHAIN_KERNEL)
		return false;
	attr->flags |= ATTR_EXCLUDE_CALLCHAIN_KERNEL;
	return true;
}

static bool give_up_privilege(struct requests *requests, struct request *request,
			      const struct target *target, struct notes *notes)
{
	/* If it opened for another thread, the fault lies with this one. */
	if (request->ids.count)
		return false;
	if (request->attr.sample_type & request->optional_fields) {
		request->attr.sample_type &= ~request->optional_fields;
		notes_add(notes, NOTE_WARNING, "physical addresses are left out: they need root");
		return true;
	}
	if (request->attr.flags & ATTR_EXCLUDE_KERNEL)
		return give_up_kernel_frames(&request->attr);
	if (request->privilege_chosen || request->needs_kernel || target->kind == TARGET_CPUS)
		return false;

	const bool has_modifiers = strpbrk(request->name, ":/") && !request->tracepoint;
	AUTO_FREE char *name = xasprintf("%s%s", request->name, has_modifiers ? "u" : ":u");

	request->name = arena_strdup(&requests->arena, name);
	request->attr.flags |= ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV;
	notes_add(notes, NOTE_WARNING,
		  "only user space is %s, since kernel.perf_event_paranoid is %" PRId64
		  "; the kernel needs root or a setting of 1",
		  request->is_counter ? "counted" : "sampled",
		  system_number(0, "/proc/sys/kernel/perf_event_paranoid"));
	return true;
}

bool fallback_adapt(struct requests *requests, struct request *request, int code,
		    const struct target *target, struct notes *notes)
{
	switch (code) {
	case EACCES:
	case EPERM:
		return give_up_privilege(requests, request, target, notes);
	case EINVAL:
		return give_up_new_feature(requests, &request->attr) ||
		       give_up_unknown_fields(request) ||
		       give_up_inheritance(requests, request, notes) ||
		       give_up_vector_length(requests, request) || lower_precision(request) ||
		       give_up_pmu_type(&request->attr) || switch_guests(request, false);
	case EOPNOTSUPP:
		return give_up_vector_length(requests, request) || lower_precision(request) ||
		       switch_guests(request, true);
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return give_up_pmu_type(&request->attr) || lower_precision(request);
	default:
		return false;
	}
}

static bool is_cycles(const struct request *request)
{
	return request->attr.type == PERF_TYPE_HARDWARE &&
	       (request->attr.config & PERF_HW_EVENT_MASK) == PERF_COUNT_HW_CPU_CYCLES;
}

/* If it can, then something else about the request is to blame, and the user should hear what. */
static bool can_sample_cycles(int cpu)
{
	const struct event_attr attr = { .type = PERF_TYPE_HARDWARE,
					 .config = PERF_COUNT_HW_CPU_CYCLES,
					 .sample_period = PROBE_PERIOD };

	return !event_probe(attr, 0, cpu);
}

/* "u" of "cycles:u" and of "cpu_core/cycles/u". */
static const char *modifiers_of(const char *name)
{
	const char *slash = strrchr(name, '/');
	const char *end = slash ? slash + 1 : strchrnul(name, ':');

	return end + (*end == ':');
}

/* Leaves one request for all CPUs in the place of those for each kind of core. */
static struct request *join_kinds_of_core(struct requests *requests, struct request *request)
{
	while (request->continues_split)
		request--;

	struct request *const end = requests->list.items + requests->list.count;
	struct request *next = request + 1;

	for (; next < end && next->continues_split; next++) {
		vector_deinit(&next->ids);
		request->cpu_list = NULL;
	}
	memmove(request + 1, next, (size_t)(end - next) * sizeof(*next));
	requests->list.count -= (size_t)(next - request - 1);
	return request;
}

bool fallback_to_timer(struct requests *requests, struct request *request, int code, int cpu,
		       struct notes *notes)
{
	if (!errno_means_unsupported(code) || !is_cycles(request) ||
	    request->attr.branch_sample_type || can_sample_cycles(cpu))
		return false;
	request = join_kinds_of_core(requests, request);

	const char *modifiers = modifiers_of(request->name);
	AUTO_FREE char *name = xasprintf("cpu-clock%s%s", *modifiers ? ":" : "", modifiers);

	request->name = arena_strdup(&requests->arena, name);
	request->attr.type = PERF_TYPE_SOFTWARE;
	request->attr.config = PERF_COUNT_SW_CPU_CLOCK;
	request_set_precision(request, 0);
	notes_add(notes, NOTE_WARNING, "this machine cannot sample cycles; using cpu-clock");
	return true;
}
