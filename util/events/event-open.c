#include "util/events/event-open.h"

#include "util/base/file.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_with(const struct event_attr *attr, int target, int cpu, int group_fd,
		     unsigned long flags)
{
	/* The kernel writes to an attribute that is too large for it. */
	struct event_attr copy = *attr;

	return (int)syscall(SYS_perf_event_open, &copy, target, cpu, group_fd,
			    flags | PERF_FLAG_FD_CLOEXEC);
}

int event_open(const struct event_attr *attr, pid_t tid, int cpu, int group_fd)
{
	return open_with(attr, tid, cpu, group_fd, 0);
}

int event_open_in_cgroup(const struct event_attr *attr, int cgroup_fd, int cpu, int group_fd)
{
	return open_with(attr, cgroup_fd, cpu, group_fd, PERF_FLAG_PID_CGROUP);
}

static int try_open(const struct event_attr *attr, pid_t tid, int cpu)
{
	AUTO_CLOSE int fd = event_open(attr, tid, cpu, -1);

	return fd < 0 ? errno : 0;
}

int event_probe(struct event_attr attr, pid_t tid, int cpu)
{
	attr.size = PERF_ATTR_SIZE_VER2;
	attr.flags |= ATTR_DISABLED | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV;

	const int code = try_open(&attr, tid, cpu);

	/* Apple's driver insists on this, and others refuse it. */
	attr.flags |= ATTR_EXCLUDE_GUEST;
	return code == EOPNOTSUPP ? try_open(&attr, tid, cpu) : code;
}

int event_probe_bits(struct event_attr bits, pid_t tid)
{
	bits.type = PERF_TYPE_SOFTWARE;
	bits.config = PERF_COUNT_SW_DUMMY;
	return event_probe(bits, tid, -1);
}

bool kernel_lacks(struct event_attr bits)
{
	/* The kernel checks the kinds of branch only where branches are sampled. */
	if (bits.branch_sample_type) {
		bits.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		bits.branch_sample_type |= PERF_SAMPLE_BRANCH_ANY;
	}
	return event_probe_bits(bits, 0) == EINVAL;
}

bool errno_means_unsupported(int code)
{
	return code == EINVAL || code == EOPNOTSUPP || code == ENOENT || code == ENODEV ||
	       code == ENXIO;
}
