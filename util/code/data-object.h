/* Which object a data address lies in: a static variable, or what a typed register points to. */
#pragma once

#include "util/code/code.h"
#include "util/symbol/variables.h"

struct data_object {
	Dwarf_Die type;
	uint64_t offset; /* of the address within it */
	bool is_variable;
	Dwarf_Die variable;
};

/* Caches what it reads of the debug info. Set `code`, and zero the rest. */
struct object_finder {
	struct code_cache *code;
	struct table statics_of_dso, locals_of_instruction;
};

void object_finder_deinit(struct object_finder *finder);

/* `address` is a dso address. */
bool object_find_static(struct object_finder *finder, struct dso *dso, uint64_t address,
			struct data_object *object);

/*
 * The object that the instruction at `frame` reads or writes. `indexed` is what its index register
 * added to the address, or NULL if that is unknown. Behind a pointer, only a type with members is
 * found. type_member_at() then gives the member.
 */
bool object_find_accessed(struct object_finder *finder, const struct frame *frame,
			  const int32_t *indexed, struct data_object *object);
