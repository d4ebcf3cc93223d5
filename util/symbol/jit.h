/* The files in which runtimes name the code that they compile. Damage costs a note. */
#pragma once

#include "util/base/arena.h"
#include "util/symbol/dso.h"
#include "util/symbol/jit-frames.h"
#include "util/symbol/jit-lines.h"
#include "util/symbol/listing.h"
#include "util/symbol/symtab.h"

/* Reads a /tmp/perf-PID.map. The table's names point into the listing. */
MUST_CHECK struct error *jit_map_read(const char *path, struct listing *listing,
				      struct symtab *table, struct notes *notes);

/* Code that came with lines or an unwinding table. */
struct jit_piece {
	uint64_t dso_address, size;
	struct jit_line_span lines;
	struct jit_frames frames;
};

/* What a jitdump holds besides names. A zeroed one is empty. */
struct jit_dump {
	VECTOR(struct jit_load) loads;	 /* by time */
	VECTOR(struct jit_piece) pieces; /* by address */
	struct jit_lines lines;
};

void jit_dump_deinit(struct jit_dump *dump);

/* NULL if the code at a dso address has neither lines nor an unwinding table. */
struct jit_piece *jit_dump_piece_at(const struct jit_dump *dump, uint64_t address);

/* NULL if the line at a dso address is unknown. */
const struct source_frame *jit_dump_line_at(const struct jit_dump *dump, uint64_t address);

/* NULL if the code at a dso address has no unwinding table. */
Elf *jit_dump_frames_at(const struct jit_dump *dump, uint64_t address, uint64_t *elf_address);

/* Whether a path is that of a jit-PID.dump. */
bool jit_is_dump_name(const char *path);

/*
 * Reads a jitdump. A dso address is the code's offset in the file, so every load has its own. After
 * an error, the results hold what came before it.
 */
MUST_CHECK struct error *jit_dump_read(const char *path, struct arena *names, struct symtab *table,
				       struct jit_dump *dump);
