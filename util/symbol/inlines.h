/* The source frames of one dso, worked out unit by unit on several cores. See dso.h. */
#pragma once

#include "util/symbol/debug-info.h"

struct inlines;

/* Takes over an open reader, and leaves it closed. */
struct inlines *inlines_create(struct dso *dso, struct debug_info *info,
			       struct debug_reader *reader);
void inlines_destroy(struct inlines *inlines);
DEFINE_CLEANUP(struct inlines, inlines_destroy)

void inlines_prepare(struct inlines *inlines, const uint64_t *addresses, size_t count);
/* They open again if more is asked. */
void inlines_close_readers(struct inlines *inlines);

size_t inlines_at(struct inlines *inlines, uint64_t address, const struct source_frame **frames);
void inlines_read_lines(struct inlines *inlines);
bool inlines_source_checksum(struct inlines *inlines, uint64_t address, const char *path,
			     uint8_t *checksum);
