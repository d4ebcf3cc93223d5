/* Which thread was on each CPU, by the recording's context switches. */
#pragma once

#include "util/data/record.h"

struct tenant {
	uint64_t since;
	int32_t pid, tid;
};

struct cpu_tenants {
	VECTOR(struct tenant) list; /* each follows the one before it */
	uint64_t left_at;	    /* when the last one left for a thread not recorded, or 0 */
};

struct tenants {
	VECTOR(struct cpu_tenants) of_cpu;
};

/* Takes in a record of any type. Those of one CPU come in their order. */
void tenants_add(struct tenants *tenants, const struct record *record);
void tenants_deinit(struct tenants *tenants);
