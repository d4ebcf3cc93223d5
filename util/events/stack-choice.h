/* What -g stands for. */
#pragma once

#include "util/events/request.h"
#include "util/events/target.h"

/*
 * For requests that are set up for frame pointers: adds short copies if they sample waits. For
 * others it sets `may_unwind`, or says why not.
 */
void stack_choice_make(struct requests *requests, const struct target *target, struct notes *notes);

/* Lowers `ring_factor`, with shorter copies or in the end none. The events must be opened anew. */
void stack_choice_shorten(struct requests *requests, uint64_t kept_registers, struct notes *notes);
