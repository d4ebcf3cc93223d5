#include "util/path/rows.h"

#include "util/sched/selection.h"
#include "util/sched/wait-stacks.h"

struct filter path_row_filter(const struct filter *filter)
{
	struct filter rows = *filter;

	rows.pids = rows.tids = (struct ranges){ 0 };
	return rows;
}

struct error *path_fill_profile(const struct critical_path *path, struct profile *profile)
{
	struct metric *metric =
		profile_add_metric(profile, &(struct metric){ "critical-path", true });
	CLEANUP(wait_stacks_deinit) struct wait_stacks waits = { profile->stacks };

	vector_for_each(part, &path->pieces) {
		const struct piece *piece = part->piece;
		const struct sched_task *task = part->life->task;
		const struct profile_row row = {
			metric,
			task->thread ?: machine_thread(&profile->session->machine, -1, task->tid),
			piece->comm,
			piece->activity == ACTIVITY_RUNNING
				? piece->stack
				: wait_stacks_trim(&waits, piece->stack),
			.activity = piece->activity,
			.period = part->end - part->start,
		};

		if (selects_cpu(profile->filter, piece->cpu))
			TRY(profile_add(
				profile, &row,
				&(struct sample_id){ .time = part->start, .cpu = piece->cpu }));
	}
	return profile_finish(profile);
}
