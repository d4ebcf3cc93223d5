/*
 * Follows the JIT maps and jitdumps of the recorded processes, and keeps their copies in the cache
 * up to date. Some runtimes write as they exit, so a process's /tmp is held open until it is gone.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/table.h"
#include "util/data/record.h"
#include "util/record/saver.h"

/* A zeroed one with a saver is empty. */
struct jit_files {
	struct saver *saver;
	struct table by_pid; /* the latest process of each */
	VECTOR(struct jit_process *) running;
	uint64_t last_save;
	size_t lost_maps; /* to a later process */
	struct arena arena;
};

/* Both add notes to `announcements`. A map that is no binary's may hold a JIT's code. */
void jit_files_see_map(struct jit_files *files, const struct mmap_record *map,
		       struct strbuf *announcements);
void jit_files_see_fork(struct jit_files *files, const struct task_record *fork,
			struct strbuf *announcements);

/* Saves what was written since the last call. `now` is in the samples' time. */
void jit_files_save(struct jit_files *files, uint64_t now);

/* Whether the process is known to have written neither a map nor a jitdump. */
bool jit_files_lack_names(const struct jit_files *files, pid_t pid);
void jit_files_deinit(struct jit_files *files);
