/*
 * A first pass over a recording that defers. Most records lie in the same batch as their samples,
 * where the join finds them by itself. This pass keeps the exceptions, so that no sample is ever
 * queued behind a sleeping task.
 */
#pragma once

#include "util/machine/machine.h"
#include "util/session/stream.h"

/* A wait that outlasts its batch, is never ended, or during which the process's maps change. */
struct wait_outcome {
	uint64_t wait_number;
	const uint8_t *record;	       /* NULL if it never comes */
	const struct map *const *maps; /* of the record's chain, or NULL if they did not change */
};

struct look_ahead {
	VECTOR(struct wait_outcome) waits;  /* by number */
	VECTOR(uint64_t) unmatched_records; /* their numbers, in order */
	struct arena arena, map_arena;
};

MUST_CHECK struct error *look_ahead_read(struct look_ahead *result, struct recording *recording,
					 struct dsos *dsos, const struct stream_options *options);
void look_ahead_deinit(struct look_ahead *result);
