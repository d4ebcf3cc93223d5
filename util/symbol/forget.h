/* Keeps the dsos of a live session current and few, however long it runs. */
#pragma once

#include "util/base/table.h"
#include "util/symbol/dso.h"

/* What is still referred to. A zeroed one is empty. */
struct dsos_in_use {
	struct table dsos, pids;
};

void dsos_in_use_deinit(struct dsos_in_use *used);

/* `dso` may be NULL. */
void dsos_in_use_add(struct dsos_in_use *used, const struct dso *dso);
void dsos_in_use_add_process(struct dsos_in_use *used, int32_t pid);

/* Frees the other programs, libraries and JIT files, and numbers what is left anew. */
void dsos_forget_unused(struct dsos *dsos, struct dsos_in_use *used);

/* Reads again, each into a dso of its own, the JIT maps that are in use and have grown. */
void dsos_renew_jit_maps(struct dsos *dsos);

/* The latest reading of a JIT map; any other dso is its own. */
struct dso *dso_latest(struct dso *dso);
