/* Keeps the machine of a live session small, however many processes come and go. */
#pragma once

#include "util/machine/machine.h"
#include "util/symbol/forget.h"

/*
 * Builds the machine anew from the threads that run, or ended after `since`, so no pointer to a
 * thread, name or map survives. Adds to `used` what it still refers to.
 */
void machine_forget_ended(struct machine *machine, uint64_t since, struct dsos_in_use *used);

/* The bytes of its threads, names and maps, past and present. */
static inline size_t machine_size(const struct machine *machine)
{
	return machine->arena.total + machine->store.arena.total;
}
