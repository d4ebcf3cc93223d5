/* What a binary says of its code beyond its symbols: lines, inlined functions and bounds. */
#pragma once

#include "util/symbol/dso.h"
#include "util/symbol/symtab.h"

#include <elfutils/libdw.h>

struct debug_info;
struct sources;

void sources_destroy(struct sources *sources);
DEFINE_CLEANUP(struct sources, sources_destroy)

/* The function that holds an address, by .eh_frame alone. False if there is none. */
bool dso_function_bounds(struct dso *dso, uint64_t address, uint64_t *start, uint64_t *size);

static inline bool dso_function_start(struct dso *dso, uint64_t address, uint64_t *start)
{
	return dso_function_bounds(dso, address, start, &(uint64_t){ 0 });
}

/*
 * Leaves only addresses that have the same symbols as this one, and the same bounds where those
 * matter. False if they have neither. Any thread may ask, of a program, a library or the kernel.
 */
bool dso_narrow_to_function(struct dso *dso, uint64_t address, struct vicinity *vicinity);

/* The MD5 sum of a file that the address's source frames name, if the debug info has one. */
bool dso_source_checksum(struct dso *dso, uint64_t address, const char *path, uint8_t *checksum);

/* NULL if the dso has none that can be read. */
const struct debug_info *dso_debug_info(struct dso *dso);

/* Compile units, as root entries in dso_dwarf()'s handle; a split unit's is in its .dwo file. */
size_t dso_unit_count(struct dso *dso);
bool dso_unit(struct dso *dso, size_t index, Dwarf_Die *unit);
bool dso_unit_at(struct dso *dso, uint64_t elf_address, Dwarf_Die *unit);
