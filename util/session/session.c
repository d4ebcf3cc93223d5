#include "util/session/session.h"

#include "util/data/off-cpu.h"
#include "util/session/counter-totals.h"
#include "util/session/digestion.h"
#include "util/session/join.h"
#include "util/session/losses.h"
#include "util/spe/trace.h"
#include "util/tracepoint/tracing.h"

/* The way from ordered records to the tools. */
struct delivery {
	struct session *session;
	VECTOR(struct tool) tools;
	struct tool needs;	 /* the flags and pace of all tools together */
	bool *ignored;		 /* by event index: no tool wants its samples */
	struct stream *stream;	 /* NULL before the first step and after the last */
	struct join *join;	 /* NULL unless the recording defers */
	struct spe_trace *trace; /* NULL unless one is decoded */
	struct digestion digestion;
	struct counter_totals counters;
	struct swap_space space, off_cpu_chain;

	/* Samples that are yet to be delivered. The next record is decoded after theirs. */
	struct thread_sample pending[MAX_SAMPLES_AT_ONCE];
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
	session->delivery = NEW(struct delivery);
	session->delivery->session = session;
	session->delivery->trace = spe_trace_create(
		recording, &(struct spe_trace_options){ options->itrace, options->jobs,
							options->strict, progress });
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
	struct delivery *delivery = session->delivery;

	stream_close_cleanup(&delivery->stream);
	if (delivery->join)
		join_destroy(delivery->join);
	spe_trace_destroy_cleanup(&delivery->trace);
	counter_totals_deinit(&delivery->counters);
	vector_deinit(&delivery->tools);
	free(delivery->ignored);
	free(delivery);
	if (session->recording->tracing)
		tracing_set_symbol_resolver(session->recording->tracing, NULL, NULL);
	machine_deinit(&session->machine);
	dsos_destroy(session->dsos);
	vector_deinit(&session->stats.events);
	free(session);
}

static struct error *check_sums(struct delivery *delivery, const struct sample *sample)
{
	const struct tool *needs = &delivery->needs;
	const bool periods_wrap =
		needs->sums_periods &&
		__builtin_add_overflow(delivery->period_sum, sample->period, &delivery->period_sum);
	/* Where a weight stands for the sample, it counts as at least 1. */
	const bool weights_wrap =
		needs->sums_weights &&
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

static struct error *deliver_pending(struct delivery *delivery)
{
	const size_t count = delivery->waiting;

	delivery->waiting = 0;
	for (size_t i = 0; i < count; i++)
		TRY(check_sums(delivery, delivery->pending[i].sample));
	vector_for_each(tool, &delivery->tools) {
		if (tool->tidy)
			tool->tidy(tool->context);
		if (count && tool->samples)
			TRY(tool->samples(tool->context, delivery->pending, count));
	}
	return NULL;
}

static inline void add_pending(struct delivery *delivery, const struct sample *sample,
			       struct thread *thread)
{
	struct event_stats *stats = &delivery->session->stats.events.items[sample->event->index];

	stats->samples++;
	stats->period += sample->period;
	delivery->pending[delivery->waiting++] = (struct thread_sample){ sample, thread };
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
			add_pending(delivery, &own, thread);
		TRY(deliver_pending(delivery));
	}
	return NULL;
}

/* For a sample that may change the machine, or that lies partly outside its record. */
static struct error *deliver_alone(struct delivery *delivery, struct sample *sample)
{
	TRY(deliver_pending(delivery));

	struct thread *thread = machine_thread_of_sample(&delivery->session->machine, sample);

	if (sample->user_part == USER_PART_AWAITED)
		join_sample(delivery->join, sample, !delivery->needs.keep_user_data_apart);
	if (sample->reads.count)
		return deliver_counters(delivery, sample, thread);
	add_pending(delivery, sample, thread);
	return deliver_pending(delivery);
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
	add_pending(delivery, sample, thread);
	return delivery->waiting == MAX_SAMPLES_AT_ONCE ? deliver_pending(delivery) : NULL;
}

_Static_assert(SPE_SAMPLES_KEPT >= MAX_SAMPLES_AT_ONCE, "pending samples must last");

/* The trace's samples from before a record, or with NULL all that are left. */
static struct error *deliver_decoded(struct delivery *delivery, const struct record *record)
{
	struct session *session = delivery->session;
	struct spe_samples samples;

	for (;;) {
		TRY(spe_trace_next(delivery->trace, record, &session->machine, &samples));
		if (!samples.count)
			return deliver_pending(delivery);

		struct thread *thread =
			machine_settled_thread(&session->machine, &samples.first->at);

		if (!thread || delivery->waiting + samples.count > MAX_SAMPLES_AT_ONCE)
			TRY(deliver_pending(delivery));
		thread = thread ?: machine_thread_of_sample(&session->machine, samples.first);
		for (size_t i = 0; i < samples.count; i++)
			add_pending(delivery, &samples.first[i], thread);
		session->stats.decoded_samples += samples.count;
	}
}

static struct error *deliver_user_data(struct delivery *delivery, const struct record *record)
{
	struct user_data_stats *stats = &delivery->session->stats.user_data;
	enum user_data_fate fate = USER_DATA_UNMATCHED;

	if (delivery->join) {
		fate = join_record(delivery->join, record);
	} else {
		stats->records++;
		stats->unmatched_records++;
	}
	vector_for_each(tool, &delivery->tools) {
		if (tool->user_data)
			TRY(tool->user_data(tool->context, record, fate));
	}
	return NULL;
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
	if (record->type == RECORD_HEADER_BUILD_ID &&
	    !task_note_read(record, &(struct task_note){ 0 })) {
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

	if (record_is_user_data(record))
		return deliver_user_data(delivery, record);
	TRY(take_in_description(session, record));
	machine_apply(&session->machine, record);

	count_losses(&session->stats, record);
	if (record->type == PERF_RECORD_FORK && delivery->join)
		join_fork(delivery->join, record->task.tid);
	vector_for_each(tool, &delivery->tools) {
		record_callback *callback = callback_for(tool, record->type);

		if (callback)
			TRY(callback(tool->context, record));
	}
	return NULL;
}

static struct error *deliver_record(struct delivery *delivery, const struct record *record)
{
	TRY(deliver_pending(delivery));
	vector_for_each(tool, &delivery->tools) {
		if (tool->record &&
		    (record->type != PERF_RECORD_SAMPLE || tool->wants_sample_records))
			TRY(tool->record(tool->context, record));
	}
	return NULL;
}

static struct error *deliver_records(struct delivery *delivery, const struct batch *batch)
{
	struct session *session = delivery->session;
	const bool one_at_a_time = delivery->needs.wants_sample_records || delivery->trace;

	for (size_t i = 0; i < batch->count; i++) {
		struct record *record = &delivery->records[delivery->waiting];

		batch_decode(batch, i, &session->recording->events, &delivery->space, record);
		session->stats.records[record->type]++;

		if (UNLIKELY(delivery->trace))
			TRY(deliver_decoded(delivery, record));
		if (UNLIKELY(record->type != PERF_RECORD_SAMPLE || one_at_a_time))
			TRY(deliver_record(delivery, record));
		if (LIKELY(record->type == PERF_RECORD_SAMPLE))
			TRY(deliver_sample(delivery, record));
		else
			TRY(deliver_other(delivery, record));
		if (UNLIKELY(one_at_a_time))
			TRY(deliver_pending(delivery));
	}
	return deliver_pending(delivery);
}

static struct error *deliver_batch(void *context, const struct batch *batch)
{
	struct delivery *delivery = context;
	const struct tool *tool = delivery->tools.items;

	if (delivery->join)
		join_begin_batch(delivery->join, batch);
	delivery->session->stats.total_records += batch->count;
	return batch->digest ? tool->digesting.merge(tool->context, batch->digest)
			     : deliver_records(delivery, batch);
}

static struct stream_options titled_pass(const struct session *session, const char *title)
{
	return (struct stream_options){ session->options.jobs, session->options.strict,
					session->progress, title,
					.keeps_file_order = session->options.keeps_file_order };
}

void session_add_tool(struct session *session, const struct tool *tool)
{
	struct delivery *delivery = session->delivery;
	struct tool *needs = &delivery->needs;

	needs->sums_periods |= tool->sums_periods;
	needs->sums_weights |= tool->sums_weights;
	needs->keep_user_data_apart |= tool->keep_user_data_apart;
	needs->wants_sample_records |= tool->wants_sample_records;
	/* The slowest tool sets the pace. */
	if (!delivery->tools.count || needs->pace == PACE_QUICK || tool->pace == PACE_SLOW)
		needs->pace = tool->pace;
	vector_push(&delivery->tools, *tool);
}

static bool is_wanted(const struct delivery *delivery, const struct event *event)
{
	vector_for_each(tool, &delivery->tools) {
		if (!tool->wants || tool->wants(tool->context, event))
			return true;
	}
	return !delivery->tools.count || event_samples(event, PERF_SAMPLE_READ);
}

/* A trace's samples and late user parts are put in by the session's own thread. */
static bool can_digest(const struct delivery *delivery)
{
	const struct tool *tool = delivery->tools.items;

	return delivery->tools.count == 1 && tool->digesting.digest && !tool->record &&
	       !tool->sums_weights && !delivery->trace && !delivery->join;
}

static struct error *begin(struct delivery *delivery)
{
	struct session *session = delivery->session;
	const struct events *events = &session->recording->events;
	const struct stream_options ahead = titled_pass(session, "Finding user data");
	struct stream_options pass = titled_pass(session, "Processing events");

	vector_for_each(tool, &delivery->tools) {
		if (tool->samples &&
		    tool->keep_user_data_apart != delivery->needs.keep_user_data_apart)
			return error_new(
				ERR_UNSUPPORTED,
				"one session cannot both join user data and keep it apart");
	}
	pass.ignored = delivery->ignored = xcalloc(events->list.count, sizeof(bool));
	pass.pace = delivery->needs.pace;
	/* The join counts on seeing every sample that its look-ahead saw. */
	vector_for_each(event, &events->list)
		delivery->ignored[(*event)->index] =
			!events->has_late_user_data && !is_wanted(delivery, *event);
	if (delivery->trace && delivery->needs.wants_sample_records)
		spe_trace_destroy(TAKE(delivery->trace));
	if (delivery->trace)
		TRY(spe_trace_begin(delivery->trace));
	if (events->has_late_user_data)
		TRY(join_create(session, &ahead, &delivery->join));
	if (can_digest(delivery)) {
		delivery->digestion =
			(struct digestion){ session, delivery->tools.items, &delivery->period_sum };
		pass.digester = digestion_stages(&delivery->digestion);
	}
	delivery->stream = stream_open(session->recording, &pass);
	return NULL;
}

static void finish(struct session *session, const struct stream_totals *totals)
{
	damages_merge(&session->recording->damages, &totals->damages);
	session->stats.records[PERF_RECORD_SAMPLE] += totals->ignored_samples;
	session->stats.total_records += totals->ignored_samples;
	session->stats.late_records = totals->late_records;
	if (session->delivery->trace)
		spe_trace_finish(session->delivery->trace);
	else
		session->stats.aux_bytes = totals->aux_bytes;
	losses_add_notes(session);
}

struct error *session_step(struct session *session)
{
	struct delivery *delivery = session->delivery;
	enum stream_state state = STREAM_READY;

	if (session->state == STREAM_ENDED)
		return NULL;

	struct error *error = delivery->stream ? NULL : begin(delivery);

	if (!error)
		error = stream_step(delivery->stream, deliver_batch, delivery, &state);
	if (!error && state == STREAM_ENDED && delivery->trace)
		error = deliver_decoded(delivery, NULL);
	if (!error && (session->state = state) != STREAM_ENDED)
		return NULL;
	if (!error)
		finish(session, stream_totals(delivery->stream));
	stream_close_cleanup(&delivery->stream);
	delivery->stream = NULL;
	progress_finish(session->progress);
	return error;
}

struct error *session_run(struct session *session, const struct tool *tool)
{
	if (tool)
		session_add_tool(session, tool);
	do {
		TRY(session_step(session));
	} while (session->state == STREAM_READY);
	return NULL;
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
	const struct stream_options pass = titled_pass(session, "Finding the time span");
	struct time_span span = { &recording->events, recording->features.first_sample_time,
				  recording->features.last_sample_time };

	if (!span.first || span.first > span.last) {
		span.first = span.last = 0;
		TRY(stream_visit_all(recording, &pass, measure_batch, &span));
	}
	if (session->delivery->trace)
		TRY(spe_trace_widen_span(session->delivery->trace, &span.first, &span.last));
	*first = span.first;
	*last = span.last;
	return NULL;
}
