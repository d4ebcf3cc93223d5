#include "util/record/event-open.h"

#include "util/base/file.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

int event_open(const struct event_attr *attr, pid_t tid, int cpu, int group_fd)
{
	/* The kernel writes to an attribute that is too large for it. */
	struct event_attr copy = *attr;

	return (int)syscall(SYS_perf_event_open, &copy, tid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);
}

int event_probe(struct event_attr attr, pid_t tid)
{
	attr.size = PERF_ATTR_SIZE_VER0;
	attr.flags |= ATTR_DISABLED | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV;

	AUTO_CLOSE int fd = event_open(&attr, tid, -1, -1);

	return fd < 0 ? errno : 0;
}

int event_probe_bits(struct event_attr bits, pid_t tid)
{
	bits.type = PERF_TYPE_SOFTWARE;
	bits.config = PERF_COUNT_SW_DUMMY;
	return event_probe(bits, tid);
}
