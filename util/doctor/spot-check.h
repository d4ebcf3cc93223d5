/* A quick look at some of a recording's user stacks, for a recorder that has just written it. */
#pragma once

#include "util/doctor/stack-health.h"

struct spot_check {
	uint64_t stacks, cut;
	enum stack_health cause;   /* the commonest */
	bool is_in_generated_code; /* for most of those with that cause */
	uint32_t copy_size;	   /* the largest of any event, kept or unwound */
};

/* `samples` is the number in the file, and `cache` that of build ids or NULL. */
MUST_CHECK struct error *spot_check_run(struct spot_check *check, const char *path,
					uint64_t samples, const char *cache);

bool spot_check_finds_most_cut(const struct spot_check *check);
