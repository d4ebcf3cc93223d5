/*
 * What has been decoded of one unit of debug info: its lines, and the functions that were hit.
 * Nothing in it belongs to a libdw handle, so any thread's reader can carry on with it.
 */
#pragma once

#include "util/symbol/debug-info.h"

struct line_row {
	uint64_t address;
	uint32_t file; /* an index into `files`, or NO_FILE where a sequence ends */
	uint32_t line;
};

/* How far the unit has been searched for functions. */
enum unit_depth {
	UNIT_UNREAD,
	UNIT_NAMESPACES, /* where nearly all are; types and functions are stepped over */
	UNIT_EVERYTHING,
};

/* A zeroed one is unread. */
struct unit {
	enum unit_depth depth;
	VECTOR(struct line_row) rows;
	VECTOR(const char *) files;
	struct code_ranges function_ranges; /* owned by the offsets of their entries */
	struct table functions;		    /* those that were hit, by the same offsets */
	struct arena arena;
	bool is_damaged;
};

/* One level at an address. The strings last as long as the unit. */
struct unit_frame {
	const char *inlined_name; /* as the linker would know it; NULL in the last level */
	struct source_line line;
};

struct unit_frames {
	VECTOR(struct unit_frame) list;
};

/* Appends the levels at an address, innermost first; none if the unit says nothing of it. */
void unit_add_frames(struct unit *unit, struct unit_roots *roots, uint64_t address,
		     struct unit_frames *frames);
void unit_deinit(struct unit *unit);
