/* Where a kernel and its modules have the symbols of a name. */
#pragma once

#include "util/symbol/kallsyms.h"

/* A line for each, the kernel's first; or one that says that there is none. */
void kernel_symbols_print(struct strbuf *out, const struct kallsyms *kallsyms, const char *name);
