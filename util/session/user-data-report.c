#include "util/session/user-data-report.h"

#define WORD_SIZE ((int64_t)sizeof(uint64_t))

struct waiting_sample {
	uint64_t id, time;
};

struct thread_state {
	struct thread_user_data summary;
	VECTOR(struct waiting_sample) waiting; /* joined samples whose record is yet to come */
	VECTOR(size_t) unexplained;	       /* its latest unmatched samples, which share an id */
	bool has_record;
	uint64_t record_id; /* of its last record */
	int64_t record_payload;
};

struct user_data_reader {
	struct user_data_report *report;
	struct session *session;
	VECTOR(struct thread_state) threads; /* by index */
	VECTOR(uint64_t) delays;
	uint64_t outstanding;
	bool sample_is_new; /* a record with counter reads gives several samples, but waits once */
	bool has_lost;
	uint64_t last_loss_time;
};

static struct thread_state *state_of(struct user_data_reader *reader, const struct thread *thread)
{
	struct thread_state *state = vector_at(&reader->threads, thread->index);

	state->summary.thread = thread;
	return state;
}

static struct thread_state *state_of_task(struct user_data_reader *reader, int32_t pid, int32_t tid)
{
	return state_of(reader, machine_thread(&reader->session->machine, pid, tid));
}

/* The thread can no longer give these samples their record. A loss meanwhile comes first. */
static void explain(struct user_data_reader *reader, struct thread_state *state,
		    enum unmatched_cause cause)
{
	vector_for_each(index, &state->unexplained) {
		struct orphan *sample = &reader->report->unmatched_samples.list.items[*index];
		const bool was_lost = reader->has_lost && reader->last_loss_time >= sample->time;

		sample->cause = was_lost && cause != UNMATCHED_EXIT ? UNMATCHED_LOST : cause;
	}
	state->unexplained.count = 0;
}

/* A new id shows that the thread has been back in user mode. */
static void note_id(struct user_data_reader *reader, struct thread_state *state, uint64_t id)
{
	const struct orphan *samples = reader->report->unmatched_samples.list.items;

	if (state->unexplained.count && samples[*vector_last(&state->unexplained)].id != id)
		explain(reader, state, UNMATCHED_UNKNOWN);
}

static void add_orphan(struct orphans *orphans, const struct thread *thread, uint64_t time,
		       uint64_t id)
{
	vector_push(&orphans->list, (struct orphan){ thread, thread->comm, time, id });
}

static void add_unmatched_sample(struct user_data_reader *reader, struct thread_state *state,
				 const struct sample *sample)
{
	const struct thread *thread = state->summary.thread;

	state->summary.counts.unmatched_samples++;
	vector_push(&state->unexplained, reader->report->unmatched_samples.list.count);
	add_orphan(&reader->report->unmatched_samples, thread, sample->at.time,
		   sample->user_data_id);
	if (thread->exited)
		explain(reader, state, UNMATCHED_EXIT);
}

static void add_delay(struct user_data_reader *reader, const struct thread_state *state,
		      uint64_t delay)
{
	vector_push(&reader->delays, delay);
	reader->report->bytes_saved += state->record_payload;
}

static void add_joined_sample(struct user_data_reader *reader, struct thread_state *state,
			      const struct sample *sample)
{
	state->summary.counts.joined++;
	if (state->has_record && state->record_id == sample->user_data_id) {
		add_delay(reader, state, 0);
		return;
	}
	vector_push(&state->waiting,
		    (struct waiting_sample){ sample->user_data_id, sample->at.time });
	reader->outstanding++;
	reader->report->most_outstanding =
		MAX(reader->report->most_outstanding, reader->outstanding);
}

static struct error *on_record(void *context, const struct record *record)
{
	struct user_data_reader *reader = context;

	reader->sample_is_new = record->type == PERF_RECORD_SAMPLE;
	return NULL;
}

static struct error *on_sample(void *context, const struct sample *sample, struct thread *thread)
{
	struct user_data_reader *reader = context;
	const bool waits = sample->user_part != USER_PART_INLINE;

	if (!reader->sample_is_new)
		return NULL;
	reader->sample_is_new = false;

	/* The proposal's id is in every sample. A cookie, like any user part, follows a marker. */
	if (waits || sample->event->user_data == USER_DATA_PROPOSAL)
		reader->report->bytes_saved -= WORD_SIZE;
	if (!waits)
		return NULL;

	struct thread_state *state = state_of(reader, thread);

	state->summary.counts.awaiting++;
	note_id(reader, state, sample->user_data_id);
	if (sample->user_part == USER_PART_JOINED)
		add_joined_sample(reader, state, sample);
	else
		add_unmatched_sample(reader, state, sample);
	return NULL;
}
DEFINE_EACH_SAMPLE(on_samples, on_sample)

/* The bytes that a user part would have added to a sample. */
static int64_t payload_size(const struct sample *part)
{
	const int registers =
		part->user_registers.abi ? __builtin_popcountll(part->user_registers.mask) : 0;

	return WORD_SIZE * ((int64_t)part->callchain_length + registers) +
	       (int64_t)part->user_stack_capacity;
}

static void end_waits(struct user_data_reader *reader, struct thread_state *state, uint64_t time)
{
	size_t kept = 0;

	vector_for_each(sample, &state->waiting) {
		if (sample->id == state->record_id)
			add_delay(reader, state, time - MIN(time, sample->time));
		else
			state->waiting.items[kept++] = *sample;
	}
	reader->outstanding -= state->waiting.count - kept;
	state->waiting.count = kept;
}

static struct error *on_user_data(void *context, const struct record *record,
				  enum user_data_fate fate)
{
	struct user_data_reader *reader = context;
	struct thread_state *state = state_of_task(reader, record->at.pid, record->at.tid);
	struct user_data_stats *counts = &state->summary.counts;

	reader->report->bytes_saved -= record->size;
	counts->records++;
	counts->duplicate_records += fate == USER_DATA_DUPLICATE;
	counts->unmatched_records += fate == USER_DATA_UNMATCHED;
	state->has_record = true;
	state->record_id = record->sample.user_data_id;
	state->record_payload = payload_size(&record->sample);
	note_id(reader, state, state->record_id);
	if (fate == USER_DATA_MATCHED)
		end_waits(reader, state, record->at.time);
	else if (fate == USER_DATA_UNMATCHED)
		add_orphan(&reader->report->unmatched_records, state->summary.thread,
			   record->at.time, state->record_id);
	return NULL;
}

static struct error *on_comm(void *context, const struct record *record)
{
	if (record->comm.exec)
		explain(context, state_of_task(context, record->comm.pid, record->comm.tid),
			UNMATCHED_EXEC);
	return NULL;
}

static struct error *on_exit_record(void *context, const struct record *record)
{
	explain(context, state_of_task(context, record->task.pid, record->task.tid),
		UNMATCHED_EXIT);
	return NULL;
}

static struct error *on_lost(void *context, const struct record *record)
{
	struct user_data_reader *reader = context;

	if (record->lost.is_filtered)
		return NULL;
	reader->has_lost |= record->lost.count > 0;
	reader->last_loss_time = MAX(reader->last_loss_time, record->at.time);
	return NULL;
}

static bool asks_for_records(const struct events *events)
{
	vector_for_each(event, &events->list) {
		if ((*event)->attr.flags & ATTR_DEFER_OUTPUT)
			return true;
	}
	return events->has_proposal;
}

static void count_causes(struct user_data_reader *reader)
{
	struct user_data_report *report = reader->report;
	const bool has_output =
		report->total.records || asks_for_records(&reader->session->recording->events);

	vector_for_each(state, &reader->threads)
		explain(reader, state, UNMATCHED_RECORDING_ENDED);
	vector_for_each(sample, &report->unmatched_samples.list) {
		/* A ring tells of a loss only when it next has room, which may be much later. */
		if (sample->cause == UNMATCHED_UNKNOWN && reader->has_lost)
			sample->cause = UNMATCHED_LOST;
		if (!has_output)
			sample->cause = UNMATCHED_NO_OUTPUT;
		report->by_cause[sample->cause]++;
	}
}

static int compare_threads(const void *a, const void *b)
{
	const struct thread_user_data *first = a, *second = b;

	return COMPARE(second->counts.awaiting, first->counts.awaiting)
		       ?: COMPARE(first->thread->index, second->thread->index);
}

static void summarise(struct user_data_reader *reader)
{
	struct user_data_report *report = reader->report;

	report->total = reader->session->stats.user_data;
	count_causes(reader);
	vector_sort(&reader->delays, compare_u64);
	report->median_delay = percentile_of(reader->delays.items, reader->delays.count, 50);
	report->p99_delay = percentile_of(reader->delays.items, reader->delays.count, 99);
	report->longest_delay = percentile_of(reader->delays.items, reader->delays.count, 100);
	vector_for_each(state, &reader->threads) {
		if (state->summary.counts.awaiting || state->summary.counts.records)
			vector_push(&report->threads, state->summary);
	}
	vector_sort(&report->threads, compare_threads);
}

static void reader_deinit(struct user_data_reader *reader)
{
	vector_for_each(state, &reader->threads) {
		vector_deinit(&state->waiting);
		vector_deinit(&state->unexplained);
	}
	vector_deinit(&reader->threads);
	vector_deinit(&reader->delays);
}

struct error *user_data_report_read(struct user_data_report *report, struct session *session)
{
	CLEANUP(reader_deinit)
	struct user_data_reader reader = { .report = report, .session = session };
	const struct tool tool = {
		.context = &reader,
		.record = on_record,
		.wants_sample_records = true,
		.samples = on_samples,
		.user_data = on_user_data,
		.comm = on_comm,
		.exit = on_exit_record,
		.lost = on_lost,
	};

	TRY(session_run(session, &tool));
	summarise(&reader);
	return NULL;
}

void user_data_report_deinit(struct user_data_report *report)
{
	vector_deinit(&report->threads);
	vector_deinit(&report->unmatched_samples.list);
	vector_deinit(&report->unmatched_records.list);
}
