/* A dso's debug info: its file, the dwz file that it shares with others, and its units. */
#pragma once

#include "util/symbol/contents.h"
#include "util/symbol/dwarf-package.h"

/* Some code, and the entry or unit that describes it. */
struct code_range {
	uint64_t start, end;
	uint64_t owner;
};

struct code_ranges {
	VECTOR(struct code_range) list;
};

/*
 * Appends an entry's ranges, but not those of discarded code. False if libdw cannot read them.
 * `packaged` is the entry's unit if that is in a package, else NULL.
 */
bool code_ranges_add(struct code_ranges *ranges, Dwarf_Die *entry,
		     const struct packaged_unit *packaged, uint64_t owner);
void code_ranges_sort(struct code_ranges *ranges);

/* In sorted ranges; NULL if none holds the address. */
const struct code_range *code_ranges_find(const struct code_ranges *ranges, uint64_t address);

struct debug_info {
	struct dwarf_file main, shared;
	struct elf_file shared_file;
	bool is_split; /* some unit is */
	struct dwarf_package package;
	VECTOR(Dwarf_Off) unit_offsets; /* of their root entries */
	struct code_ranges unit_ranges; /* owned by indexes into `unit_offsets` */
};

/* One thread's way into debug info. A zeroed one is closed. */
struct debug_reader {
	struct dwarf_handle main, shared;
	struct table packaged; /* the units that it has opened, by index */
};

/* Reads the list of units, and leaves `reader` open. After an error, call the two deinits. */
MUST_CHECK struct error *debug_info_init(struct debug_info *info, struct dso *dso,
					 const struct elf_file *file, struct debug_reader *reader);
void debug_info_deinit(struct debug_info *info);

/* For the readers that are opened afterwards. debug_info_init() does it for the functions. */
MUST_CHECK struct error *debug_info_inflate(struct debug_info *info, enum dwarf_need need,
					    unsigned jobs);

/* Gives back the memory of compressed sections. No reader may be open. */
void debug_info_deflate(struct debug_info *info);

/* Roughly, in bytes of .debug_info; 0 for the last. */
static inline size_t debug_info_unit_size(const struct debug_info *info, size_t index)
{
	const Dwarf_Off *offsets = info->unit_offsets.items;

	return index + 1 < info->unit_offsets.count ? offsets[index + 1] - offsets[index] : 0;
}

/* Does nothing if the reader is open. */
MUST_CHECK struct error *debug_reader_open(struct debug_reader *reader,
					   const struct debug_info *info);
void debug_reader_close(struct debug_reader *reader);

/* The two faces of a unit, which are one unless its DWARF is split. */
struct unit_roots {
	Dwarf_Die lines;   /* in the binary */
	Dwarf_Die entries; /* in the package or .dwo file; `lines` again if that cannot be read */
	const struct packaged_unit *packaged; /* NULL unless the entries are in a package */
};

/* If only a split unit's entries are out of reach, the roots are usable despite the error. */
MUST_CHECK struct error *debug_reader_unit(struct debug_reader *reader,
					   const struct debug_info *info, size_t index,
					   struct unit_roots *roots);

/* Where a skeleton unit's .dwo file is, as libdw seeks it, or NULL. The caller frees it. */
char *debug_info_split_path(const struct debug_info *info, Dwarf_Die *skeleton);

/* The name of a skeleton unit's .dwo file; NULL for any other unit. */
const char *unit_split_name(Dwarf_Die *root);
const char *entry_text(Dwarf_Die *entry, unsigned attribute_name);
uint32_t entry_number(Dwarf_Die *entry, unsigned attribute_name, uint32_t absent);
