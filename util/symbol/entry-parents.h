/* What lies around an entry of debug info. Entries lead only to their children and siblings. */
#pragma once

#include "util/base/table.h"
#include "util/base/vector.h"

#include <elfutils/libdw.h>

#define DEEPEST_NESTING 1024

/* The children that searches have passed, in one libdw handle. A zeroed one is empty. */
struct entry_parents {
	struct table by_parent; /* by the parent's place in the handle's memory */
	const Dwarf_CU *unit;	/* the one that was searched last */
	size_t remembered;
};

void entry_parents_deinit(struct entry_parents *parents);

struct child {
	uint64_t offset;
};

struct children {
	VECTOR(struct child) list;
};

/* Takes over the list of an entry's children from a walk that passed them all, to save another. */
void entry_parents_adopt(struct entry_parents *parents, Dwarf_Die *parent,
			 struct children *children);

/* False for an entry at the top of its unit, and where the unit is damaged. */
bool entry_parents_find(struct entry_parents *parents, Dwarf_Die *entry, Dwarf_Die *parent);
