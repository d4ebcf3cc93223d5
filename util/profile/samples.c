/* The profile's tool: from samples to rows. Workers find the stacks, and the owner the rows. */
#include "util/profile/private.h"
#include "util/profile/selection.h"

#define MERGED_AT_ONCE 64

/* What is kept of a sample between the two. */
struct digested_sample {
	uint64_t row_hash;
	struct found_stack found;
	const struct thread *thread;
	const struct sample_facts *facts;
	uint64_t time, last_time, weight;
	uint32_t event, samples;
};

static inline bool counts(const struct profile *profile, const struct sample *sample)
{
	return profile->uses[sample->event->index].metric &&
	       filter_allows_moment(profile->filter, &sample->at);
}

static inline struct profile_row row_of(const struct profile *profile,
					const struct digested_sample *sample)
{
	return (struct profile_row){ profile->uses[sample->event].metric, sample->thread,
				     sample->thread->comm, .facts = sample->facts };
}

static inline uint64_t weight_of(const struct profile *profile, const struct thread_sample *seen)
{
	const uint64_t fixed = profile->uses[seen->sample->event->index].sample_weight;

	if (profile->options->unit == PROFILE_MEMORY)
		return MAX(seen->sample->weight, 1);
	return fixed ? fixed * (1 + seen->repeats) : seen->sample->period;
}

static void digest_samples(struct profile *profile, unsigned finder,
			   const struct thread_sample *samples, size_t given, struct strbuf *digest)
{
	struct thread_sample counted[MAX_SAMPLES_AT_ONCE];
	struct found_stack found[MAX_SAMPLES_AT_ONCE];
	size_t count = 0;

	for (size_t i = 0; i < given; i++) {
		if (counts(profile, samples[i].sample))
			counted[count++] = samples[i];
	}
	if (!count)
		return;
	stacks_find(profile->stacks, finder, counted, count, found);

	struct digested_sample *out = (void *)strbuf_extend(digest, count * sizeof(*out));

	for (size_t i = 0; i < count; i++, out++) {
		const struct sample *sample = counted[i].sample;
		const struct thread *thread = counted[i].thread;

		if (UNLIKELY(profile->options->branch_runs))
			profile_add_branch_runs(profile, sample, thread);
		*out = (struct digested_sample){
			.found = found[i],
			.thread = thread,
			.facts = profile_facts_of(profile, sample, thread),
			.time = sample->at.time,
			.last_time = counted[i].last_time,
			.weight = weight_of(profile, &counted[i]),
			.event = sample->event->index,
			.samples = 1 + counted[i].repeats,
		};

		const struct profile_row row = row_of(profile, out);

		out->row_hash = profile_row_hash(&row, found[i]);
	}
}

/* In passes, each of which starts to fetch from memory what the next will read. */
static void find_known_rows(const struct profile *profile, const struct digested_sample *samples,
			    size_t count, struct profile_row **rows)
{
	for (size_t i = 0; i < count; i++)
		table_prefetch_slot(&profile->by_hash, samples[i].row_hash);
	for (size_t i = 0; i < count; i++) {
		const struct found_stack found = samples[i].found;

		rows[i] = table_get(&profile->by_hash, samples[i].row_hash);
		if (rows[i])
			prefetch(&rows[i]->period);
		else if (found.stack)
			prefetch_bytes(found.stack, 2 * CACHE_LINE_SIZE);
		else
			prefetch(found.leaf);
	}
	for (size_t i = 0; i < count; i++)
		stack_prefetch_frames(rows[i] ? NULL : samples[i].found.stack);
}

static struct error *add_times(struct profile *profile, const struct digested_sample *sample,
			       struct profile_row *row)
{
	if (row != &profile->unselected)
		profile->last_time = MAX(profile->last_time, sample->last_time);
	return profile_add_moment(profile, (struct moment){ sample->time, sample->weight, row });
}

static struct error *merge_some(struct profile *profile, const struct digested_sample *samples,
				size_t count)
{
	struct profile_row *rows[MERGED_AT_ONCE];

	find_known_rows(profile, samples, count, rows);
	for (size_t i = 0; i < count; i++) {
		const struct digested_sample *sample = &samples[i];

		if (!rows[i]) {
			struct profile_row wanted = row_of(profile, sample);

			wanted.stack = stacks_list(profile->stacks, sample->found);
			rows[i] = profile_find_row(profile, &wanted, sample->row_hash);
		}
		if (profile->options->times)
			TRY(add_times(profile, sample, rows[i]));
		profile_add_weight(rows[i], sample->weight, sample->samples);
	}
	return NULL;
}

static struct error *merge_digest(void *profile, const struct strbuf *digest)
{
	const struct digested_sample *samples = (const void *)digest->bytes;
	const size_t count = digest->length / sizeof(*samples);

	for (size_t done = 0; done < count; done += MERGED_AT_ONCE)
		TRY(merge_some(profile, samples + done, MIN(count - done, MERGED_AT_ONCE)));
	return NULL;
}

struct error *profile_add_samples(void *context, const struct thread_sample *samples, size_t count)
{
	struct profile *profile = context;

	profile->digest.length = 0;
	digest_samples(profile, STACKS_OWNER, samples, count, &profile->digest);
	return merge_digest(profile, &profile->digest);
}

static void digest_on_worker(void *profile, unsigned worker, const struct thread_sample *samples,
			     size_t count, struct strbuf *digest)
{
	digest_samples(profile, STACKS_WORKER(worker), samples, count, digest);
}

static bool suits_workers(void *context, const struct thread *thread)
{
	const struct profile *profile = context;

	return stacks_suit_workers_in(profile->stacks, thread);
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
		row.facts = profile_facts_of(profile, sample, thread);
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
	if (profile->options->times == TIMES_OF_MOMENTS || profile->options->are_durations ||
	    profile->filter->cpus.list.count || profile->filter->times.list.count)
		return ALIKE_NEVER;
	return stacks_options(profile->stacks)->max_stack ? ALIKE_BY_CHAIN : ALIKE_BY_ADDRESS;
}

/* Facts and branches are interned by the owner alone, and so are names looked up. */
static struct digesting digesting_of(const struct profile *profile)
{
	const struct profile_options *options = profile->options;
	const bool has_branches =
		recording_samples(profile->session->recording, PERF_SAMPLE_BRANCH_STACK);

	if (options->unit != PROFILE_SAMPLES || options->facts ||
	    (options->branch_runs && has_branches) ||
	    (options->only && selection_reads_names(options->only, profile)) ||
	    !stacks_suit_workers(profile->stacks))
		return (struct digesting){ 0 };
	return (struct digesting){ suits_workers, digest_on_worker, merge_digest,
				   likeness_of(profile) };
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
		.digesting = digesting_of(profile),
	};
}
