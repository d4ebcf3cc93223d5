/* Names for the stubs through which a binary calls other binaries. */
#pragma once

#include "util/symbol/elf-file.h"
#include "util/symbol/symtab.h"

/* Adds to an unfinished table an `is_plt` entry for each stub whose target is known. */
MUST_CHECK struct error *plt_add_stubs(struct symtab *table, const struct elf_file *file);
