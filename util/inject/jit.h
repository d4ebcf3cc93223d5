/* The step that turns the sampled functions of jitdumps into ELF files, and maps those. */
#pragma once

#include "util/inject/hit-maps.h"

/* The owner sets the session and unwinder of `hits`. */
struct jit_injection {
	struct hit_maps hits;
	struct rewritten_header *header;
	char *cache;
	struct table dumps; /* by the dso's index */
	struct table files; /* by the function's address */
	struct arena arena;
	struct error *failure; /* the first; no file is written after it */
};

struct rewrite_step jit_injection_step(struct jit_injection *injection);
void jit_injection_deinit(struct jit_injection *injection);
