/*
 * What `perfscope record` found out about one mapped file, or about a process's JIT map. A note is
 * a BUILD_ID record of no CPU mode, which perf passes over, with these fields after its path.
 */
#pragma once

#include "util/data/record.h"

#define FILE_NOTE_MAGIC UINT64_C(0x3165746f6e656c66) /* "flenote1" */

/* A library's place in a zip. Both are 0 for a whole file. */
struct file_part {
	uint64_t start, size;
};

struct file_note {
	struct file_identity file; /* as in its map records; for a JIT map, that of its folder */
	struct file_part part;

	/* For JIT files, which belong to one process. */
	int32_t pid, inner_pid; /* the latter is the pid that the process knows itself by */
	uint64_t since;		/* in the samples' time: when the pid's last owner had ended */
	uint64_t process_start; /* in nanoseconds since 1970 */
	bool has_user;
	uint32_t user;
};
