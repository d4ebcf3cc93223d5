/* The runtimes that can name their programs' functions to a profiler, if they are told to. */
#pragma once

#include "util/base/notes.h"
#include "util/record/jit-files.h"
#include "util/symbol/origin.h"

/* Tells them so, in this process's environment. The user's own options come later, and win. */
void runtimes_set_environment(void);

/* The recorded processes that run one. A zeroed set is empty. */
struct runtimes {
	struct table by_pid;
	VECTOR(struct runtime_process *) list;
	struct arena arena;
};

void runtimes_see_record(struct runtimes *runtimes, const struct record *record);
void runtimes_deinit(struct runtimes *runtimes);

/* Has each JVM that was sampled, and still runs, write its map. */
void runtimes_ask_for_maps(const struct runtimes *runtimes, struct notes *notes);

/* The runtime with the most samples in processes that named nothing, if those are notable. */
enum origin runtimes_find_unnamed(const struct runtimes *runtimes, const struct jit_files *files,
				  uint64_t all_samples);
