/* Where the running kernel and its modules lie. */
#pragma once

#include "util/base/notes.h"
#include "util/record/synthesis.h"
#include "util/symbol/module-cache.h"

/* Also keeps their symbols in the build-id cache, unless that is NULL. */
void synthesize_kernel(const struct synthesis *synthesis, const char *cache, struct notes *notes);

struct loaded_modules {
	VECTOR(struct loaded_module) list; /* in order of address */
};

/* `text` is that of /proc/modules. */
void loaded_modules_parse(struct loaded_modules *modules, const char *text);
void loaded_modules_deinit(struct loaded_modules *modules);

/* Adds the running kernel itself, then its modules. Fails if their addresses are hidden. */
MUST_CHECK struct error *loaded_modules_read_with_kernel(struct loaded_modules *modules);
