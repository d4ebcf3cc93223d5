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
	item_set_deinit(&profile->by_stack);
	table_deinit(&profile->by_sample.memo);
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

static struct profile_row *find_row(struct profile *profile, const struct profile_row *wanted)
{
	const struct selection *only = profile->options->only;
	void *item;

	if (only && !selection_take(only, profile, wanted))
		return &profile->unselected;
	if (item_set_intern(&profile->by_stack, wanted->stack->index, ITEM_KEY(wanted, index),
			    &profile->arena, &item)) {
		struct profile_row *row = item;

		row->index = (uint32_t)profile->rows.count;
		row->period = row->samples = 0;
		vector_push(&profile->rows, row);
	}
	return item;
}

static inline void add_weight(struct profile_row *row, uint64_t weight, uint64_t samples)
{
	row->period += weight;
	row->samples += samples;
	row->metric->weight += weight;
	row->metric->samples += samples;
}

struct profile_row *profile_add_row(struct profile *profile, const struct profile_row *added)
{
	struct profile_row *row = find_row(profile, added);

	add_weight(row, added->period, 1);
	return row;
}

static struct error *add_moment(struct profile *profile, struct moment moment)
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

static inline const struct sample_facts *
facts_of(struct profile *profile, const struct sample *sample, const struct thread *thread)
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

	wanted.facts = facts_of(
		profile,
		&(struct sample){ .event = profile->session->recording->events.list.items[0],
				  .at = *at },
		added->thread);

	struct profile_row *row = find_row(profile, &wanted);

	TRY(add_moment(profile, (struct moment){ at->time, added->period, row }));
	add_weight(row, added->period, 1);
	return NULL;
}

/* The samples of one callback that count. */
struct sample_batch {
	struct profile *profile;
	struct thread_sample samples[MAX_SAMPLES_AT_ONCE];
	const struct sample_facts *facts[MAX_SAMPLES_AT_ONCE];
};

static void *row_of_sample(void *context, size_t place, const struct stack *stack)
{
	const struct sample_batch *batch = context;
	const struct thread *thread = batch->samples[place].thread;
	struct metric *metric =
		batch->profile->uses[batch->samples[place].sample->event->index].metric;

	return find_row(batch->profile, &(struct profile_row){ metric, thread, thread->comm, stack,
							       batch->facts[place] });
}

static inline bool counts(const struct profile *profile, const struct sample *sample)
{
	return profile->uses[sample->event->index].metric &&
	       filter_allows_moment(profile->filter, &sample->at);
}

struct error *profile_add_samples(void *context, const struct thread_sample *samples, size_t given)
{
	struct profile *profile = context;
	const bool weighs_latency = profile->options->unit == PROFILE_MEMORY;
	const bool keeps_times = profile->options->times;
	struct sample_batch batch;
	uint64_t salts[MAX_SAMPLES_AT_ONCE];
	void *rows[MAX_SAMPLES_AT_ONCE];
	size_t count = 0;

	for (const struct thread_sample *next = samples; next < samples + given; next++) {
		if (!counts(profile, next->sample))
			continue;
		if (UNLIKELY(profile->options->branch_runs))
			profile_add_branch_runs(profile, next->sample, next->thread);

		const struct sample_facts *facts = facts_of(profile, next->sample, next->thread);
		/* A comm is one thread's, and a pointer leaves room for an event's number. */
		const uint64_t owner =
			(uintptr_t)next->thread->comm * LIMIT_EVENTS + next->sample->event->index;

		batch.samples[count] = *next;
		batch.facts[count] = facts;
		salts[count++] = facts ? hash_pair(owner, (uintptr_t)facts) : owner;
	}
	if (!count)
		return NULL;
	batch.profile = profile;
	profile->by_sample = (struct stack_items){ row_of_sample, &batch, profile->rows.count,
						   profile->by_sample.memo };
	stacks_find_items(profile->stacks, &profile->by_sample, batch.samples, salts, count, rows);
	profile->by_sample.context = NULL;
	for (size_t i = 0; i < count; i++) {
		const struct sample *sample = batch.samples[i].sample;
		const uint64_t times = 1 + batch.samples[i].repeats;
		const uint64_t fixed = times * profile->uses[sample->event->index].sample_weight;
		const uint64_t weight =
			weighs_latency ? MAX(sample->weight, 1) : fixed ?: sample->period;

		if (keeps_times)
			TRY(add_moment(profile,
				       (struct moment){ sample->at.time, weight, rows[i] }));
		add_weight(rows[i], weight, times);
	}
	return NULL;
}

static struct error *add_branches(void *context, const struct sample *sample, struct thread *thread)
{
	struct profile *profile = context;
	struct profile_row row = { profile->uses[sample->event->index].metric, thread,
				   thread->comm };

	if (!counts(profile, sample))
		return NULL;
	if (profile->options->branch_runs)
		profile_add_branch_runs(profile, sample, thread);
	if (profile->options->unit == PROFILE_BRANCH_HISTORY) {
		row.facts = facts_of(profile, sample, thread);
		row.period = sample->period;
		profile_add_branch_history(profile, sample, &row);
	} else {
		profile_add_branches(profile, sample, &row);
	}
	return NULL;
}
DEFINE_EACH_SAMPLE(add_branch_samples, add_branches)

static struct error *add_thread_count(void *context, const struct record *record)
{
	struct profile *profile = context;

	thread_counts_add(&profile->thread_counts, record);
	return NULL;
}

static struct error *count_running(void *context, const struct record *record)
{
	struct profile *profile = context;

	parallelism_apply(&profile->parallelism, &profile->session->machine, record);
	return NULL;
}

/* Which samples go to one row, with nothing kept of each but its period. */
static enum sample_likeness likeness_of(const struct profile *profile)
{
	const struct profile_options *options = profile->options;

	if (options->unit != PROFILE_SAMPLES || options->facts || options->times ||
	    profile->filter->cpus.list.count || profile->filter->times.list.count)
		return ALIKE_NEVER;
	return stacks_options(profile->stacks)->max_stack ? ALIKE_BY_CHAIN : ALIKE_BY_ADDRESS;
}

struct tool profile_tool(struct profile *profile)
{
	const bool uses_branches = profile_uses_branches(profile);
	const enum profile_unit unit = profile->options->unit;
	const bool counts_threads = profile->options->thread_counts;
	const bool counts_running = profile->options->facts & FACT_PARALLELISM;

	return (struct tool){
		.context = profile,
		.record = counts_threads ? add_thread_count : NULL,
		.samples = uses_branches ? add_branch_samples : profile_add_samples,
		.exit = counts_running ? count_running : NULL,
		.context_switch = counts_running ? count_running : NULL,
		.sums_periods = !profile->options->times &&
				(unit == PROFILE_SAMPLES || unit == PROFILE_BRANCH_HISTORY),
		.sums_weights = unit == PROFILE_MEMORY || (profile->options->facts & FACT_WEIGHT),
		.likeness = likeness_of(profile),
	};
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

struct error *profile_finish(struct profile *profile)
{
	const struct stack_options *stacks = stacks_options(profile->stacks);
	const struct session *session = profile->session;
	const bool shows_inlines =
		stacks->inlines && stacks->max_stack && recording_has_stacks(session->recording);

	forget_look_ups(profile);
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
	return frames_resolve(
		stacks_frames(profile->stacks),
		MAX(shows_inlines ? FRAME_INLINES : FRAME_NAMES, profile->options->detail),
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
