/* The files in which runtimes name the code that they compile. Damage costs a note. */
#pragma once

#include "util/base/arena.h"
#include "util/symbol/dso.h"
#include "util/symbol/listing.h"
#include "util/symbol/symtab.h"

/* Reads a /tmp/perf-PID.map. The table's names point into the listing. */
MUST_CHECK struct error *jit_map_read(const char *path, struct listing *listing,
				      struct symtab *table, struct notes *notes);

struct jit_loads {
	VECTOR(struct jit_load) list;
};

/* Whether a path is that of a jit-PID.dump. */
bool jit_is_dump_name(const char *path);

/*
 * Reads a jitdump. A dso address is the code's offset in the file, so every load has its own. After
 * an error, the results hold what came before it.
 */
MUST_CHECK struct error *jit_dump_read(const char *path, struct arena *names, struct symtab *table,
				       struct jit_loads *loads);
