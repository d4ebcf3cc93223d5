/* Where in one function the time goes. */
#pragma once

#include "util/report/report.h"

/* A source line, or an instruction where there is no debug info. */
struct hot_line {
	struct source_line source;
	uint64_t offset;
	uint64_t total, self;
	const struct profile_row *last_counted; /* recursion counts once */
	const char *place;			/* "main.c:12" or "+0x1c" */
	const char *text;			/* as it is on disk now, or NULL */
};

struct hot_lines {
	const struct symbol *symbol;
	VECTOR(struct hot_line *) lines; /* heaviest first */
	struct table by_place;
	struct arena arena;
};

void hot_lines_init(struct hot_lines *hot, const struct report *report,
		    const struct report_table *table, const struct symbol *symbol);
void hot_lines_deinit(struct hot_lines *hot);
