/* Loading the dsos that are ELF files, and finding their debug info. */
#pragma once

#include "util/symbol/contents.h"

void binary_load(struct dso *dso);
void binary_load_vdso(struct dso *dso);

/* Fills the dso's table from its binary, which is open, and sets its state. */
void binary_read_symbols(struct dso *dso);

/* The binary itself if it has debug info, else its separate debug file, which may be closed. */
const struct elf_file *binary_debug_file(struct dso *dso, struct notes *notes);
