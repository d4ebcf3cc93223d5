/* One symbol for each function that was inlined, however many units declare it. */
#pragma once

#include "util/symbol/declaration.h"

struct inlined_symbols {
	struct dso *dso;
	struct debug_info *info;
	struct table table;
	struct arena arena;
	size_t paths_read;
};

void inlined_symbols_deinit(struct inlined_symbols *symbols);

/* The declaration outlives the symbols. */
const struct symbol *inlined_symbols_of(struct inlined_symbols *symbols,
					struct declaration *declaration);
