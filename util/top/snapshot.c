#include "util/top/snapshot.h"

#include "util/profile/event-metrics.h"

#define KEPT_EIGHTHS 7

void live_profile_init(struct profile *profile, struct session *session, struct stacks *stacks,
		       const struct filter *filter, const struct profile_options *options)
{
	profile_init(profile, session, stacks, filter, options);
	profile_count_each_event(profile);
	/* The event that only tracks comes last. */
	while (profile->metrics.count > 1 &&
	       event_is_dummy((*vector_last(&profile->metrics))->event))
		profile->uses[--profile->metrics.count].metric = NULL;
}

/*
 * A part of a sample stays or goes by lot. Rounding down would rob work that is spread over many
 * rows, and rounding up would keep every row for ever.
 */
static uint64_t surviving_samples(const struct profile_row *row, uint64_t seed)
{
	return (row->samples * KEPT_EIGHTHS + hash_pair(seed, row->index) % 8) / 8;
}

static void add_rows(struct snapshot *snapshot, const struct profile *from, const uint64_t *seed)
{
	CLEANUP(profile_copy_deinit)
	struct profile_copy copy = { &snapshot->profile, &snapshot->tasks };

	vector_for_each(row, &from->rows) {
		const uint64_t samples = seed ? surviving_samples(*row, *seed) : (*row)->samples;

		if (samples)
			profile_copy_row(&copy, *row, samples);
	}
}

struct snapshot *snapshot_create(const struct profile *fresh, const struct snapshot *earlier,
				 uint64_t seed)
{
	struct snapshot *snapshot = NEW(struct snapshot);

	snapshot->holders = 1;
	live_profile_init(&snapshot->profile, fresh->session,
			  stacks_create(fresh->session, stacks_options(fresh->stacks)),
			  fresh->filter, fresh->options);
	if (earlier)
		add_rows(snapshot, &earlier->profile, &seed);
	add_rows(snapshot, fresh, NULL);
	return snapshot;
}

void snapshot_destroy(struct snapshot *snapshot)
{
	stacks_destroy(snapshot->profile.stacks);
	profile_deinit(&snapshot->profile);
	copied_tasks_deinit(&snapshot->tasks);
	free(snapshot);
}

struct zoom snapshot_take_zoom(struct snapshot *snapshot, struct zoom zoom)
{
	if (zoom.thread)
		zoom.thread = copied_thread(&snapshot->tasks, zoom.thread);
	if (zoom.dso)
		snapshot->zoomed_dso = zoom.dso = dso_latest((struct dso *)zoom.dso);
	return zoom;
}

void snapshot_add_dsos(const struct snapshot *snapshot, struct dsos_in_use *used)
{
	dsos_in_use_add(used, snapshot->zoomed_dso);
	vector_for_each(frame, &stacks_frames(snapshot->profile.stacks)->list)
		dsos_in_use_add(used, (*frame)->dso);
}
