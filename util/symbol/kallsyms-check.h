/* kallsyms has no build id. These tell when one cannot be of the recorded kernel. */
#pragma once

#include "util/symbol/contents.h"

/* How far the recorded kernel lay from the listed one. False if the list lacks the anchor. */
bool kallsyms_slide(const struct symtab *list, const struct dso *kernel, uint64_t *slide);

/* By the kernel's map record. Each returns the contradiction in words, or NULL. */
const char *kallsyms_contradicts_map(const struct symtab *list, const struct dso *kernel);

/* By another list, which is known to be of the recorded build. */
const char *kallsyms_contradicts_list(const struct symtab *list, const struct symtab *known,
				      const struct dso *kernel);
