/*
 * Named ranges of addresses. Loading is the cost of every run, so an entry only points at its raw
 * name; choosing among aliases and demangling wait until an address is asked for.
 */
#pragma once

#include "util/base/vector.h"

enum symbol_binding {
	BINDING_LOCAL,
	BINDING_WEAK,
	BINDING_GLOBAL,
};

struct symtab_entry {
	uint64_t start;
	const char *name;
	uint32_t size;
	uint32_t farthest : 27;	 /* how many entries back the one of its block is that ends last */
	uint32_t is_covered : 1; /* an earlier entry holds its start */
	uint32_t binding : 2;
	uint32_t is_label : 1; /* has no size of its own: it ends at `size` or the next entry */
	uint32_t is_plt : 1;
};

#define SYMTAB_MOST_ENTRIES ((1U << 28) - 1)

/* A zeroed one is empty. Add entries in any order, then call symtab_finish(). */
struct symtab {
	VECTOR(struct symtab_entry) entries;
};

void symtab_deinit(struct symtab *table);
void symtab_finish(struct symtab *table);

static inline uint32_t symtab_size(uint64_t size)
{
	return (uint32_t)MIN(size, UINT32_MAX);
}

/* The entries that hold an address, from the last to start to the first; then NULL. */
const struct symtab_entry *symtab_first_at(const struct symtab *table, uint64_t address);
const struct symtab_entry *symtab_next_at(const struct symtab *table,
					  const struct symtab_entry *entry, uint64_t address);

/* The addresses around one, by their distance from it. `after` counts that one too. */
struct vicinity {
	uint64_t before, after;
};

/* Leaves the side of a boundary that the address is on. A boundary starts the upper side. */
static inline void vicinity_cut(struct vicinity *vicinity, uint64_t address, uint64_t boundary)
{
	if (boundary <= address)
		vicinity->before = MIN(vicinity->before, address - boundary);
	else
		vicinity->after = MIN(vicinity->after, boundary - address);
}

/* Leaves only addresses that the same entries hold as this one. Returns one of those, or NULL. */
const struct symtab_entry *symtab_narrow_vicinity(const struct symtab *table, uint64_t address,
						  struct vicinity *vicinity);

/* A slow search, for a few names. */
const struct symtab_entry *symtab_find_name(const struct symtab *table, const char *name);
