/* One function of a jitdump as an ELF file, with its code, name, lines and unwinding table. */
#pragma once

#include "util/symbol/code-image.h"

/* Both the offset and the address of the code. */
#define JIT_ELF_CODE UINT64_C(0x1000)

struct jit_elf {
	struct build_id id;
	uint64_t mapped_size; /* the code, and the unwinding table after it */
};

/* The function's place among those of its jitdump, from 0. */
size_t jit_function_number(const struct symbol *function);

/* Writes a 64-bit file in this machine's byte order. */
MUST_CHECK struct error *jit_elf_write(int fd, const struct code_image *image,
				       const struct symbol *function, struct jit_elf *written);
