/* A stall's diagnosis in words. */
#pragma once

#include "util/sched/stalls.h"

/*
 * Adds lines of at most `columns` columns, each ending in a newline: a headline, then the details,
 * indented. `group` is NULL, or the group whose longest stall this is.
 */
void stall_explain(struct stalls *stalls, const struct stall *stall,
		   const struct stall_group *group, int columns, struct strbuf *out);
