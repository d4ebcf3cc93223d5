/* Variables and their places, from debug info. Addresses are ELF addresses. */
#pragma once

#include "util/base/table.h"
#include "util/symbol/dso.h"
#include "util/symbol/types.h"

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

/* Where a binary's functions are described. Units are read as they are needed. Zeroed, it is empty.
 */
struct function_entries {
	struct table ranges_of_unit;
};

void function_entries_deinit(struct function_entries *entries);
bool function_entry_at(struct function_entries *entries, struct dso *dso, uint64_t address,
		       Dwarf_Die *function);

/* Stands beside DWARF's general registers, and holds the call frame's address. */
#define CALL_FRAME_REGISTER 32

/* Over a stretch of code, a variable is a register plus an offset, or lies in memory at that sum.
 */
struct local_variable {
	uint64_t start, end;
	Dwarf_Die die;
	bool in_memory;
	unsigned dwarf_register;
	uint64_t offset;		  /* wraps round when negative */
	uint64_t piece_start, piece_size; /* the part of it that is meant; size 0 for the whole */
};

struct local_variables {
	VECTOR(struct local_variable) list;
};

/* Appends the places that are so simple, also of what is inlined; outermost scopes first. */
void local_variables_read(struct local_variables *variables, Dwarf_Die function);

/* The call frame's address, as if it were a variable. `rules` may be NULL. */
bool call_frame_at(Dwarf_CFI *rules, uint64_t address, struct local_variable *frame);

/* As the source names it, made printable. */
void variable_add_name(struct strbuf *out, Dwarf_Die variable);

/* Adds "queue.c:12". False, having added nothing, if that is unknown. */
bool variable_add_declaration(struct strbuf *out, Dwarf_Die variable);
