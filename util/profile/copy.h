/* Copies rows into a profile that then needs nothing of theirs, nor of the machine, but its dsos.
 */
#pragma once

#include "util/profile/profile.h"

/* The threads and names of the copies. A zeroed one is empty. */
struct copied_tasks {
	struct table threads, comms;
	struct string_pool texts;
	struct arena arena;
};

void copied_tasks_deinit(struct copied_tasks *tasks);

/* The same thread among the copies, added if need be. It has no process. */
const struct thread *copied_thread(struct copied_tasks *tasks, const struct thread *thread);

/* From one profile to another with the same metrics. Set the first two, and zero the rest. */
struct profile_copy {
	struct profile *to;
	struct copied_tasks *tasks;
	VECTOR(const struct frame *) frames; /* by the index of the original */
	VECTOR(const struct frame *) chain;
	struct table maps;
};

void profile_copy_deinit(struct profile_copy *copy);

/* Adds that many of the row's samples, at least one, with their share of its period. */
void profile_copy_row(struct profile_copy *copy, const struct profile_row *row, uint64_t samples);
