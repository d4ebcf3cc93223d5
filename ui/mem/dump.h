/* One line for each memory access: mem report -D. */
#pragma once

#include "ui/text/output.h"
#include "util/profile/filter.h"

struct access_dump {
	struct output *output;
	const struct machine *machine;
	const struct filter *filter;
	const char *separator; /* NULL for padded columns */
	unsigned operations;   /* enum data_src_operation; 0 for all */
	bool physical_addresses, page_sizes;
	struct frames frames;
};

void access_dump_deinit(struct access_dump *dump);

/* Writes the heading. */
struct tool access_dump_tool(struct access_dump *dump);
