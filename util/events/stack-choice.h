/* What -g stands for. */
#pragma once

#include "util/events/request.h"
#include "util/events/target.h"

/* For requests that are set up for frame pointers: sets `may_unwind`, or says why not. */
void stack_choice_make(struct requests *requests, const struct target *target, struct notes *notes);
