/* A background thread that loads dsos before their names are wanted. */
#pragma once

#include "util/base/parallel.h"
#include "util/base/vector.h"

struct dso;

struct prefetch {
	void (*load)(struct dso *dso);
	struct task task;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	VECTOR(struct dso *) queue;
	size_t taken;
	bool stopping;
};

void prefetch_init(struct prefetch *prefetch, void (*load)(struct dso *dso));

/* Waits for the dso that is being loaded, and drops the rest. */
void prefetch_deinit(struct prefetch *prefetch);
void prefetch_add(struct prefetch *prefetch, struct dso *dso);
