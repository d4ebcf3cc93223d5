/* Which object a data address lies in: a static variable, or what a typed register points to. */
#pragma once

#include "util/c2c/c2c.h"
#include "util/symbol/variables.h"

struct object {
	Dwarf_Die type;
	uint64_t offset; /* of the address within it */
	bool is_variable;
	Dwarf_Die variable;
};

/* It remembers what it has read of the debug info. */
struct object_finder {
	struct code_cache *code;
	struct table statics_of_dso, locals_of_instruction;
};

void object_finder_deinit(struct object_finder *finder);

/* `address` is a dso address. */
bool object_find_static(struct object_finder *finder, struct dso *dso, uint64_t address,
			struct object *object);

/* From the instruction's operand. What a pointer points to is found only if it has members. */
bool object_find_accessed(struct object_finder *finder, const struct c2c_use *use,
			  struct object *object);
