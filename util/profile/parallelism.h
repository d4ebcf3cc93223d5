/* How many of the recorded threads are on a CPU, by the records of their switches and exits. */
#pragma once

#include "util/machine/machine.h"

enum presence {
	PRESENCE_UNKNOWN,
	PRESENCE_ON_CPU,
	PRESENCE_OFF_CPU,
};

struct parallelism {
	VECTOR(enum presence) by_thread;
	uint32_t running, cpus;
	bool counts_unseen_thread; /* a command runs from the start, before any record names it */
};

bool parallelism_is_recorded(const struct recording *recording);

/* Switches are also recorded for other ends, such as --off-cpu. The command line tells. */
bool parallelism_was_asked_for(const struct recording *recording);

void parallelism_init(struct parallelism *parallelism, const struct recording *recording);
void parallelism_deinit(struct parallelism *parallelism);

/* Takes in a SWITCH, SWITCH_CPU_WIDE or EXIT record that the machine has seen. */
void parallelism_apply(struct parallelism *parallelism, struct machine *machine,
		       const struct record *record);

/* At a sample of this thread: from 1 to the number of CPUs. */
uint32_t parallelism_at_sample(struct parallelism *parallelism, const struct thread *thread);
