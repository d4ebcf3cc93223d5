/*
 * A dso's machine code, wherever that is: in its ELF file, a jitdump or the kernel's memory. An
 * "image address" is the one by which the code refers to itself, and which objdump would show.
 */
#pragma once

#include "util/base/vector.h"
#include "util/symbol/dso.h"
#include "util/symbol/elf-code.h"

struct jit_range {
	uint64_t start, size, dso_address;
	bool is_reused; /* other code lay there at another time */
};

struct code_image {
	struct dso *dso;
	char *lack;	  /* why there is no code to read; else NULL */
	unsigned machine; /* EM_* */
	bool is_fixed;	  /* its instructions may hold absolute addresses */
	struct elf_code elf_code;

	int fd; /* of the jitdump or the kernel's memory; else -1 */
	struct elf_file core;
	uint64_t core_bias; /* a dso address, less the address in `core` */
	VECTOR(struct jit_range) jit_by_start, jit_by_place;
};

void code_image_init(struct code_image *image, struct dso *dso);
void code_image_deinit(struct code_image *image);

/* The image address of a dso address. */
uint64_t code_image_address(const struct code_image *image, uint64_t dso_address);

/* The way back. False if nothing is known to lie there. */
bool code_image_place(const struct code_image *image, uint64_t address, uint64_t *dso_address);

/* Appends `size` bytes from a dso address on, or fewer if their segment ends first. */
MUST_CHECK struct error *code_image_read(const struct code_image *image, uint64_t dso_address,
					 size_t size, struct strbuf *bytes);

/* Adds what lies at an image address: "counts+0x8", or "puts@got". False if it has no name. */
bool code_image_add_name(const struct code_image *image, uint64_t address, struct strbuf *out);
