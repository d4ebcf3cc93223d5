/* A profile as the formats with stacks see it. */
#pragma once

#include "util/callchain/functions.h"
#include "util/profile/profile.h"

struct export_samples {
	const struct profile *profile;
	const struct metric *chosen; /* for formats that have room for only one */
	bool by_count;		     /* a sample weighs 1, whatever its period */
};

/* The chosen metric, as weighed: "samples" when they are counted. */
static inline struct metric export_metric(const struct export_samples *samples)
{
	const uint64_t count = samples->chosen->samples;

	return samples->by_count ? (struct metric){ "samples", .samples = count, .weight = count }
				 : *samples->chosen;
}

/* What the row adds to export_metric(). */
static inline uint64_t export_row_weight(const struct export_samples *samples,
					 const struct profile_row *row)
{
	if (row->metric != samples->chosen)
		return 0;
	return samples->by_count ? row->samples : row->period;
}

/* NULL for time on the CPU that has a stack. */
static inline const char *export_row_activity(const struct profile_row *row)
{
	static const char *const labels[ACTIVITIES] = {
		[ACTIVITY_BLOCKED] = "[blocked]",
		[ACTIVITY_RUNNABLE] = "[runnable]",
		[ACTIVITY_UNSAMPLED] = "[running, unsampled]",
		[ACTIVITY_UNKNOWN] = "[state unknown]",
	};

	return labels[row->activity];
}

/* The row's functions, after its thread's name if `from_comm` is set. */
static inline void export_row_path(const struct export_samples *samples,
				   const struct profile_row *row, bool from_comm,
				   struct functions *functions, struct function_path *path)
{
	function_path_fill(path, functions, from_comm ? row->comm->text : NULL, row->stack,
			   stacks_options(samples->profile->stacks)->inlines,
			   export_row_activity(row));
}

/* For a pass over a track: gives a moment, and starts fetching the stacks of those to come. */
static inline const struct moment *export_moment_in_turn(const struct time_track *track,
							 size_t index)
{
	const struct moment *moments = track->moments.items;
	const size_t last = track->moments.count - 1;
	const struct stack *soon = moments[MIN(index + 4, last)].row->stack;

	prefetch(moments[MIN(index + 16, last)].row);
	prefetch_bytes(moments[MIN(index + 8, last)].row->stack, 3 * 64);
	for (size_t i = 0; i < MIN(soon->depth, 2); i++)
		prefetch(soon->frames[i]);
	return &moments[index];
}

/* The first sample's nanoseconds since 1970; 0 unless the recording ties its clock to the date. */
static inline uint64_t export_start_date(const struct profile *profile)
{
	const struct features *features = &profile->session->recording->features;

	if (!features->clock.wall_time || !profile->first_time)
		return 0;
	return features->clock.wall_time + profile->first_time - features->clock.clock_time;
}
