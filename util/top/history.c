#include "util/top/history.h"

#include "util/base/clock.h"

/* A binary that is kept mapped keeps its file system busy. */
#define LONGEST_WITHOUT_FORGETTING (10 * NS_PER_S)

static struct error *count_sample(void *context, const struct sample *sample,
				  struct thread *thread UNUSED)
{
	struct history *history = context;

	history->fresh_counts.all++;
	history->fresh_counts.in_kernel += sample->mode == MODE_KERNEL;
	history->reached = MAX(history->reached, sample->at.time);
	return NULL;
}
DEFINE_EACH_SAMPLE(count_samples, count_sample)

static struct error *note_time(void *context, const struct record *record)
{
	struct history *history = context;

	history->reached = MAX(history->reached, record->at.time);
	return NULL;
}

static void add_snapshot(struct history *history, const struct snapshot *earlier)
{
	history->latest = snapshot_create(&history->fresh, earlier, history->updates);
	vector_push(&history->snapshots, history->latest);
}

void history_init(struct history *history, struct session *session,
		  const struct stack_options *stacks, const struct filter *filter,
		  const struct profile_options *options)
{
	*history = (struct history){ .last_forgotten = monotonic_now() };
	live_profile_init(&history->fresh, session, stacks_create(session, stacks), filter,
			  options);

	const struct tool tool = profile_tool(&history->fresh);

	session_add_tool(session, &tool);
	session_add_tool(session, &(struct tool){ history, count_samples, .exit = note_time });
	add_snapshot(history, NULL);
}

void history_deinit(struct history *history)
{
	if (!history->latest)
		return;
	vector_for_each(snapshot, &history->snapshots)
		snapshot_destroy(*snapshot);
	vector_deinit(&history->snapshots);
	stacks_destroy(history->fresh.stacks);
	profile_deinit(&history->fresh);
}

static void start_afresh(struct profile *profile)
{
	struct profile old = *profile;

	profile_deinit(profile);
	stacks_clear(old.stacks);
	live_profile_init(profile, old.session, old.stacks, old.filter, old.options);
}

static void free_released(struct history *history)
{
	size_t kept = 0;

	vector_for_each(snapshot, &history->snapshots) {
		if ((*snapshot)->holders)
			history->snapshots.items[kept++] = *snapshot;
		else
			snapshot_destroy(*snapshot);
	}
	history->snapshots.count = kept;
}

static void forget_ended_tasks(struct history *history)
{
	CLEANUP(dsos_in_use_deinit) struct dsos_in_use used = { 0 };

	vector_for_each(snapshot, &history->snapshots)
		snapshot_add_dsos(*snapshot, &used);
	session_forget_ended(history->fresh.session, &history->forgetting, history->reached, &used);
	history->last_forgotten = monotonic_now();
}

struct error *history_update(struct history *history, bool keeps_earlier)
{
	struct session *session = history->fresh.session;
	struct snapshot *earlier = history->latest;

	history->updates++;
	dsos_renew_jit_maps(session->dsos);
	add_snapshot(history, keeps_earlier ? earlier : NULL);
	snapshot_release(earlier);
	history->interval = history->fresh_counts;
	history->fresh_counts = (struct sample_counts){ 0 };
	start_afresh(&history->fresh);
	free_released(history);
	if (forgetting_is_due(&history->forgetting, session) ||
	    monotonic_now() - history->last_forgotten > LONGEST_WITHOUT_FORGETTING)
		forget_ended_tasks(history);
	return profile_finish(&history->latest->profile);
}

struct snapshot *history_hold(struct history *history)
{
	history->latest->holders++;
	return history->latest;
}

void snapshot_release(struct snapshot *snapshot)
{
	snapshot->holders--;
}
