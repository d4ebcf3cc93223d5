/*
 * A ring of slots that are filled and worked on ahead of their consumer, who gets them in order.
 * With one job, the consumer's own thread does every stage.
 */
#pragma once

#include "util/base/compiler.h"

/* In the order in which a slot meets them. All but the first may be NULL, and then all are. */
struct pipeline_stages {
	/* One slot at a time, in order. Returns false after filling the last. */
	bool (*fill)(void *context, size_t slot);

	/* Several slots at once. */
	void (*survey)(void *context, size_t slot);

	/*
	 * One slot at a time, in order. A slot that it refuses skips the last stage, and no later
	 * one is admitted until the consumer is done with it. So while the consumer has a refused
	 * slot, neither this stage nor the next is running.
	 */
	bool (*admit)(void *context, size_t slot);

	/* Several slots at once. `worker` numbers the calling thread, below the number of jobs. */
	void (*digest)(void *context, size_t slot, unsigned worker);
};

struct pipeline;

struct pipeline *pipeline_start(unsigned jobs, size_t slots, const struct pipeline_stages *stages,
				void *context);

/* Gives back the previous slot and waits for the next. False when none is left. */
bool pipeline_next(struct pipeline *pipeline, size_t *slot);

/* Waits for the stages that are running, and frees the pipeline. */
void pipeline_stop(struct pipeline *pipeline);
DEFINE_CLEANUP(struct pipeline, pipeline_stop)
