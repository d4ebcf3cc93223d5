/* Samples the running machine, and brings a profile of it up to date at a steady pace. */
#pragma once

#include "util/report/layout.h"
#include "util/top/history.h"
#include "util/top/sampler.h"

/* How often top_advance() wants to be called, in milliseconds. */
#define TOP_STEP_MS 50

struct top_options {
	struct record_options record;
	struct session_options session;
	struct stack_options stacks;
	struct filter_options filter;
	struct hist_options hist;
	const char *version;
	uint64_t delay; /* between updates */
	bool zero;	/* each update shows only the samples since the one before */
};

/* At the latest update. Losses count from the start. */
struct top_status {
	double rate, kernel_percent; /* of the samples since the update before; a second's */
	uint64_t lost, throttles, fallbacks;
	bool is_over; /* the watched tasks have ended */
};

struct top {
	struct top_options options; /* `zero` may be changed at any time */
	const struct target *target;
	struct recording *recording;
	struct layout layout; /* a report needs one of its own, made from these options */
	struct history history;
	struct top_status status;
	uint64_t next_update; /* monotonic; may be brought forward */

	struct sampler *sampler;
	struct session *session;
	struct filter filter;
	uint64_t last_update;
};

/* Whether the kernel lets this user watch whole CPUs. */
bool top_may_watch_cpus(void);

/*
 * Starts sampling. `top` must not move, and needs top_deinit() after a failure too. The requests
 * are configured for the target, and both outlive it.
 */
MUST_CHECK struct error *top_start(struct top *top, const struct top_options *options,
				   struct requests *requests, struct target *target,
				   struct notes *notes);
void top_deinit(struct top *top);

/* Takes in the samples so far, without waiting. Says whether that has brought a new snapshot. */
MUST_CHECK struct error *top_advance(struct top *top, bool *has_updated);
