/* Which object a data address lies in: a static variable, or what a typed register points to. */
#pragma once

#include "util/code/code.h"
#include "util/code/objects.h"

struct data_object {
	Dwarf_Die type;
	uint64_t offset; /* of the address within it */
	uint64_t stride; /* an unknown multiple of this is added, within an array there */
	bool is_variable;
	Dwarf_Die variable;
	bool is_element;    /* of a vector or a slice */
	const char *holder; /* the name of that, or in Rust and Go of a pointer; may be NULL */
};

/* Caches what it reads of the debug info. Set `code`, and zero the rest. */
struct object_finder {
	struct code_cache *code;
	struct object_kinds kinds;
	struct table operands_of_function;
};

void object_finder_deinit(struct object_finder *finder);

/* `address` is a dso address. */
bool object_find_static(struct object_finder *finder, struct dso *dso, uint64_t address,
			struct data_object *object);

enum object_status {
	OBJECT_FOUND,
	OBJECT_ON_STACK, /* in the call frame, but in no variable */
	OBJECT_NO_DEBUG_INFO,
	OBJECT_UNKNOWN,
};

/* The object that an instruction with a memory operand reads or writes. */
enum object_status object_find_at(struct object_finder *finder, struct code_point point,
				  struct data_object *object);

/*
 * The same, for one who knows the data address and wants a name for it. `indexed` is what the index
 * register added, or NULL if that is unknown. An offset past the end of a type is taken to be in
 * a later element. A plain number behind a pointer is found only if it has a `holder`.
 * type_member_at() then gives the member.
 */
bool object_find_accessed(struct object_finder *finder, const struct frame *frame,
			  const int32_t *indexed, struct data_object *object);

/* What the first or second argument points to, in the call that a caller's frame is making. */
bool object_find_argument(struct object_finder *finder, const struct frame *caller, bool is_second,
			  struct data_object *object);

/* Of one that is no variable: "struct queue", "counts[]", "*total". */
void data_object_add_name(struct strbuf *out, const struct data_object *object);
