/*
 * A mapped binary, identified and kept open from first sight until it is saved, so that it outlasts
 * its path and its container. With it goes the debug info that only its own root has.
 */
#pragma once

#include "util/base/arena.h"
#include "util/data/file-note.h"
#include "util/record/saver.h"

enum held_state {
	HELD_UNREAD,	 /* it was gone, or may not be read */
	HELD_NO_PROGRAM, /* it is no ELF program or library */
	HELD_IDENTIFIED,
};

struct held_binary {
	enum held_state state;
	struct build_id id;
	struct file_part part;
	struct stat status; /* of the mapped file, when it was identified */
	bool is_at_path;    /* its path leads to it for us too */

	/* The binary, its debug file and that one's dwz file, as far as the cache lacks them. */
	struct cache_file files[3];
	size_t file_count;
};

/* `whole`, the mapped file, may be -1. The map's path lasts as long as the arena. */
void held_binary_take(struct held_binary *held, int whole, const struct mmap_record *map,
		      const char *cache, struct arena *arena);

/* Whether its inode has other contents by now, as after `cp new old`. */
bool held_binary_was_rewritten(const struct held_binary *held, const struct mmap_record *map);

/* Both let go of the files, and do nothing the second time. */
void held_binary_save(struct held_binary *held, struct saver *saver);
void held_binary_drop(struct held_binary *held);
