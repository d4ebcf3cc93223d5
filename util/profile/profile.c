#include "util/profile/profile.h"

#include "util/profile/private.h"

static const struct profile_options plain_options;

void profile_init(struct profile *profile, struct session *session, struct stacks *stacks,
		  const struct filter *filter, const struct profile_options *options)
{
	*profile = (struct profile){
		.session = session,
		.stacks = stacks,
		.filter = filter,
		.options = options ? options : &plain_options,
	};
}

void profile_deinit(struct profile *profile)
{
	vector_deinit(&profile->rows);
	item_set_deinit(&profile->by_stack);
	table_deinit(&profile->by_sample);
	table_deinit(&profile->facts);
	payloads_deinit(&profile->payloads);
	table_deinit(&profile->histories);
	vector_deinit(&profile->frames);
	thread_counts_deinit(&profile->thread_counts);
	arena_deinit(&profile->arena);
}

struct profile_row *profile_add_row(struct profile *profile, const struct profile_row *added)
{
	void *item;

	if (item_set_intern(&profile->by_stack, added->stack->index, ITEM_KEY(added, period),
			    &profile->arena, &item)) {
		vector_push(&profile->rows, item);
		return item;
	}

	struct profile_row *row = item;

	row->period += added->period;
	row->samples += added->samples;
	return row;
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

void profile_add(struct profile *profile, const struct profile_row *row, const struct sample_id *at)
{
	struct profile_row added = *row;

	added.facts =
		facts_of(profile, &(struct sample){ .event = row->event, .at = *at }, row->thread);
	profile_add_row(profile, &added);
}

/* A sample on its way to its row. */
struct arrival {
	const struct thread_sample *seen;
	const struct sample_facts *facts;
	uint64_t hash;
	struct profile_row *row;
};

static inline void arrive(struct profile *profile, const struct thread_sample *seen,
			  struct arrival *arrival)
{
	const struct sample_facts *facts = facts_of(profile, seen->sample, seen->thread);
	/* A comm is one thread's, and a pointer leaves room for an event's number. */
	const uint64_t owner =
		(uintptr_t)seen->thread->comm * LIMIT_EVENTS + seen->sample->event->index;
	const uint64_t salt = facts ? hash_pair(owner, (uintptr_t)facts) : owner;

	arrival->seen = seen;
	arrival->facts = facts;
	arrival->hash = stacks_hash(profile->stacks, seen->sample, seen->thread, salt);
	table_prefetch_slot(&profile->by_sample, arrival->hash);
}

static struct profile_row *find_row(struct profile *profile, const struct arrival *arrival)
{
	const struct sample *sample = arrival->seen->sample;
	const struct thread *thread = arrival->seen->thread;
	struct profile_row *row = table_get(&profile->by_sample, arrival->hash);

	if (row)
		return row;
	row = profile_add_row(profile,
			      &(struct profile_row){ sample->event, thread, thread->comm,
						     stacks_build(profile->stacks, sample, thread),
						     arrival->facts });
	stack_memo_add(&profile->by_sample, arrival->hash, row, profile->rows.count);
	return row;
}

/* In passes, each of which starts to fetch what the next will read. */
static struct error *add_samples(void *context, const struct thread_sample *run, size_t count)
{
	struct profile *profile = context;
	const bool weighs_latency = profile->options->unit == PROFILE_MEMORY;
	struct arrival arrivals[MAX_SAMPLES_AT_ONCE], *end = arrivals;
	struct thread_sample novel[MAX_SAMPLES_AT_ONCE];
	size_t novel_count = 0;

	for (const struct thread_sample *seen = run; seen < run + count; seen++) {
		if (filter_allows_moment(profile->filter, &seen->sample->at))
			arrive(profile, seen, end++);
	}
	for (struct arrival *arrival = arrivals; arrival < end; arrival++) {
		arrival->row = table_get(&profile->by_sample, arrival->hash);
		if (arrival->row)
			prefetch(&arrival->row->period);
		else
			novel[novel_count++] = *arrival->seen;
	}
	if (novel_count)
		stacks_prefetch(profile->stacks, novel, novel_count);
	for (const struct arrival *arrival = arrivals; arrival < end; arrival++) {
		const struct sample *sample = arrival->seen->sample;
		struct profile_row *row = arrival->row ?: find_row(profile, arrival);

		row->period += weighs_latency ? MAX(sample->weight, 1) : sample->period;
		row->samples++;
	}
	return NULL;
}

static struct error *add_branches(void *context, const struct sample *sample, struct thread *thread)
{
	struct profile *profile = context;
	struct profile_row row = { sample->event, thread, thread->comm, .samples = 1 };

	if (!filter_allows_moment(profile->filter, &sample->at))
		return NULL;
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

struct error *profile_read(struct profile *profile)
{
	const bool uses_branches = profile_uses_branches(profile);
	const enum profile_unit unit = profile->options->unit;
	const bool counts_threads = profile->options->thread_counts;
	const struct tool tool = {
		.context = profile,
		.record = counts_threads ? add_thread_count : NULL,
		.samples = uses_branches ? add_branch_samples : add_samples,
		.sums_periods = unit == PROFILE_SAMPLES || unit == PROFILE_BRANCH_HISTORY,
		.sums_weights = unit == PROFILE_MEMORY || (profile->options->facts & FACT_WEIGHT),
	};

	TRY(session_run(profile->session, &tool));
	if (counts_threads)
		thread_counts_note_shortfalls(&profile->thread_counts, profile->session->recording);
	return profile_finish(profile);
}

struct error *profile_finish(struct profile *profile)
{
	const struct stack_options *stacks = stacks_options(profile->stacks);
	const struct session *session = profile->session;
	const bool shows_inlines =
		stacks->inlines && stacks->max_stack && recording_has_stacks(session->recording);

	item_set_deinit(&profile->by_stack);
	table_deinit(&profile->by_sample);
	table_deinit(&profile->facts);
	if (profile->broken_blocks)
		notes_add(
			session->notes, NOTE_WARNING,
			"%" PRIu64
			" runs between two branches are left out: they are not straight code, as when an interrupt was not recorded",
			profile->broken_blocks);
	return frames_resolve(stacks_frames(profile->stacks),
			      shows_inlines || profile->options->sources, session->options.jobs,
			      session->progress);
}

struct error *profile_check_not_empty(const struct profile *profile)
{
	const struct session *session = profile->session;
	const bool has_samples = session->stats.records[PERF_RECORD_SAMPLE];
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

bool profile_allows(const struct profile *profile, const struct profile_row *row)
{
	return filter_allows_task(profile->filter, row->thread, row->comm) &&
	       filter_allows_frame(profile->filter, row->stack->leaf);
}
