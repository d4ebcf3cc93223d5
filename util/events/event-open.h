/* The perf_event_open system call. */
#pragma once

#include "util/data/attr.h"

#include <sys/types.h>

/* A descriptor, or -1 with errno set. */
int event_open(const struct event_attr *attr, pid_t tid, int cpu, int group_fd);
int event_open_in_cgroup(const struct event_attr *attr, int cgroup_fd, int cpu, int group_fd);

/* Tries the event, stopped, in user space, on a thread (or 0) and a CPU (or -1). 0 or errno. */
int event_probe(struct event_attr attr, pid_t tid, int cpu);

/* The same for these bits of an event that nothing else can be wrong with. */
int event_probe_bits(struct event_attr bits, pid_t tid);

/* Whether the kernel is too old to know these bits. */
bool kernel_lacks(struct event_attr bits);

/* Whether the errno says that the kernel or the hardware cannot do what was asked. */
bool errno_means_unsupported(int code);
