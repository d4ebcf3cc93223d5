/* What laying the counters out tells opening them. */
#pragma once

#include "util/stat/counters.h"

struct counter_plan {
	size_t first, count;  /* its counters. The members of a group have equally many */
	bool is_machine_wide; /* its PMU cannot follow tasks */
	bool is_blind;	      /* it only happens in the kernel, which may not be counted */
};

struct open_counter {
	int fd;
	bool leads, starts_on_exec;
};

/* Closes the counters, and lays them out for the threads that the target has now. */
MUST_CHECK struct error *counter_set_plan_again(struct counter_set *set);
