/* Adds stacks to a checkup's figures. For util/doctor alone. */
#pragma once

#include "util/doctor/checkup.h"

/* `runtime` is that of the stack's process, or ORIGIN_OTHER. */
struct stack_verdict checkup_add_stack(struct checkup *checkup, const struct stack *stack,
				       const struct event *event, enum origin runtime,
				       uint64_t samples);

/* After the last stack. */
void checkup_finish(struct checkup *checkup);
