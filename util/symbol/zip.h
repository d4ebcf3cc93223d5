/* Libraries that are mapped straight from a zip, where they are stored whole at a page's start. */
#pragma once

#include "util/base/strbuf.h"
#include "util/data/file-note.h"

/* The library that holds an offset of the file. Of size 0 if none does, or the file is no zip. */
struct file_part zip_find_library(int fd, uint64_t offset);

/* A copy in a nameless file, or -1. */
int zip_extract(int fd, const struct file_part *part);

static inline bool file_part_holds(const struct file_part *part, uint64_t offset)
{
	return !part->size || offset - part->start < part->size;
}

/* Builds a stand-in for a zip, in which its libraries are found again and all else is zeros. */
void zip_put_library(struct strbuf *zip, struct file_part part, const void *library);
