/*
 * The table of functions and lines that a Go program keeps for its own stack traces ("pclntab"),
 * and that stripping leaves in place. The formats are those of Go 1.16, 1.18 and 1.20.
 */
#pragma once

#include "util/symbol/dso.h"
#include "util/symbol/elf-file.h"
#include "util/symbol/symtab.h"

struct go_table;

/* Gives NULL, and no error, for a file that Go did not build. The file outlives the table. */
MUST_CHECK struct error *go_table_open(const struct elf_file *file, struct go_table **table);
void go_table_close(struct go_table *table);
DEFINE_CLEANUP(struct go_table, go_table_close)

/* Adds the functions of a Go program. Their names point into the file. */
MUST_CHECK struct error *go_symbols_add(struct symtab *symbols, const struct elf_file *file);

/* The one source frame at an ELF address, or NULL. It lasts as long as the table. */
const struct source_frame *go_table_frame_at(struct go_table *table, uint64_t address);
