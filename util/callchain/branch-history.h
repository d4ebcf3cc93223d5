/* A sample's last branches as the inner part of its call chain, with loops folded away. */
#pragma once

#include "util/callchain/resolver.h"

/* No CPU keeps more; a longer stack is taken for corrupt. */
#define MOST_BRANCHES 127

struct folded_branch {
	uint64_t from, to, flags;
	uint32_t loops_removed;
	uint64_t loop_cycles;
};

/*
 * Leaves one copy of each run of branches that repeats at once, inner loops first. The branch after
 * the copy, or its last one if none follows, counts the removed iterations. Returns the new count.
 */
size_t branches_remove_loops(struct folded_branch *branches, size_t count);

void branch_history_fill(const struct chain_builder *chain, size_t most_branches);
