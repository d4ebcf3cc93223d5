/* A line table's files. libdw tells them only after decoding all of its rows. */
#pragma once

#include "util/symbol/dwarf-file.h"

struct listed_file {
	uint64_t table; /* its offset in .debug_line */
	uint64_t index;
	const char *folder; /* where the unit was compiled */
};

/* Without "." and "..", so that paths can be compared. NULL if unknown. The caller frees it. */
char *line_header_path(struct dwarf_file *dwarf, const struct listed_file *file);

#define LINE_CHECKSUM_SIZE 16

/* The MD5 sum of the file's text, which DWARF 5 may have. */
bool line_header_checksum(struct dwarf_file *dwarf, const struct listed_file *file,
			  uint8_t *checksum);
