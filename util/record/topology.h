/* The feature sections that give the machine's CPUs, caches and NUMA nodes. */
#pragma once

#include "util/base/ranges.h"
#include "util/record/description.h"

void describe_topology(struct description *description, const struct ranges *online_cpus);

/* Which node owns each block of physical memory. */
void describe_memory_blocks(struct description *description);
