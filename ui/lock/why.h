/* `lock why`, in words and as JSON. */
#pragma once

#include "ui/text/output.h"
#include "util/lock/locks.h"

/* `count` limits the locks. Unless `verbose`, each has only its main stacks. */
void locks_show_text(struct output *output, const struct locks *locks, size_t count, bool verbose);
void locks_show_json(struct output *output, const struct locks *locks, size_t count);
