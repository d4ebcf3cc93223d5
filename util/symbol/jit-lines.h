/* The source lines in a jitdump. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/table.h"
#include "util/symbol/dso.h"

struct jit_line {
	uint64_t offset; /* from the start of its code, as the runtime wrote it */
	size_t number;	 /* in the file's order */
	const struct jit_source_file *file;
	struct source_frame frame;
};

/* A zeroed one is empty. */
struct jit_lines {
	bool is_from_v8;
	VECTOR(struct jit_line) list;
	uint64_t shift; /* what the runtime added to every offset */
	struct table files;
	struct arena arena;
};

/* The lines of one piece of code. */
struct jit_line_span {
	size_t first, count;
};

void jit_lines_deinit(struct jit_lines *lines);

/* `record` is the body of the debug record that came before the load. False if it is damaged. */
bool jit_lines_add(struct jit_lines *lines, struct cursor record, const struct jit_load *load,
		   const char *function, struct jit_line_span *span);
void jit_lines_finish(struct jit_lines *lines);

/* NULL if the line is unknown. */
const struct source_frame *jit_lines_find(const struct jit_lines *lines, struct jit_line_span span,
					  uint64_t offset);
