#include "util/profile/profile.h"

#include "util/profile/private.h"
#include "util/profile/selection.h"

void profile_init(struct profile *profile, struct session *session, struct stacks *stacks,
		  const struct filter *filter, const struct profile_options *options)
{
	static const struct profile_options plain_options;
	static const struct filter no_filter;

	*profile = (struct profile){
		.session = session,
		.stacks = stacks,
		.filter = filter ?: &no_filter,
		.options = options ?: &plain_options,
		.uses = xcalloc(session->recording->events.list.count, sizeof(*profile->uses)),
	};
	profile->unselected.metric = ARENA_NEW(&profile->arena, struct metric);
	parallelism_init(&profile->parallelism, session->recording);
}

static void forget_look_ups(struct profile *profile)
{
	table_deinit(&profile->by_hash);
	strbuf_deinit(&profile->digest);
	table_deinit(&profile->facts);
	item_set_deinit(&profile->branch_runs.by_branch);
}

void profile_deinit(struct profile *profile)
{
	vector_for_each(metric, &profile->metrics) {
		vector_for_each(track, &(*metric)->tracks)
			vector_deinit(&track->moments);
		vector_deinit(&(*metric)->tracks);
	}
	vector_deinit(&profile->metrics);
	free(profile->uses);
	vector_deinit(&profile->rows);
	forget_look_ups(profile);
	typed_accesses_deinit(&profile->accesses);
	payloads_deinit(&profile->payloads);
	table_deinit(&profile->histories);
	vector_deinit(&profile->frames);
	vector_deinit(&profile->branch_runs.list);
	parallelism_deinit(&profile->parallelism);
	thread_counts_deinit(&profile->thread_counts);
	arena_deinit(&profile->arena);
}

struct metric *profile_add_metric(struct profile *profile, const struct metric *metric)
{
	struct metric *kept = arena_copy(&profile->arena, metric, sizeof(*metric));

	kept->index = (uint32_t)profile->metrics.count;
	vector_push(&profile->metrics, kept);
	return kept;
}

struct profile_row *profile_find_row(struct profile *profile, const struct profile_row *wanted,
				     uint64_t hash)
{
	const struct selection *only = profile->options->only;
	struct profile_row *row = table_get(&profile->by_hash, hash);

	if (row)
		return row;
	if (only && !selection_take(only, profile, wanted)) {
		/* A thread's first real name takes the place of this one, and may be chosen. */
		if (!wanted->comm->is_placeholder)
			table_add(&profile->by_hash, hash, &profile->unselected);
		return &profile->unselected;
	}
	row = arena_copy(&profile->arena, wanted, sizeof(*wanted));
	row->index = (uint32_t)profile->rows.count;
	row->period = row->samples = 0;
	vector_push(&profile->rows, row);
	table_add(&profile->by_hash, hash, row);
	return row;
}

static struct profile_row *find_row(struct profile *profile, const struct profile_row *wanted)
{
	const struct found_stack found =
		stack_is_lone(wanted->stack) ? (struct found_stack){ .leaf = wanted->stack->leaf }
					     : (struct found_stack){ wanted->stack };

	return profile_find_row(profile, wanted, profile_row_hash(wanted, found));
}

struct profile_row *profile_add_row(struct profile *profile, const struct profile_row *added)
{
	struct profile_row *row = find_row(profile, added);

	profile_add_weight(row, added->period, 1);
	return row;
}

struct error *profile_add_moment(struct profile *profile, struct moment moment)
{
	const struct profile_options *options = profile->options;
	struct metric *metric = moment.row->metric;

	if (moment.row == &profile->unselected)
		return NULL;
	if (moment.weight > INT64_MAX - metric->weight)
		return error_new(ERR_UNSUPPORTED, "%s: the weights of %s add up to more than 2^63",
				 profile->session->recording->name, metric->name);
	/* perf's totals of short sleeps have no time, and go at the end without moving it. */
	if (moment.time >= FIRST_MADE_UP_TIME) {
		moment.time = profile->last_time;
	} else {
		profile->first_time = MIN(profile->first_time ?: moment.time, moment.time);
		profile->last_time =
			MAX(profile->last_time,
			    moment.time + (options->are_durations ? moment.weight : 0));
	}
	if (options->times == TIMES_OF_MOMENTS) {
		struct time_track *track = vector_at(&metric->tracks, moment.row->thread->index);

		vector_push(&track->moments, moment);
	}
	return NULL;
}

const struct sample_facts *profile_facts_of(struct profile *profile, const struct sample *sample,
					    const struct thread *thread)
{
	struct sample_facts facts;

	if (!profile->options->facts)
		return NULL;
	profile_take_facts(profile, sample, thread, &facts);
	return profile_intern_facts(profile, &facts);
}

struct error *profile_add(struct profile *profile, const struct profile_row *added,
			  const struct sample_id *at)
{
	struct profile_row wanted = *added;

	wanted.facts = profile_facts_of(
		profile,
		&(struct sample){ .event = profile->session->recording->events.list.items[0],
				  .at = *at },
		added->thread);

	struct profile_row *row = find_row(profile, &wanted);

	TRY(profile_add_moment(profile, (struct moment){ at->time, added->period, row }));
	profile_add_weight(row, added->period, 1);
	return NULL;
}

struct error *profile_read_through(struct profile *profile, const struct tool *tool)
{
	TRY(session_run(profile->session, tool));
	if (profile->options->thread_counts)
		thread_counts_note_shortfalls(&profile->thread_counts, profile->session->recording);
	return profile_finish(profile);
}

struct error *profile_read(struct profile *profile)
{
	const struct tool tool = profile_tool(profile);

	return profile_read_through(profile, &tool);
}

static int compare_moments(const void *left, const void *right)
{
	const struct moment *a = left, *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->row->index, b->row->index);
}

/* Samples come in order of time, so most tracks need no sorting. */
static void sort_track(struct time_track *track)
{
	for (size_t i = 1; i < track->moments.count; i++) {
		if (compare_moments(&track->moments.items[i - 1], &track->moments.items[i]) > 0) {
			vector_sort(&track->moments, compare_moments);
			return;
		}
	}
}

bool profile_shows_inlines(const struct profile *profile)
{
	const struct stack_options *stacks = stacks_options(profile->stacks);

	return stacks->inlines && stacks->max_stack &&
	       (recording_has_stacks(profile->session->recording) ||
		profile->options->unit == PROFILE_BRANCH_HISTORY);
}

struct error *profile_finish(struct profile *profile)
{
	const struct session *session = profile->session;

	forget_look_ups(profile);
	stacks_trim(profile->stacks);
	vector_for_each(metric, &profile->metrics) {
		vector_for_each(track, &(*metric)->tracks)
			sort_track(track);
	}
	if (profile->broken_blocks)
		notes_add(
			session->notes, NOTE_WARNING,
			"%" PRIu64
			" runs between two branches are left out: they are not straight code, as when an interrupt was not recorded",
			profile->broken_blocks);
	TRY(typed_accesses_resolve(&profile->accesses,
				   features_cache_line_size(&session->recording->features),
				   session->progress));
	return frames_resolve(stacks_frames(profile->stacks),
			      MAX(profile_shows_inlines(profile) ? FRAME_INLINES : FRAME_NAMES,
				  profile->options->detail),
			      session->options.jobs, session->progress);
}

struct error *profile_check_not_empty(const struct profile *profile)
{
	const struct session *session = profile->session;
	const bool has_samples = session_stats_samples(&session->stats);
	const bool is_limited =
		profile->filter->cpus.list.count || profile->filter->times.list.count;
	const char *name = session->recording->name;

	if (profile->rows.count)
		return NULL;
	if (!has_samples)
		notes_add(session->notes, NOTE_WARNING, "%s has no samples", name);
	else if (is_limited)
		filter_note_no_match(profile->filter, NULL, "", session->notes);
	else if (profile->options->unit == PROFILE_BLOCKS)
		return error_new(
			ERR_UNSUPPORTED,
			"%s: its branches have no cycle counts, which --total-cycles needs", name);
	else
		notes_add(session->notes, NOTE_WARNING, "%s has nothing to count", name);
	return NULL;
}
