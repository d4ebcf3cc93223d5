/* What an ELF file tells a disassembler beyond the bytes. */
#pragma once

#include "util/base/vector.h"
#include "util/symbol/elf-file.h"

/* A pointer that the loader fills in. */
struct got_slot {
	uint64_t address;
	const char *name; /* as the linker knows it; NULL if it points into this file, at `value` */
	uint64_t value;
};

/* Arm's files say where each instruction set starts, and where data lies among the code. */
enum region_kind {
	REGION_CODE,
	REGION_THUMB,
	REGION_DATA,
};

struct code_region {
	uint64_t start;
	enum region_kind kind;
};

/* Addresses are the file's. A zeroed one knows nothing. */
struct elf_code {
	uint64_t got;			    /* what i386 code keeps in a register */
	VECTOR(struct got_slot) slots;	    /* by address */
	VECTOR(struct code_region) regions; /* by start */
	bool has_all_regions;		    /* and not only those of exported functions */
};

/* `debug` may be closed. What is damaged is left out: the symbols' reader has warned of it. */
void elf_code_read(struct elf_code *code, const struct elf_file *binary,
		   const struct elf_file *debug);
void elf_code_deinit(struct elf_code *code);

const struct got_slot *elf_code_slot(const struct elf_code *code, uint64_t address);
