/* Which function an inlined call is of. Nothing in a declaration belongs to a libdw handle. */
#pragma once

#include "util/symbol/debug-info.h"
#include "util/symbol/entry-parents.h"
#include "util/symbol/line-header.h"

/* The name alone tells a function with external linkage, whose other members are zero. */
struct declaration {
	const char *name; /* as the linker would know it, or else with its scopes */
	uint32_t line, column;
	uint64_t instance; /* tells apart templates whose arguments have no names */
	struct listed_file file;
	bool has_file, is_in_shared_file;
	const struct symbol *symbol; /* left for its user */
};

/* Those that one handle gave. Many units inline the same functions. A zeroed set is empty. */
struct declarations {
	struct table by_place; /* of the name or the entry, in the handle's memory */
	struct entry_parents parents;
	struct arena arena; /* lasts as long as the units */
};

struct declaration *declarations_of_call(struct declarations *declarations, Dwarf_Die *call,
					 struct unit_roots *roots);

/* For when the handle closes. The declarations stay good. */
void declarations_forget_handle(struct declarations *declarations);
