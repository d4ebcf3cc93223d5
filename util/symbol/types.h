/* Types from debug info: their names, their members, and what their pointers lead to. */
#pragma once

#include "util/base/strbuf.h"
#include "util/base/vector.h"

#include <elfutils/libdw.h>

/* Damaged types may contain themselves. */
#define LIMIT_TYPE_NESTING 32
#define LIMIT_TYPE_STEPS 100000

/* Of a variable, a member or a function; or what a pointer type points to. False for void. */
bool type_of(Dwarf_Die die, Dwarf_Die *type);

/* Strips typedefs and qualifiers, and returns the tag of what is left. */
int type_peel(Dwarf_Die *type);

/* False unless the type is a pointer or a reference to something other than void. */
bool type_pointee(Dwarf_Die type, Dwarf_Die *pointee);

/* 0 if unknown. */
uint64_t type_size(Dwarf_Die type);

/* Whether it is a struct, a class or a union. */
bool type_has_members(Dwarf_Die type);

/* A lock or an atomic is one thing to its user, who can do nothing about its members. */
bool type_is_opaque(Dwarf_Die type);

/* Each unit has its own entry for a type, so this also goes by name and size. */
bool type_is_same(Dwarf_Die a, Dwarf_Die b);

/* Whether it comes from C or C++, as opposed to Rust or Go. */
bool type_is_of_c(Dwarf_Die type);

/* "struct queue", or a typedef's or a class's name. Adds nothing if the type has no name. */
void type_add_name(struct strbuf *out, Dwarf_Die type);

/* Any type: "struct queue*", "char[]". A struct has its own name, not that of a typedef for it. */
void type_add_description(struct strbuf *out, Dwarf_Die type);

/* A member or an element of an object. */
struct member {
	Dwarf_Die type;
	uint64_t start, size; /* within the object */
	const char *name; /* not made printable; NULL for a base, an element, or if it has none */
};

struct members {
	VECTOR(struct member) list;
};

/* Appends the data members and bases of a type that starts at `start`, as they are declared. */
void type_list_members(Dwarf_Die type, uint64_t start, struct members *members);

/* Finds the innermost at an offset, and adds the way to it: ".slots[2].count". False in padding. */
bool type_member_at(Dwarf_Die type, uint64_t offset, struct member *member, struct strbuf *path);

/*
 * Adds the way to an offset to which an unknown multiple of `stride` is added: ".slots[].count".
 * Members that overlap are all named: ".value.real|whole". False in padding, and if a stride other
 * than 0 does not step through an array there.
 */
bool type_add_field(Dwarf_Die type, uint64_t offset, uint64_t stride, struct strbuf *path);

/* Whether an `inner` starts at that offset in an `outer`. */
bool type_holds(Dwarf_Die outer, uint64_t offset, Dwarf_Die inner);

struct held_pointer {
	Dwarf_Die pointee;
	bool is_sequence;   /* it is a vector's or a slice's, so more elements follow */
	const char *holder; /* the member that the program knows it by, or NULL */
};

/* The pointer at an offset. False if there is none, or if overlapping members disagree. */
bool type_pointer_at(Dwarf_Die type, uint64_t offset, struct held_pointer *pointer);

/* Narrows the block behind Rust's Arc or Rc to the value in it, if the offset lies there. */
void type_skip_counts(Dwarf_Die *type, uint64_t *offset);
