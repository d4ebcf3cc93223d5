/* The symbols of ELF files. Names point into the file, and addresses are its own. */
#pragma once

#include "util/symbol/elf-file.h"
#include "util/symbol/symtab.h"

/* A .symtab or .dynsym with its strings. */
struct elf_symbols {
	Elf_Data *entries;
	size_t count;
	const char *names;
	size_t names_size;
};

MUST_CHECK struct error *elf_symbols_open(struct elf_symbols *symbols, const struct elf_file *file,
					  size_t section_index);

/* The symbol's name; NULL if it or the index is out of bounds. */
const char *elf_symbols_get(const struct elf_symbols *symbols, size_t index, GElf_Sym *symbol);

/* From a section with addends or without. False past its end. */
bool elf_relocation_get(Elf_Data *data, int index, GElf_Rela *relocation);

/*
 * Adds the functions and variables of the section of this name, if there is one. Of a kernel module
 * it adds .text alone. After an error the table holds those that were sound.
 */
MUST_CHECK struct error *elf_symbols_add(struct symtab *table, const struct elf_file *file,
					 const char *section_name);

/* Opens the ELF file of MiniDebugInfo, if `file` has one. */
MUST_CHECK struct error *elf_open_mini_debug_info(const struct elf_file *file,
						  struct elf_file *mini);
