/*
 * A file of debug info, from which each thread opens a libdw handle of its own. libdw would inflate
 * every compressed section for every handle, so they are inflated here: once, in parallel, and only
 * if they are needed.
 */
#pragma once

#include "util/base/vector.h"
#include "util/symbol/elf-file.h"

#include <elfutils/libdw.h>

struct packed_section {
	size_t index;
	const char *name;
	uint32_t method;
	uint64_t offset;
	const uint8_t *packed;
	size_t packed_size, size;
	void *bytes; /* NULL until it is inflated */
	bool is_damaged;
};

struct dwarf_file {
	const struct elf_file *file;
	VECTOR(struct packed_section) sections;
};

enum dwarf_need {
	DWARF_FOR_FUNCTIONS,
	DWARF_FOR_LINES, /* and functions */
	DWARF_FOR_ALL,	 /* call frames and the places of variables too */
};

MUST_CHECK struct error *dwarf_file_init(struct dwarf_file *dwarf, const struct elf_file *file);
void dwarf_file_deinit(struct dwarf_file *dwarf);

/* Handles that are opened afterwards have these sections. */
MUST_CHECK struct error *dwarf_file_inflate(struct dwarf_file *dwarf, enum dwarf_need need,
					    unsigned jobs);

/* Inflated, if need be. Empty if the section is absent or damaged. */
struct cursor dwarf_file_section(struct dwarf_file *dwarf, const char *name);

/* Makes libdw see these bytes as the section, or for NULL no section. The file is not changed. */
bool dwarf_section_replace(Elf_Scn *handle, const void *bytes, size_t size);

/* Frees the inflated sections. No handle may be open. */
void dwarf_file_deflate(struct dwarf_file *dwarf);

/* A zeroed one is closed. */
struct dwarf_handle {
	Elf *elf;
	Dwarf *dwarf;
};

MUST_CHECK struct error *dwarf_handle_open(struct dwarf_handle *handle,
					   const struct dwarf_file *dwarf);
void dwarf_handle_close(struct dwarf_handle *handle);
