/* The samples of a live session as a series of snapshots, in bounded memory. */
#pragma once

#include "util/session/forget.h"
#include "util/top/snapshot.h"

struct sample_counts {
	uint64_t all, in_kernel;
};

struct history {
	struct snapshot *latest;       /* never NULL */
	struct sample_counts interval; /* of the samples that are new in it */
	uint64_t updates;

	struct profile fresh; /* the samples since */
	struct sample_counts fresh_counts;
	uint64_t reached;		     /* the time of the latest record */
	VECTOR(struct snapshot *) snapshots; /* the latest, and those that are held */
	struct forgetting forgetting;
	uint64_t last_forgotten; /* monotonic */
};

/* Adds its tools to the session, so it must not move. All but `stacks` outlive it. */
void history_init(struct history *history, struct session *session,
		  const struct stack_options *stacks, const struct filter *filter,
		  const struct profile_options *options);

/* A zeroed one may be given too. It frees the snapshots that are still held. */
void history_deinit(struct history *history);

/* Between the session's steps: makes a new `latest`, and frees what is no longer needed. */
MUST_CHECK struct error *history_update(struct history *history, bool keeps_earlier);

/* Keeps the latest snapshot past later updates, until it is released. */
struct snapshot *history_hold(struct history *history);
void snapshot_release(struct snapshot *snapshot);
