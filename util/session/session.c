#include "util/session/session.h"

#include "util/data/off-cpu.h"
#include "util/session/counter-totals.h"
#include "util/session/join.h"
#include "util/session/losses.h"
#include "util/tracepoint/tracing.h"

/* One run of a tool. */
struct delivery {
	struct session *session;
	const struct tool *tool;
	struct join *join; /* NULL unless the recording defers */
	struct counter_totals counters;
	struct swap_space space, off_cpu_chain;

	/* Samples that are yet to be delivered. The next record is decoded after theirs. */
	struct thread_sample run[MAX_SAMPLES_AT_ONCE];
	struct record records[MAX_SAMPLES_AT_ONCE];
	size_t waiting;

	uint64_t period_sum, weight_sum; /* over all events, as a group's table adds them */
};

typedef struct error *record_callback(void *context, const struct record *record);

static const char *name_kernel_address(void *context, uint64_t address, uint64_t *start)
{
	const struct map *map = machine_find_map(context, NULL, MODE_KERNEL, address);
	const uint64_t dso_address = map ? map_dso_address(map, address) : 0;
	const struct symbol *symbol = map ? dso_symbol_at(map->dso, dso_address) : NULL;

	if (!symbol)
		return NULL;
	*start = address - (dso_address - symbol->start);
	return symbol_name(symbol);
}

struct session *session_create(struct recording *recording, const struct session_options *options,
			       const struct progress *progress)
{
	struct session *session = NEW(struct session);

	session->recording = recording;
	session->options = *options;
	session->notes = recording->notes;
	session->progress = progress;
	session->dsos = dsos_create(&session->options.symbols, recording->features.os_release,
				    options->jobs, session->notes, progress);
	dsos_add_recording(session->dsos, recording);
	machine_init(&session->machine, session->dsos, recording);
	vector_at(&session->stats.events, recording->events.list.count - 1);
	if (recording->tracing)
		tracing_set_symbol_resolver(recording->tracing, name_kernel_address,
					    &session->machine);
	return session;
}

void session_destroy(struct session *session)
{
	if (session->recording->tracing)
		tracing_set_symbol_resolver(session->recording->tracing, NULL, NULL);
	machine_deinit(&session->machine);
	dsos_destroy(session->dsos);
	vector_deinit(&session->stats.events);
	free(session);
}

static struct error *check_sums(struct delivery *delivery, const struct sample *sample)
{
	const struct tool *tool = delivery->tool;
	const bool periods_wrap =
		tool->sums_periods &&
		__builtin_add_overflow(delivery->period_sum, sample->period, &delivery->period_sum);
	/* Where a weight stands for the sample, it counts as at least 1. */
	const bool weights_wrap =
		tool->sums_weights &&
		__builtin_add_overflow(delivery->weight_sum, MAX(sample->weight, 1),
				       &delivery->weight_sum);

	if (LIKELY(!periods_wrap && !weights_wrap))
		return NULL;
	return error_new(
		ERR_UNSUPPORTED,
		"%s: the %s add up to more than the limit of 2^64, at the sample of %s at %" PRIu64
		".%09" PRIu64 "; 'perfscope script' shows them",
		delivery->session->recording->name, periods_wrap ? "periods" : "weights",
		sample->event->name, sample->at.time / NS_PER_S, sample->at.time % NS_PER_S);
}

static struct error *deliver_run(struct delivery *delivery)
{
	const struct tool *tool = delivery->tool;
	const size_t count = delivery->waiting;

	delivery->waiting = 0;
	for (size_t i = 0; i < count; i++)
		TRY(check_sums(delivery, delivery->run[i].sample));
	return count && tool->samples ? tool->samples(tool->context, delivery->run, count) : NULL;
}

static inline void add_to_run(struct delivery *delivery, const struct sample *sample,
			      struct thread *thread)
{
	struct event_stats *stats = &delivery->session->stats.events.items[sample->event->index];

	stats->samples++;
	stats->period += sample->period;
	delivery->run[delivery->waiting++] = (struct thread_sample){ sample, thread };
}

static struct error *deliver_counters(struct delivery *delivery, const struct sample *sample,
				      struct thread *thread)
{
	struct session *session = delivery->session;
	struct sample own = *sample;

	for (size_t i = 0; i < sample->reads.count; i++) {
		own.event = counter_totals_advance(&delivery->counters, &session->recording->events,
						   sample, i, &own.period);
		if (!own.event)
			session->stats.unknown_id_samples++;
		else if (own.period)
			add_to_run(delivery, &own, thread);
		TRY(deliver_run(delivery));
	}
	return NULL;
}

/* For a sample that may change the machine, or that lies partly outside its record. */
static struct error *deliver_alone(struct delivery *delivery, struct sample *sample)
{
	TRY(deliver_run(delivery));

	struct thread *thread = machine_thread_of_sample(&delivery->session->machine, sample);

	if (sample->user_part == USER_PART_AWAITED)
		join_sample(delivery->join, sample, !delivery->tool->keep_user_data_apart);
	if (sample->reads.count)
		return deliver_counters(delivery, sample, thread);
	add_to_run(delivery, sample, thread);
	return deliver_run(delivery);
}

static struct error *deliver_sleep(struct delivery *delivery, const struct record *record)
{
	struct recording *recording = delivery->session->recording;
	struct sample sample = record->sample;

	if (off_cpu_sample_unpack(&sample, &delivery->off_cpu_chain))
		return deliver_alone(delivery, &sample);
	damages_add(&recording->damages, record->offset, record->size,
		    "an off-CPU sample is too short for its fields");
	if (!delivery->session->options.strict)
		return NULL;
	return error_wrap(damages_error(&recording->damages), "%s", recording->name);
}

static inline struct error *deliver_sample(struct delivery *delivery, struct record *record)
{
	struct session *session = delivery->session;
	struct sample *sample = &record->sample;

	if (UNLIKELY(!record->event)) {
		session->stats.unknown_id_samples++;
		return NULL;
	}
	if (UNLIKELY(event_has_sleep_in_raw(record->event)))
		return deliver_sleep(delivery, record);

	struct thread *thread = machine_settled_thread(&session->machine, &sample->at);

	if (UNLIKELY(!thread || sample->user_part == USER_PART_AWAITED || sample->reads.count ||
		     sample->event->swap))
		return deliver_alone(delivery, sample);
	add_to_run(delivery, sample, thread);
	return delivery->waiting == MAX_SAMPLES_AT_ONCE ? deliver_run(delivery) : NULL;
}

static struct error *deliver_user_data(struct delivery *delivery, const struct record *record)
{
	struct user_data_stats *stats = &delivery->session->stats.user_data;
	const struct tool *tool = delivery->tool;
	enum user_data_fate fate = USER_DATA_UNMATCHED;

	if (delivery->join) {
		fate = join_record(delivery->join, record);
	} else {
		stats->records++;
		stats->unmatched_records++;
	}
	return tool->user_data ? tool->user_data(tool->context, record, fate) : NULL;
}

/* The recorder's own records that still matter after the preamble. */
static struct error *take_in_description(struct session *session, const struct record *record)
{
	struct recording *recording = session->recording;
	struct features *features = &recording->features;

	if (record->type == RECORD_HEADER_ATTR && recording->is_pipe &&
	    record->offset >= recording->preamble_end)
		return error_at(ERR_UNSUPPORTED, record->offset,
				"%s: an event is described after the samples have begun",
				recording->name);
	if (record->type == RECORD_HEADER_BUILD_ID) {
		const size_t known = features->binaries.count;

		error_free(
			features_read(features, &recording->events, FEATURE_BUILD_ID,
				      cursor_over(record->bytes, record->size, record->body.swap)));
		for (size_t i = known; i < features->binaries.count; i++)
			dsos_add_build_id(session->dsos, &features->binaries.items[i]);
	}
	return NULL;
}

static void count_losses(struct session_stats *stats, const struct record *record)
{
	if (!record->event)
		return;

	struct event_stats *own = &stats->events.items[record->event->index];

	lost_counts_add(&stats->lost, record);
	lost_counts_add(&own->lost, record);
	own->throttles += record->type == PERF_RECORD_THROTTLE;
}

static record_callback *callback_for(const struct tool *tool, uint32_t type)
{
	switch (type) {
	case PERF_RECORD_COMM:
		return tool->comm;
	case PERF_RECORD_FORK:
		return tool->fork;
	case PERF_RECORD_EXIT:
		return tool->exit;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return tool->mmap;
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		return tool->lost;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return tool->context_switch;
	default:
		return NULL;
	}
}

static struct error *deliver_other(struct delivery *delivery, const struct record *record)
{
	struct session *session = delivery->session;
	record_callback *callback = callback_for(delivery->tool, record->type);

	if (record_is_user_data(record))
		return deliver_user_data(delivery, record);
	TRY(take_in_description(session, record));
	machine_apply(&session->machine, record);

	count_losses(&session->stats, record);
	if (record->type == PERF_RECORD_FORK && delivery->join)
		join_fork(delivery->join, record->task.tid);
	return callback ? callback(delivery->tool->context, record) : NULL;
}

static struct error *deliver_batch(void *context, const struct batch *batch)
{
	struct delivery *delivery = context;
	struct session *session = delivery->session;
	const struct tool *tool = delivery->tool;

	if (delivery->join)
		join_begin_batch(delivery->join, batch);
	session->stats.total_records += batch->count;
	for (size_t i = 0; i < batch->count; i++) {
		struct record *record = &delivery->records[delivery->waiting];

		batch_decode(batch, i, &session->recording->events, &delivery->space, record);
		session->stats.records[record->type]++;

		if (UNLIKELY(record->type != PERF_RECORD_SAMPLE || tool->wants_sample_records)) {
			TRY(deliver_run(delivery));
			if (tool->record)
				TRY(tool->record(tool->context, record));
		}
		if (LIKELY(record->type == PERF_RECORD_SAMPLE))
			TRY(deliver_sample(delivery, record));
		else
			TRY(deliver_other(delivery, record));
		if (UNLIKELY(tool->wants_sample_records))
			TRY(deliver_run(delivery));
	}
	return deliver_run(delivery);
}

static struct stream_options pass_named(const struct session *session, const char *title)
{
	return (struct stream_options){ session->options.jobs, session->options.strict,
					session->progress, title };
}

static bool *ignored_events(const struct events *events, const struct tool *tool)
{
	/* The join counts on seeing every sample that its look-ahead saw. */
	if (!tool->wants || events->has_late_user_data)
		return NULL;

	bool *ignored = xcalloc(events->list.count, sizeof(*ignored));

	vector_for_each(event, &events->list)
		ignored[(*event)->index] = !tool->wants(tool->context, *event) &&
					   !event_samples(*event, PERF_SAMPLE_READ);
	return ignored;
}

static struct error *deliver_all(struct delivery *delivery)
{
	struct session *session = delivery->session;
	struct recording *recording = session->recording;
	const struct stream_options ahead = pass_named(session, "Finding user data");
	AUTO_FREE bool *ignored = ignored_events(&recording->events, delivery->tool);
	struct stream_options pass = pass_named(session, "Processing events");
	struct stream_totals totals;

	pass.ignored = ignored;
	pass.pace = delivery->tool->pace;
	if (recording->events.has_late_user_data)
		TRY(join_create(session, &ahead, &delivery->join));
	TRY(stream_run(recording, &pass, deliver_batch, delivery, &totals));
	damages_merge(&recording->damages, &totals.damages);
	session->stats.records[PERF_RECORD_SAMPLE] += totals.ignored_samples;
	session->stats.total_records += totals.ignored_samples;
	session->stats.late_records = totals.late_records;
	session->stats.aux_bytes = totals.aux_bytes;
	session->has_run = true;
	losses_add_notes(session);
	return NULL;
}

struct error *session_run(struct session *session, const struct tool *tool)
{
	AUTO_FREE struct delivery *delivery = NEW(struct delivery);

	delivery->session = session;
	delivery->tool = tool;

	struct error *error = deliver_all(delivery);

	if (delivery->join)
		join_destroy(delivery->join);
	counter_totals_deinit(&delivery->counters);
	progress_finish(session->progress);
	return error;
}

struct time_span {
	const struct events *events;
	uint64_t first, last;
};

static struct error *measure_batch(void *context, const struct batch *batch)
{
	struct time_span *span = context;
	struct record record = { 0 };

	for (size_t i = 0; i < batch->count; i++) {
		batch_decode(batch, i, span->events, NULL, &record);
		if (record.type == PERF_RECORD_SAMPLE)
			sample_widen_span(&record.sample, &span->first, &span->last);
	}
	return NULL;
}

struct error *session_time_span(struct session *session, uint64_t *first, uint64_t *last)
{
	struct recording *recording = session->recording;
	const struct stream_options pass = pass_named(session, "Finding the time span");
	struct time_span span = { &recording->events, recording->features.first_sample_time,
				  recording->features.last_sample_time };

	if (!span.first || span.first > span.last) {
		span.first = span.last = 0;
		TRY(error_wrap(recording_make_rereadable(recording), "%s", recording->name));
		TRY(stream_run(recording, &pass, measure_batch, &span, NULL));
	}
	*first = span.first;
	*last = span.last;
	return NULL;
}
