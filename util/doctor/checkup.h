/* The figures that tell how far a recording can be trusted. */
#pragma once

#include "util/doctor/stack-health.h"
#include "util/doctor/unnamed.h"
#include "util/profile/profile.h"
#include "util/symbol/origin.h"

/* A count of samples, to which a stack adds once however many of its frames ask. */
struct stack_count {
	uint64_t samples;
	uint64_t last_turn;
};

/* One binary's part in the figures. */
struct binary_health {
	struct dso *dso;    /* NULL for addresses that lie in no mapping */
	bool is_seen;	    /* some frame lies in it; the rest is zero otherwise */
	enum origin origin; /* of generated code: its process's runtime */
	struct stack_count passing;
	uint64_t unnamed_frames;
	struct stack_count unnamed; /* samples that miss a name because of it */
	uint64_t cut_stacks[HEALTH_COUNT];
	uint64_t without_frames;
	uint64_t interpreted; /* samples that show this interpreter, but not what it ran */
};

/* How the thread with the most user time spent its life, if a clock sampled user space alone. */
struct user_time {
	const struct thread *thread; /* NULL if that is unknown */
	uint64_t sampled, span;
};

struct checkup {
	struct session *session;
	const struct stack_options *options;
	bool ignores_max_stack; /* a cut that --max-stack asked for is no fault */
	uint64_t turn;		/* of the stack being counted */

	uint64_t samples, affected_samples;
	uint64_t first_time, last_time; /* of samples */
	bool is_statistical; /* some event samples, rather than records every occurrence */
	bool lacks_kernel, lacks_user_space; /* every such event excludes it */
	struct user_time user_time;

	uint64_t lost;
	uint64_t throttles, throttled_time;

	uint64_t stacks[HEALTH_COUNT];
	bool has_unwound_stacks, has_lbr_stacks;
	uint64_t cut_by_max_stack;
	unsigned recorded_depth;  /* the kernel's limit, if stacks reached it and it is known */
	uint64_t signal_stacks;	  /* that end where a signal left the thread's own stack */
	uint64_t skipped_callers; /* by a frame-pointer chain, since the callee has no frame */
	uint64_t without_frames;  /* those of them where it was built without a frame pointer */
	uint64_t copy_size;	  /* of the stack, as recorded */
	uint64_t copy_needed;
	bool copy_needed_is_known;     /* else it is only a lower bound */
	uint64_t copies_stopped_early; /* by the kernel, short of copy_size */

	uint64_t frames, unnamed_frames;
	struct stack_count unnamed[UNNAMED_REASON_COUNT];
	uint64_t interpreted[ORIGIN_COUNT];
	VECTOR(struct binary_health) binaries; /* once finished, most unnamed frames first */
};

MUST_CHECK struct error *checkup_run(struct checkup *checkup, struct session *session,
				     const struct stack_options *options);

/* The figures of a finished profile's losses, stacks and names alone. */
void checkup_of_profile(struct checkup *checkup, const struct profile *profile);

void checkup_deinit(struct checkup *checkup);

/* For `--call-graph dwarf,SIZE`; 0 if no copy ran out. */
uint64_t checkup_suggested_copy_size(const struct checkup *checkup);

#define COPY_GRAIN 4096
