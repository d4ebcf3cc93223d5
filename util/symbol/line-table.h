/* A unit's source lines, copied out of libdw's much larger form. A zeroed table is unread. */
#pragma once

#include "util/base/arena.h"
#include "util/symbol/dso.h"

#include <elfutils/libdw.h>

#define NO_FILE UINT32_MAX

struct line_row {
	uint64_t address;
	uint32_t file; /* NO_FILE where a sequence ends */
	uint32_t line;
};

struct line_table {
	bool is_read;
	VECTOR(struct line_row) rows;
	VECTOR(const char *) files;
	struct arena arena;
};

/* False if libdw cannot read it. */
bool line_table_read(struct line_table *table, Dwarf_Die *root);
void line_table_deinit(struct line_table *table);

struct source_line line_table_at(const struct line_table *table, uint64_t address);

/* Printable; NULL if there is no such file. */
const char *line_table_file(const struct line_table *table, uint32_t index);
