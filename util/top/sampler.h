/* Empties the kernel's rings on a thread of its own, so that a slow screen loses no samples. */
#pragma once

#include "util/data/recording.h"
#include "util/record/feed.h"

struct sampler;

struct sampler_state {
	uint64_t taken_until; /* monotonic: the samples from before it can be read */
	uint64_t fallbacks;   /* samples that kept their frame pointers, for want of time */
	bool is_over; /* the watched tasks have ended, and all their records are handed over */
};

/*
 * Opens the events, and a live recording of them. The setup's consumer is ignored. The sampler is
 * to be closed even after a failure.
 */
MUST_CHECK struct error *sampler_open(const struct feed_setup *setup, struct notes *notes,
				      struct sampler **sampler, struct recording **recording);
MUST_CHECK struct error *sampler_start(struct sampler *sampler);
void sampler_close(struct sampler *sampler);

/* Feeds the recording the rounds that have ended since the last call. */
MUST_CHECK struct error *sampler_hand_over(struct sampler *sampler, struct recording *recording,
					   struct sampler_state *state);

/* The kernel's own count, as of now. A ring tells of a loss only when it is next written to. */
uint64_t sampler_losses(const struct sampler *sampler);
