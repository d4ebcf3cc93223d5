#include "util/record/refusal.h"

#include "util/record/event-open.h"
#include "util/record/system.h"

#include <errno.h>
#include <sys/resource.h>

#define SPARE_DESCRIPTORS 32
#define DEFER_FLAGS (ATTR_DEFER_CALLCHAIN | ATTR_DEFER_OUTPUT)

static int64_t kernel_setting(const char *name)
{
	return system_number(0, "/proc/sys/kernel/%s", name);
}

static bool kernel_lacks(struct event_attr bits)
{
	return event_probe_bits(bits, 0) == EINVAL;
}

/* What is only nice to have is given up by all events, since their read formats must agree. */
static bool give_up_new_features(struct requests *requests, const struct event_attr *refused)
{
	const bool lost = (refused->read_format & FORMAT_LOST) &&
			  kernel_lacks((struct event_attr){ .read_format = FORMAT_LOST });
	const bool symbols = (refused->flags & ATTR_KSYMBOL) &&
			     kernel_lacks((struct event_attr){ .flags = ATTR_KSYMBOL });
	const bool weights =
		(refused->sample_type & PERF_SAMPLE_WEIGHT_STRUCT) &&
		kernel_lacks((struct event_attr){ .sample_type = PERF_SAMPLE_WEIGHT_STRUCT });

	vector_for_each(request, &requests->list) {
		if (lost)
			request->attr.read_format &= ~FORMAT_LOST;
		if (symbols)
			request->attr.flags &= ~ATTR_KSYMBOL;
		if (weights && request->attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
			request->attr.sample_type ^= PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
	}
	return lost || symbols || weights;
}

/* A group's members must inherit as its leader does, and they follow it in the list. */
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
	do
		request->attr.flags &= ~ATTR_INHERIT;
	while (request != vector_last(&requests->list) && (++request)->is_member);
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
		  "only user space is sampled, since kernel.perf_event_paranoid is %" PRId64
		  "; the kernel needs root or a setting of 1",
		  kernel_setting("perf_event_paranoid"));
	return true;
}

static bool fall_back_to_timer(struct requests *requests, struct request *request,
			       struct notes *notes)
{
	if (!request_is(request, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES) ||
	    request->attr.branch_sample_type)
		return false;

	AUTO_FREE char *name = xasprintf("cpu-clock%s", strchrnul(request->name, ':'));

	request->name = arena_strdup(&requests->arena, name);
	request->attr.type = PERF_TYPE_SOFTWARE;
	request->attr.config = PERF_COUNT_SW_CPU_CLOCK;
	request_set_precision(request, 0);
	notes_add(notes, NOTE_WARNING, "this machine cannot sample cycles; using cpu-clock");
	return true;
}

bool refusal_adapt(struct requests *requests, struct request *request, int code,
		   const struct target *target, struct notes *notes)
{
	switch (code) {
	case EACCES:
	case EPERM:
		return give_up_privilege(requests, request, target, notes);
	case EINVAL:
		return give_up_new_features(requests, &request->attr) ||
		       give_up_inheritance(requests, request, notes) || lower_precision(request);
	case EOPNOTSUPP:
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return lower_precision(request) || fall_back_to_timer(requests, request, notes);
	default:
		return false;
	}
}

static struct error *explain_permission(const struct request *request, const struct target *target)
{
	const int64_t paranoid = kernel_setting("perf_event_paranoid");
	const char *what = "sampling";
	int allowed_at = 2;

	if (!(request->attr.flags & ATTR_EXCLUDE_KERNEL))
		what = "sampling the kernel", allowed_at = 1;
	else if (request->attr.sample_type & PERF_SAMPLE_PHYS_ADDR)
		what = "sampling physical addresses", allowed_at = 1;
	if (target->kind == TARGET_CPUS)
		what = "recording whole CPUs", allowed_at = 0;
	if (request->tracepoint)
		what = "recording tracepoints", allowed_at = -1;
	if (paranoid > allowed_at)
		return error_new(
			ERR_UNSUPPORTED,
			"%s is not allowed while kernel.perf_event_paranoid is %" PRId64
			"; run as root, or run 'sudo sysctl kernel.perf_event_paranoid=%d'",
			what, paranoid, allowed_at);
	if (target->kind == TARGET_TASKS)
		return error_new(
			ERR_UNSUPPORTED,
			"no permission to watch that process; run as its owner or as root");
	return error_new(ERR_UNSUPPORTED,
			 "not allowed, though kernel.perf_event_paranoid permits it; a container "
			 "needs CAP_PERFMON, and a seccomp profile that allows perf_event_open");
}

static struct error *explain_descriptors(size_t descriptors)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	return error_new(ERR_UNSUPPORTED,
			 "too many open files: the limit is %ju, and each event needs one for each "
			 "CPU and thread; raise it with 'ulimit -n %zu', or record fewer",
			 (uintmax_t)limit.rlim_cur, descriptors + SPARE_DESCRIPTORS);
}

static const char *why_unsupported(const struct request *request, int code)
{
	const struct event_attr *attr = &request->attr;

	if (attr->flags & DEFER_FLAGS && kernel_lacks((struct event_attr){ .flags = DEFER_FLAGS }))
		return "this kernel cannot defer callchains, which needs Linux 6.19; "
		       "use --call-graph fp";
	if (attr->flags & ATTR_USE_CLOCKID && code == EINVAL && attr->type != PERF_TYPE_BREAKPOINT)
		return "the kernel refuses it with this clock; try -k mono";
	if (attr->branch_sample_type)
		return "this machine cannot record such branches with it; leave out -b and -j, and "
		       "use --call-graph fp or dwarf for stacks";
	if (code == ENOENT || code == ENODEV || code == ENXIO)
		return "this machine cannot count it; 'perfscope list' shows what it can";
	if (attr->type == PERF_TYPE_BREAKPOINT)
		return "the hardware cannot watch that; align the address to a length of 1, 2, 4 or "
		       "8, and use the access w, rw or x";
	if (attr_precise_ip(attr))
		return "this machine lacks that precision; use :P for the highest that it has";
	return "the kernel cannot sample it like this; it may only count, need -a, or take no "
	       "modifiers";
}

static struct error *explain(const struct request *request, int code, const struct target *target,
			     size_t descriptors)
{
	switch (code) {
	case EACCES:
	case EPERM:
		return explain_permission(request, target);
	case EMFILE:
		return explain_descriptors(descriptors);
	case EINVAL:
	case EOPNOTSUPP:
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return error_new(ERR_UNSUPPORTED, "%s", why_unsupported(request, code));
	case EOVERFLOW:
		return error_new(ERR_UNSUPPORTED,
				 "stacks are limited to %" PRId64
				 " frames; sysctl kernel.perf_event_max_stack raises that",
				 kernel_setting("perf_event_max_stack"));
	case ENOSPC:
	case EBUSY:
		return error_new(ERR_UNSUPPORTED,
				 "the hardware is taken; record fewer such events, "
				 "or stop the other profiler or debugger");
	case ESRCH:
		return error_new(ERR_UNSUPPORTED, "the process has ended");
	case ENOSYS:
		return error_new(ERR_UNSUPPORTED, "this kernel or sandbox has no perf_event_open");
	default:
		errno = code;
		return error_os("perf_event_open");
	}
}

struct error *refusal_explain(const struct request *request, int code, const struct target *target,
			      size_t descriptors)
{
	return error_wrap(explain(request, code, target, descriptors), "cannot record %s",
			  request->name);
}
