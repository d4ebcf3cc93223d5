/* Variables and their types, from debug info. Addresses are ELF addresses. */
#pragma once

#include "util/base/vector.h"
#include "util/symbol/dso.h"

#include <elfutils/libdw.h>

struct static_variable {
	uint64_t start;
	Dwarf_Die die;
};

/* A binary's globals and function statics. */
struct static_variables {
	VECTOR(struct static_variable) by_start;
};

/* Reads every unit, so it is worth keeping. Without debug info it stays empty. */
void static_variables_read(struct static_variables *variables, struct dso *dso);
void static_variables_deinit(struct static_variables *variables);

/* The variable that holds an address, or NULL. */
const struct static_variable *static_variables_at(const struct static_variables *variables,
						  uint64_t address);

/* A variable that is a register plus an offset, or that lies in memory at that sum. */
struct local_variable {
	Dwarf_Die die;
	bool in_memory;
	unsigned dwarf_register;
	uint64_t offset; /* wraps round when negative */
};

struct local_variables {
	VECTOR(struct local_variable) list;
};

/* Appends those in scope at an instruction, outermost first, whose place is that simple. */
void local_variables_at(struct local_variables *variables, struct dso *dso, uint64_t address);

/* As the source names it, made printable. */
void variable_add_name(struct strbuf *out, Dwarf_Die variable);

/* Adds "queue.c:12". False, having added nothing, if that is unknown. */
bool variable_add_declaration(struct strbuf *out, Dwarf_Die variable);

/* Of a variable or a member; or what a pointer type points to. False for void. */
bool type_of(Dwarf_Die die, Dwarf_Die *type);

/* False unless the type is a pointer or a reference to something other than void. */
bool type_pointee(Dwarf_Die type, Dwarf_Die *pointee);

/* 0 if unknown. */
uint64_t type_size(Dwarf_Die type);

/* Whether it is a struct, a class or a union. */
bool type_has_members(Dwarf_Die type);
bool type_contains_array(Dwarf_Die type);

/* "struct queue", or a typedef's or a class's name. Adds nothing if the type has no name. */
void type_add_name(struct strbuf *out, Dwarf_Die type);

/* The innermost member or element of an object. */
struct member {
	Dwarf_Die type;
	uint64_t start, size; /* within the object */
};

/* Finds what lies at an offset, and adds the way to it: ".slots[2].count". False in padding. */
bool type_member_at(Dwarf_Die type, uint64_t offset, struct member *member, struct strbuf *path);
