/* A jitdump's unwinding tables, in the form that libdw and libunwind read: an ELF file. */
#pragma once

#include "util/base/arena.h"
#include "util/base/cursor.h"

#include <libelf.h>

/* The tables' relative addresses take them to follow the code, at the next multiple of this. */
#define JIT_TABLE_ALIGNMENT UINT64_C(8)

struct jit_frames {
	char *image; /* NULL without a table */
	size_t size;
	struct cursor rules, index; /* the .eh_frame and the .eh_frame_hdr in the image */
	Elf *elf;		    /* NULL until it is needed */
};

/*
 * `record` is the body of the unwinding record that came before a load. In the image, the code is
 * at address 0. It names no machine, since Python leaves that field of a jitdump unset. False if
 * the record is damaged.
 */
bool jit_frames_init(struct jit_frames *frames, struct arena *arena, struct cursor record,
		     uint64_t code_size);
void jit_frames_deinit(struct jit_frames *frames);

Elf *jit_frames_elf(struct jit_frames *frames);
