#include "util/events/refusal.h"

#include "util/base/text.h"
#include "util/events/event-open.h"
#include "util/events/system.h"

#include <errno.h>
#include <sys/resource.h>
#include <time.h>

#define SPARE_DESCRIPTORS 32
#define DEFER_FLAGS (ATTR_DEFER_CALLCHAIN | ATTR_DEFER_OUTPUT)

static int64_t kernel_setting(const char *name)
{
	return system_number(0, "/proc/sys/kernel/%s", name);
}

static struct error *explain_permission(const struct request *request, const struct target *target)
{
	const int64_t paranoid = kernel_setting("perf_event_paranoid");
	const char *how = request->is_counter ? "counting" : "sampling", *what = "";
	int allowed_at = 2;

	if (!(request->attr.flags & ATTR_EXCLUDE_KERNEL))
		what = " the kernel", allowed_at = 1;
	else if (request->attr.sample_type & PERF_SAMPLE_PHYS_ADDR)
		what = " physical addresses", allowed_at = 1;
	if (target->kind == TARGET_CPUS)
		what = " whole CPUs", allowed_at = 0;
	if (request->tracepoint)
		what = " tracepoints", allowed_at = -1;
	if (allowed_at <= 0 && !request->is_counter)
		how = "recording";
	if (paranoid > allowed_at)
		return error_new(
			ERR_UNSUPPORTED,
			"%s%s is not allowed while kernel.perf_event_paranoid is %" PRId64
			"; run as root, or run 'sudo sysctl kernel.perf_event_paranoid=%d'",
			how, what, paranoid, allowed_at);
	if (request->attr.flags & ATTR_NAMESPACES)
		return error_new(ERR_UNSUPPORTED, "--namespaces needs CAP_PERFMON; run as root");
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
	if (attr->sample_type & PERF_SAMPLE_CGROUP &&
	    kernel_lacks((struct event_attr){ .sample_type = PERF_SAMPLE_CGROUP }))
		return "--all-cgroups needs Linux 5.7, built with CONFIG_CGROUP_PERF";
	if (attr->flags & ATTR_USE_CLOCKID && attr->clockid != CLOCK_MONOTONIC && code == EINVAL &&
	    attr->type != PERF_TYPE_BREAKPOINT)
		return "the kernel refuses it with this clock; try -k mono";
	if (attr->branch_sample_type)
		return "this machine cannot record such branches with it; leave out -b and -j, and "
		       "use --call-graph fp or dwarf for stacks";
	if (request->pmu && text_starts_with(request->pmu, "ibs_") && code == EINVAL)
		return "IBS may need root, -a and a period that 16 divides, and take no modifiers";
	if (code == ENOENT || code == ENODEV || code == ENXIO)
		return "this machine cannot count it; 'perfscope list' shows what it can";
	if (attr->type == PERF_TYPE_BREAKPOINT)
		return "the hardware cannot watch that; align the address to a length of 1, 2, 4 or "
		       "8, and use the access w, rw or x";
	if (code == EOPNOTSUPP && request->guests_chosen && !(attr->flags & ATTR_EXCLUDE_GUEST) &&
	    attr->flags & ATTR_EXCLUDE_HOST)
		return "this machine cannot sample guests; leave out the modifier G";
	if (attr_precise_ip(attr))
		return "this machine lacks that precision; use :P for the highest that it has";
	if (request->is_counter)
		return "the kernel cannot count it like this; it may need -a, or take no modifiers";
	return "the kernel cannot sample it like this; it may only count, need -a, or take no "
	       "modifiers";
}

static struct error *explain(const struct request *request, int code, const struct target *target,
			     size_t descriptors)
{
	const char *pmu = request->pmu ? request->pmu : "cpu";

	if (errno_means_unsupported(code))
		return error_new(ERR_UNSUPPORTED, "%s", why_unsupported(request, code));
	switch (code) {
	case EACCES:
	case EPERM:
		return explain_permission(request, target);
	case EMFILE:
		return explain_descriptors(descriptors);
	case ENODATA:
		return error_new(
			ERR_UNSUPPORTED,
			"loads have a data source only in a group that mem-loads-aux leads; "
			"use -e '{%s/mem-loads-aux/,%s/mem-loads/}:P', or 'perfscope c2c record'",
			pmu, pmu);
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
	return error_wrap(explain(request, code, target, descriptors), "cannot %s %s",
			  request->is_counter ? "count" : "record", request->name);
}
