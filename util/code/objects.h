/* The kinds of object that code points into, interned, and what lies where in each. */
#pragma once

#include "util/symbol/variables.h"

struct object_kind {
	Dwarf_Die type;
	uint64_t size;
	bool has_members;
	bool is_sequence;   /* one of the elements of a vector or a slice */
	const char *holder; /* the name of the pointer or container that led to it, or NULL */
	bool is_variable;
	Dwarf_Die variable;
};

/* What an access at some distance from an object's start touches. */
struct placement {
	bool is_found;
	bool is_past_end; /* in a later element, if the pointer is to an array and was not cast */
	uint64_t offset;  /* within the object */
	uint64_t stride;  /* of an unknown index into an array there, or 0 */
	const struct object_kind *pointee; /* of the pointer that lies there, or NULL */
};

/* Caches what it reads of the debug info. A zeroed one is empty. */
struct object_kinds {
	struct table binaries, kinds, placements;
	struct arena arena;
};

void object_kinds_deinit(struct object_kinds *kinds);

/* These give NULL where there is no object of a known size. Addresses are ELF addresses. */
const struct object_kind *object_of_variable(struct object_kinds *kinds, Dwarf_Die variable);
const struct object_kind *object_of_static(struct object_kinds *kinds, struct dso *dso,
					   uint64_t address, uint64_t *offset);
const struct object_kind *object_returned(struct object_kinds *kinds, struct dso *dso,
					  uint64_t function);

/* The same type, reached in no particular way. */
const struct object_kind *object_of_type(struct object_kinds *kinds, Dwarf_Die type);

/* An unknown multiple of `stride` is added to the offset. The access has `size` bytes. */
const struct placement *object_place(struct object_kinds *kinds, const struct object_kind *kind,
				     int64_t offset, uint64_t stride, unsigned size);

bool object_kinds_function_at(struct object_kinds *kinds, struct dso *dso, uint64_t address,
			      Dwarf_Die *function);

/* From whichever call-frame rules the binary has. */
bool object_kinds_frame_at(struct object_kinds *kinds, struct dso *dso, uint64_t address,
			   struct local_variable *frame);
