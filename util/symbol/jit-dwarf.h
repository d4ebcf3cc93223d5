/* DWARF 4 for one function of a jitdump: a unit, the function and its lines. */
#pragma once

#include "util/symbol/jit.h"

struct jit_dwarf {
	struct strbuf info, abbreviations, lines, ranges;
};

/* `address` is where the ELF file has the code. All stay empty if no line is known. */
void jit_dwarf_write(struct jit_dwarf *dwarf, const struct jit_dump *dump,
		     const struct symbol *function, uint64_t address);
void jit_dwarf_deinit(struct jit_dwarf *dwarf);
