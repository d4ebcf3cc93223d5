/* The code that a jitdump file describes, mapped piece by piece as the recording's time passes. */
#pragma once

#include "util/machine/maps.h"

struct jit_code {
	/* Apart from the process's maps, which a runtime's later mprotect() calls would cover. */
	struct maps maps;
	struct dso *dso;
	const struct jit_load *first, *next, *end;
	uint32_t pid;	/* of the loads that are this process's */
	bool is_shared; /* a forked child went on writing to its parent's file */
};

/* Follows a file's loads, of which there is at least one. What is mapped already stays. */
void jit_code_start(struct jit_code *code, struct dso *dso, const struct jit_load *loads,
		    size_t count);

/* The child has the code that its parent has now, and none that the parent loads later. */
void jit_code_inherit(struct jit_code *child, const struct jit_code *parent, int32_t child_pid);

/* Maps what was loaded up to this time. Returns whether there was anything. */
bool jit_code_advance(struct jit_code *code, struct map_store *store, uint64_t time);

/*
 * For a recording whose clock is not the jitdump's: maps everything at once, but for addresses
 * that were used twice, whose name cannot be known. Returns whether there were any.
 */
bool jit_code_map_without_times(struct jit_code *code, struct map_store *store);

static inline bool jit_code_is_due(const struct jit_code *code, uint64_t time)
{
	return code->next != code->end && code->next->time <= time;
}
