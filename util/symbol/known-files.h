/* What is known of each mapped file and each process: from the recorder's notes, or so far. */
#pragma once

#include "util/base/arena.h"
#include "util/base/table.h"
#include "util/data/file-note.h"

/* Equal paths are one pointer here. */
struct known_file {
	const char *path;
	struct file_note note; /* only its file and part, unless `is_noted` */
	struct build_id id;
	bool is_noted;
	struct dso *dso;
	struct known_file *next; /* of a process's notes */
};

struct known_process {
	uint64_t started; /* in the samples' time; 0 if that was before the recording */
	struct dso *jit_map, *jit_dump;
	struct known_file *notes; /* that no process of this pid has claimed, the latest first */
};

/* A zeroed one is empty. */
struct known_files {
	struct table exact, by_inode, processes;
	struct arena arena;
};

void known_files_deinit(struct known_files *files);
void known_files_add_note(struct known_files *files, const char *path, const struct build_id *id,
			  const struct file_note *note);

/* NULL if the mapped file, or that part of it, is new. */
struct known_file *known_files_find(const struct known_files *files, const char *path,
				    const struct mmap_record *mmap);
struct known_file *known_files_add(struct known_files *files, const char *path,
				   const struct file_identity *file, const struct file_part *part);

/* The one that has this pid now. */
struct known_process *known_process_of(struct known_files *files, int32_t pid);

/* Takes in any record, for the starts of processes. */
void known_files_see_record(struct known_files *files, const struct record *record);

/* Takes the note on one of the process's JIT files; NULL if there is none. */
const struct known_file *known_process_claim(struct known_process *process, const char *path,
					     uint64_t now);
