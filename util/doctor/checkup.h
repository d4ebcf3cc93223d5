/* The figures that tell how far a recording can be trusted. */
#pragma once

#include "util/doctor/stack-health.h"

/* One binary's part in them. */
struct binary_health {
	struct dso *dso; /* NULL for addresses that lie in no mapping */
	uint64_t unnamed_frames;
	uint64_t unnamed_samples; /* that miss a name because of it */
	uint64_t cut_stacks[HEALTH_COUNT];
	size_t last_counted; /* the stack, from 1, that unnamed_samples has already taken in */
};

struct checkup {
	const struct session *session;
	uint64_t samples, affected_samples;
	uint64_t first_time, last_time; /* of samples */
	bool is_statistical; /* some event samples, rather than records every occurrence */

	uint64_t lost;
	uint64_t throttles, throttled_time;

	uint64_t stacks[HEALTH_COUNT];
	bool has_unwound_stacks, has_lbr_stacks;
	uint64_t copy_size; /* of the stack, as recorded */
	uint64_t copy_needed;
	bool copy_needed_is_known;     /* else it is only a lower bound */
	uint64_t copies_stopped_early; /* by the kernel, short of copy_size */

	uint64_t frames, unnamed_frames;
	VECTOR(struct binary_health) binaries; /* most unnamed frames first */
};

MUST_CHECK struct error *checkup_run(struct checkup *checkup, struct session *session,
				     const struct stack_options *options);
void checkup_deinit(struct checkup *checkup);
