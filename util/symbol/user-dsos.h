/* Which dso a process's file or JIT code is: one for each build, and one for each JIT. */
#pragma once

#include "util/symbol/contents.h"

struct dso *user_dso_of_file(struct dsos *dsos, const struct mmap_record *mmap);
struct dso *user_dso_of_jit_map(struct dsos *dsos, const struct mmap_record *mmap);
struct dso *user_dso_of_jit_dump(struct dsos *dsos, const struct mmap_record *mmap);
