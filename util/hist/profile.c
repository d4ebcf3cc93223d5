#include "util/hist/profile.h"

#include "util/hist/profile-parts.h"

#define ROW_IDENTITY_SIZE offsetof(struct profile_row, period)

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
	table_deinit(&profile->by_identity);
	table_deinit(&profile->facts);
	payloads_deinit(&profile->payloads);
	table_deinit(&profile->histories);
	vector_deinit(&profile->frames);
	thread_counts_deinit(&profile->thread_counts);
	arena_deinit(&profile->arena);
}

static bool row_matches(const void *item, const void *wanted)
{
	return !memcmp(item, wanted, ROW_IDENTITY_SIZE);
}

static inline const struct profile_row *add_hashed(struct profile *profile,
						   const struct profile_row *added, uint64_t hash)
{
	struct profile_row *row = table_find(&profile->by_identity, hash, row_matches, added);

	if (row) {
		row->period += added->period;
		row->samples += added->samples;
		return row;
	}
	row = arena_copy(&profile->arena, added, sizeof(*added));
	table_add(&profile->by_identity, hash, row);
	vector_push(&profile->rows, row);
	return row;
}

const struct profile_row *profile_add_row(struct profile *profile, const struct profile_row *added)
{
	return add_hashed(profile, added, hash_bytes(added, ROW_IDENTITY_SIZE));
}

static void add_queued_rows(struct profile *profile)
{
	uint64_t hashes[PROFILE_QUEUE_SIZE];
	const size_t count = profile->queued;

	for (size_t i = 0; i < count; i++) {
		hashes[i] = hash_bytes(&profile->queue[i], ROW_IDENTITY_SIZE);
		table_prefetch_slot(&profile->by_identity, hashes[i]);
	}
	for (size_t i = 0; i < count; i++)
		table_prefetch_item(&profile->by_identity, hashes[i], sizeof(struct profile_row));
	for (size_t i = 0; i < count; i++)
		add_hashed(profile, &profile->queue[i], hashes[i]);
	profile->queued = 0;
}

void profile_queue_row(struct profile *profile, const struct profile_row *added)
{
	profile->queue[profile->queued++] = *added;
	if (profile->queued == PROFILE_QUEUE_SIZE)
		add_queued_rows(profile);
}

static const struct sample_facts *facts_of(struct profile *profile, const struct sample *sample,
					   const struct thread *thread)
{
	struct sample_facts facts;

	profile_take_facts(profile, sample, thread, &facts);
	return profile_intern_facts(profile, &facts);
}

/* The sample's row, but for its stack. */
static inline struct profile_row row_of(struct profile *profile, const struct sighting *seen)
{
	const struct sample *sample = seen->sample;
	const struct profile_options *options = profile->options;

	return (struct profile_row){
		.event = sample->event,
		.thread = seen->thread,
		.comm = seen->thread->comm,
		.facts = options->facts ? facts_of(profile, sample, seen->thread) : NULL,
		.period = options->unit == PROFILE_MEMORY ? MAX(sample->weight, 1) : sample->period,
		.samples = 1,
	};
}

static void add_with_stacks(struct profile *profile, const struct sighting *run, size_t count)
{
	const struct stack *stacks[LONGEST_RUN];

	stacks_of_run(profile->stacks, run, count, stacks);
	for (size_t i = 0; i < count; i++) {
		struct profile_row row = row_of(profile, &run[i]);

		row.stack = stacks[i];
		profile_queue_row(profile, &row);
	}
}

static void add_with_branches(struct profile *profile, const struct sighting *seen)
{
	struct profile_row row = { seen->sample->event, seen->thread, seen->thread->comm,
				   .samples = 1 };

	if (profile->options->unit == PROFILE_BRANCH_HISTORY) {
		row = row_of(profile, seen);
		profile_add_branch_history(profile, seen->sample, &row);
	} else {
		profile_add_branches(profile, seen->sample, &row);
	}
}

void profile_add(struct profile *profile, const struct profile_row *row, const struct sample_id *at)
{
	struct profile_row added = *row;

	added.facts = NULL;
	if (profile->options->facts)
		added.facts = facts_of(profile, &(struct sample){ .event = row->event, .at = *at },
				       row->thread);
	profile_queue_row(profile, &added);
}

static struct error *add_samples(void *context, const struct sighting *run, size_t count)
{
	struct profile *profile = context;
	struct sighting allowed[LONGEST_RUN];
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		if (filter_allows_moment(profile->filter, &run[i].sample->at))
			allowed[kept++] = run[i];
	}
	if (kept && profile->options->unit < PROFILE_BRANCHES)
		add_with_stacks(profile, allowed, kept);
	for (size_t i = 0; profile->options->unit >= PROFILE_BRANCHES && i < kept; i++)
		add_with_branches(profile, &allowed[i]);
	return NULL;
}

static struct error *add_thread_count(void *context, const struct record *record)
{
	struct profile *profile = context;

	thread_counts_add(&profile->thread_counts, record);
	return NULL;
}

struct error *profile_read(struct profile *profile)
{
	const bool counts_threads = profile->options->thread_counts;
	const struct tool tool = {
		.context = profile,
		.record = counts_threads ? add_thread_count : NULL,
		.samples = add_samples,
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

	add_queued_rows(profile);
	table_deinit(&profile->by_identity);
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
		notes_add(session->notes, NOTE_WARNING, "--cpu or --time leaves no samples");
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
