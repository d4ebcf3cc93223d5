/* A live profile at one moment. It stays whole while the machine goes on and forgets. */
#pragma once

#include "util/profile/copy.h"
#include "util/profile/selection.h"
#include "util/symbol/forget.h"

struct snapshot {
	struct profile profile;
	struct copied_tasks tasks;
	const struct dso *zoomed_dso; /* kept, although it may have no samples left */
	unsigned holders;
};

/* A profile without rows, that has a metric for each event that samples. */
void live_profile_init(struct profile *profile, struct session *session, struct stacks *stacks,
		       const struct filter *filter, const struct profile_options *options);

/*
 * The rows of `fresh`, after seven in eight of the samples of `earlier`, which may be NULL. The
 * seed decides which those are. It starts with one holder, and needs profile_finish().
 */
struct snapshot *snapshot_create(const struct profile *fresh, const struct snapshot *earlier,
				 uint64_t seed);
void snapshot_destroy(struct snapshot *snapshot);

/* Another snapshot's zoom, in this one's terms. */
struct zoom snapshot_take_zoom(struct snapshot *snapshot, struct zoom zoom);

void snapshot_add_dsos(const struct snapshot *snapshot, struct dsos_in_use *used);
