/*
 * A .dwp package: the split units of a binary in one file, with an index. Debian 12's libdw cannot
 * read one, so each unit is shown to it as a .dwo file of its own, in memory.
 */
#pragma once

#include "util/symbol/dwarf-file.h"

#define PACKAGE_SUFFIX ".dwp"

/* A zeroed one is closed. */
struct dwarf_package {
	struct elf_file file;
	struct dwarf_file dwarf;
	struct package_index *index;
};

MUST_CHECK struct error *dwarf_package_open(struct dwarf_package *package, const char *path);
void dwarf_package_close(struct dwarf_package *package);

bool dwarf_package_has_unit(const struct dwarf_package *package, Dwarf_Die *skeleton);

/* One thread's handle on one unit. */
struct packaged_unit {
	struct dwarf_handle handle;
	void *image;
	Dwarf_Die root;
	uint64_t base;		   /* the skeleton's address, which libdw takes to be 0 */
	struct cursor range_lists; /* the unit's part of .debug_rnglists.dwo */
};

/* For a unit that the package has. The skeleton's handle outlives the result. */
MUST_CHECK struct error *packaged_unit_open(const struct dwarf_package *package,
					    Dwarf_Die *skeleton, struct packaged_unit **unit);
void packaged_unit_close(struct packaged_unit *unit);
DEFINE_CLEANUP(struct packaged_unit, packaged_unit_close)

/* The first step of dwarf_ranges(), with the right base. */
ptrdiff_t packaged_unit_first_range(const struct packaged_unit *unit, Dwarf_Die *entry,
				    Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end);
