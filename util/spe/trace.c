#include "util/spe/trace.h"

#include "util/spe/operations.h"

#define RING_SIZE (SPE_SAMPLES_KEPT + 2 * ITRACE_EVENT_COUNT)

/* In a branch's operation packet. */
#define BRANCH_IS_CONDITIONAL 0x1
#define BRANCH_IS_INDIRECT 0x2
#define BRANCH_CALL_KIND(kind) ((kind) >> 3 & 3)

struct spe_trace {
	struct recording *recording;
	struct spe_trace_options options;
	struct error *error; /* in adding the events */
	const struct event *events[ITRACE_EVENT_COUNT];
	uint32_t chosen;

	bool has_index, has_ended;
	struct spe_index index;
	struct spe_pass *pass;
	struct spe_operations operations;

	size_t next_sample;
	struct sample ring[RING_SIZE];
	struct branch_entry branches[RING_SIZE][ITRACE_MOST_BRANCHES];
};

struct spe_trace *spe_trace_create(struct recording *recording,
				   const struct spe_trace_options *options)
{
	if (!recording->has_spe_trace || options->itrace.is_off)
		return NULL;

	struct spe_trace *trace = NEW(struct spe_trace);

	trace->recording = recording;
	trace->options = *options;
	trace->error = itrace_add_events(recording, &options->itrace, trace->events);
	for (unsigned i = 0; i < ITRACE_EVENT_COUNT; i++)
		trace->chosen |= (uint32_t)(trace->events[i] != NULL) << i;
	return trace;
}

void spe_trace_destroy(struct spe_trace *trace)
{
	spe_pass_close_cleanup(&trace->pass);
	spe_index_deinit(&trace->index);
	error_free(trace->error);
	free(trace);
}

static struct error *open_pass(struct spe_trace *trace, struct spe_pass **pass)
{
	const struct spe_trace_options *options = &trace->options;
	struct error *error = TAKE(trace->error);

	if (!error && !trace->has_index)
		error = spe_index_read(&trace->index, trace->recording);
	trace->has_index = true;
	if (error)
		return error_wrap(error, "%s", trace->recording->name);
	*pass = spe_pass_open(&trace->index,
			      &(struct spe_pass_options){ options->jobs, options->strict,
							  options->itrace.period });
	return NULL;
}

static struct error *read_on(struct spe_trace *trace, struct spe_pass *pass,
			     struct spe_operations *operations)
{
	TRY(error_wrap(spe_pass_next(pass, operations), "%s", trace->recording->name));
	return progress_update(trace->options.progress, "Decoding the trace",
			       operations->bytes_read, trace->index.size);
}

struct error *spe_trace_widen_span(struct spe_trace *trace, uint64_t *first, uint64_t *last)
{
	CLEANUP(spe_pass_close_cleanup) struct spe_pass *pass = NULL;
	struct spe_operations operations = { 0 };
	struct sample sample = { 0 };

	TRY(open_pass(trace, &pass));
	for (;;) {
		TRY(read_on(trace, pass, &operations));
		if (operations.next == operations.end)
			return NULL;
		for (; operations.next < operations.end; operations.next++) {
			sample.at.time = operations.next->time;
			sample_widen_span(&sample, first, last);
		}
	}
}

struct error *spe_trace_begin(struct spe_trace *trace)
{
	return open_pass(trace, &trace->pass);
}

static uint64_t branch_type(uint8_t kind)
{
	const bool is_conditional = kind & BRANCH_IS_CONDITIONAL;
	const bool is_indirect = kind & BRANCH_IS_INDIRECT;

	if (BRANCH_CALL_KIND(kind) == 1)
		return is_conditional ? PERF_BR_COND_CALL
		       : is_indirect  ? PERF_BR_IND_CALL
				      : PERF_BR_CALL;
	if (BRANCH_CALL_KIND(kind) == 2)
		return is_conditional ? PERF_BR_COND_RET : PERF_BR_RET;
	/* Older cores do not tell calls and returns from jumps. */
	if (!BRANCH_CALL_KIND(kind) && !is_conditional)
		return PERF_BR_UNKNOWN;
	return is_conditional ? PERF_BR_COND : is_indirect ? PERF_BR_IND : PERF_BR_UNCOND;
}

static uint64_t branch_flags(const struct spe_operation *operation)
{
	const uint32_t bits = operation->event_bits;

	return (bits & SPE_MISPREDICTED ? BRANCH_MISPREDICTED : BRANCH_PREDICTED) |
	       (bits & SPE_IN_TRANSACTION ? BRANCH_IN_TRANSACTION : 0) |
	       (bits & SPE_NOT_TAKEN ? BRANCH_NOT_TAKEN : 0) | (uint64_t)operation->latency << 4 |
	       branch_type(operation->branch_kind) << 20;
}

/* The operation, if it is a branch, and the target of the branch before it. */
static struct branch_stack branch_stack_of(const struct spe_operation *operation, unsigned most,
					   struct branch_entry *entries)
{
	size_t count = 0;

	if (operation->events & BIT(ITRACE_BRANCH))
		entries[count++] = (struct branch_entry){ operation->ip, operation->target,
							  branch_flags(operation) };
	if (operation->previous_target)
		entries[count++] = (struct branch_entry){ .to = operation->previous_target };
	return (struct branch_stack){ entries, MIN(count, most), UINT64_MAX };
}

static int32_t process_of(const struct machine *machine, const struct spe_operation *operation)
{
	if (operation->pid != -1)
		return operation->pid;

	const struct thread *thread = machine_find_thread(machine, operation->tid);

	return thread ? thread->pid : -1;
}

/* The ring's samples start zeroed, and every field that is ever set is set each time. */
static struct spe_samples make_samples(struct spe_trace *trace, const struct machine *machine,
				       const struct spe_operation *operation)
{
	const struct itrace_options *itrace = &trace->options.itrace;
	const struct sample_id at = { process_of(machine, operation), operation->tid,
				      operation->cpu, operation->time };
	const uint16_t misc = operation->ip >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	const size_t first =
		trace->next_sample + ITRACE_EVENT_COUNT > RING_SIZE ? 0 : trace->next_sample;
	struct sample *sample = &trace->ring[first];

	for (uint32_t rest = operation->events & trace->chosen; rest; rest &= rest - 1, sample++) {
		const int event = __builtin_ctz(rest);

		sample_set_origin(sample, trace->events[event], misc);
		sample->at = at;
		sample->ip = operation->ip;
		sample->address = event == ITRACE_BRANCH || event == ITRACE_INSTRUCTIONS
					  ? operation->target
					  : operation->address;
		sample->period = MAX(itrace->period, 1);
		sample->weight = operation->latency;
		sample->data_src = operation->data_src;
		sample->physical_address = event == ITRACE_BRANCH ? 0 : operation->physical_address;
		if (UNLIKELY(itrace->branches))
			sample->branches = branch_stack_of(operation, itrace->branches,
							   trace->branches[first]);
	}
	trace->next_sample = (size_t)(sample - trace->ring);
	return (struct spe_samples){ &trace->ring[first], trace->next_sample - first };
}

struct error *spe_trace_next(struct spe_trace *trace, const struct record *record,
			     const struct machine *machine, struct spe_samples *samples)
{
	struct spe_operations *operations = &trace->operations;
	const uint64_t limit = record ? spe_order_of(&trace->index, record) : UINT64_MAX;

	samples->count = 0;
	while (!samples->count && !trace->has_ended) {
		if (UNLIKELY(operations->next == operations->end)) {
			TRY(read_on(trace, trace->pass, operations));
			trace->has_ended = operations->next == operations->end;
		} else if (operations->next->order >= limit) {
			break;
		} else if (operations->next++->events & trace->chosen) {
			*samples = make_samples(trace, machine, operations->next - 1);
		}
	}
	return NULL;
}

void spe_trace_finish(struct spe_trace *trace)
{
	struct recording *recording = trace->recording;
	const struct spe_index *index = &trace->index;
	const struct spe_totals *totals = spe_pass_totals(trace->pass);
	const struct {
		uint64_t count;
		enum note_level level;
		const char *what;
	} kinds[] = {
		{ index->truncations, NOTE_INCOMPLETE,
		  "times, the Arm SPE buffer was full and sampling stopped; record with a larger -c or AUX buffer" },
		{ index->partial_records, NOTE_INCOMPLETE,
		  "times, the CPU left an Arm SPE record unfinished" },
		{ index->collisions, NOTE_WARNING,
		  "stretches of the Arm SPE trace lack operations that were picked while another was in flight; record with a larger -c" },
		{ totals->untimed, NOTE_WARNING,
		  "Arm SPE records have no time, so their threads and maps may be those of another moment" },
		{ totals->threadless, NOTE_WARNING,
		  "Arm SPE records have neither a context packet nor a context switch to name their thread; they count for the recorded command, if any" },
		{ totals->late, NOTE_WARNING, "Arm SPE records are out of time order" },
	};

	damages_merge(&recording->damages, &totals->damages);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (kinds[i].count)
			notes_add(recording->notes, kinds[i].level, "%s: %" PRIu64 " %s",
				  recording->name, kinds[i].count, kinds[i].what);
	}
}
