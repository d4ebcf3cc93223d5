/* Pointers in a binary's data, as they would be if it were loaded at its own addresses. */
#pragma once

#include "util/base/vector.h"
#include "util/symbol/elf-file.h"

struct elf_pointers {
	VECTOR(uint64_t) list;
};

/* Fills an empty list with the words of `bytes`, which lie at `address`. */
void elf_pointers_read(struct elf_pointers *words, const struct elf_file *file, uint64_t address,
		       struct cursor bytes);
