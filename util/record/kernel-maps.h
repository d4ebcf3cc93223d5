/* Where the running kernel and its modules lie. */
#pragma once

#include "util/base/notes.h"
#include "util/record/synthesis.h"

/* `listing` is a copy of this kernel's kallsyms, from any boot, or NULL. It only saves time. */
void synthesize_kernel(const struct synthesis *synthesis, const char *listing, struct notes *notes);

/* `modules` is the text of /proc/modules. */
void synthesize_modules(const struct synthesis *synthesis, const char *modules);
