/*
 * One frame for all sampled addresses that lie in the same stretch of a function. For a tool that
 * shows no addresses, that makes far fewer frames and rows.
 */
#pragma once

#include "util/callchain/resolver.h"
#include "util/callchain/stacks.h"

/* One thread's. A zeroed one is empty. */
struct fold_cache {
	struct folded_stretch *slots;
};

void fold_cache_deinit(struct fold_cache *cache);

/*
 * A sample keeps its own address in generated code, outside any function, and until its binary's
 * symbols have been read. So the rows depend on timing, but their sums by function do not.
 */
void fold_samples(struct fold_cache *cache, struct resolver *resolver,
		  const struct thread_sample *samples, size_t count, struct found_stack *found);
