/*
 * What has been decoded of one unit of debug info: where its functions are, and the inlined calls
 * that were hit. Nothing in it belongs to a libdw handle, so any thread can carry on with it.
 */
#pragma once

#include "util/symbol/declaration.h"
#include "util/symbol/line-table.h"

/* A function, or a call that was inlined. It is read when an address first lies in it. */
struct scope {
	struct scope *caller;		 /* NULL for a function */
	struct declaration *declaration; /* of what was inlined */
	uint32_t call_file, call_line;
	size_t call_count;
	struct code_range *calls; /* owned by the offsets of their entries */
};

/* How far the unit has been searched for functions. */
enum unit_depth {
	UNIT_UNREAD,
	UNIT_SURFACE, /* where the compiler puts nearly all of them */
	UNIT_EVERYTHING,
};

/* A zeroed one is unread. */
struct unit {
	enum unit_depth depth;
	struct code_ranges functions; /* owned by the offsets of their entries */
	struct table scopes;	      /* by the same offsets */
	struct line_table lines;
	struct arena arena;
	bool is_damaged;
};

/* The innermost scope at an address, or NULL. The roots may be in any handle. */
struct scope *unit_scope_at(struct unit *unit, struct unit_roots *roots, uint64_t address,
			    struct declarations *declarations);
void unit_deinit(struct unit *unit);
