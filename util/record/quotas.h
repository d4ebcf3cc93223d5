/* Follows the cgroups that have a CPU quota, and notes when the kernel throttled them. */
#pragma once

#include "util/data/task-note.h"

#include <sys/types.h>

struct quota;

/* A zeroed set is empty. */
struct quotas {
	VECTOR(struct quota) list;
	uint32_t cgroup_count;
	struct arena arena;
};

void quotas_deinit(struct quotas *quotas);

/* Follows the quotas that apply to a thread. Returns its cgroup's number, or 0 if none applies. */
uint32_t quotas_follow(struct quotas *quotas, pid_t pid, pid_t tid, uint64_t now);

/* Adds a note for each that was throttled since the last call. */
void quotas_poll(struct quotas *quotas, uint64_t now, struct strbuf *records);
