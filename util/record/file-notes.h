/* BUILD_ID records, perf's plain ones and our notes. Both go ahead of their maps. */
#pragma once

#include "util/data/file-note.h"

void pack_build_id(struct strbuf *out, const char *path, enum cpu_mode mode,
		   const struct build_id *id);
void pack_file_note(struct strbuf *out, const char *path, const struct build_id *id,
		    const struct file_note *note);

/* Turns the bytes of an MMAP2 record into one that names its file by id, and not by inode. */
void put_id_in_map(void *bytes, const struct build_id *id);
