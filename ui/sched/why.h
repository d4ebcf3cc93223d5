/* sched why: the first `count` groups of stalls, as text and as JSON. */
#pragma once

#include "ui/text/output.h"
#include "util/sched/stalls.h"

#define WHY_COLUMNS 100

void stalls_show_text(struct output *output, struct stalls *stalls, size_t count);
void stalls_show_json(struct output *output, struct stalls *stalls, size_t count);
