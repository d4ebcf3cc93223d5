/* Where functions start and end, by their call-frame rules, which stripping leaves in place. */
#pragma once

#include "util/symbol/elf-file.h"
#include "util/symbol/symtab.h"

/*
 * Adds an entry without a name for each function that .eh_frame describes. After an error the table
 * holds those that came before the damage.
 */
MUST_CHECK struct error *function_bounds_add(struct symtab *table, const struct elf_file *file);
