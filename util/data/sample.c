#include "util/data/sample.h"

/* A sample on its way out of a record. */
struct sample_reader {
	struct cursor body;
	uint64_t fields;
	uint64_t *swapped; /* the next free word of the swap space, or NULL */
};

static inline uint64_t optional_u64(struct sample_reader *reader, uint64_t field)
{
	return reader->fields & field ? cursor_u64(&reader->body) : 0;
}

static inline const unaligned_u64 *read_words(struct sample_reader *reader, uint64_t count)
{
	count = cursor_count(&reader->body, count, sizeof(uint64_t));

	const unaligned_u64 *words = cursor_take(&reader->body, count * sizeof(uint64_t));

	if (LIKELY(!reader->swapped))
		return words;
	for (size_t i = 0; i < count; i++)
		*reader->swapped++ = __builtin_bswap64(words[i]);
	return reader->swapped - count;
}

static unsigned count_bits(uint64_t word)
{
	return (unsigned)__builtin_popcountll(word);
}

static inline void read_counters(struct sample_reader *reader, uint64_t format,
				 struct counter_reads *reads)
{
	const unsigned value_words = 1 + count_bits(format & (PERF_FORMAT_ID | FORMAT_LOST));
	const unsigned time_words = count_bits(
		format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	const bool group = format & PERF_FORMAT_GROUP;
	struct cursor head = reader->body;
	const uint64_t first = cursor_u64(&head);

	reads->format = format;
	reads->count = group ? cursor_count(&head, first, value_words * sizeof(uint64_t)) : 1;
	reads->time_enabled = format & PERF_FORMAT_TOTAL_TIME_ENABLED ? cursor_u64(&head) : 0;
	reads->time_running = format & PERF_FORMAT_TOTAL_TIME_RUNNING ? cursor_u64(&head) : 0;
	reads->words = read_words(reader, group + time_words + reads->count * value_words);
	if (head.overrun)
		cursor_fail(&reader->body);
}

struct counter_value sample_counter(const struct sample *sample, size_t index)
{
	const uint64_t format = sample->reads.format;
	const unsigned extras = count_bits(format & (PERF_FORMAT_ID | FORMAT_LOST));
	const unsigned times = count_bits(
		format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	const unaligned_u64 *word = sample->reads.words;
	struct counter_value counter = { 0 };

	if (format & PERF_FORMAT_GROUP) {
		word += 1 + times + index * (1 + extras);
		counter.value = *word++;
	} else {
		counter.value = *word;
		word += 1 + times;
	}
	if (format & PERF_FORMAT_ID)
		counter.id = *word++;
	if (format & FORMAT_LOST)
		counter.lost = *word;
	return counter;
}

static inline void read_callchain(struct sample_reader *reader, struct sample *sample)
{
	struct cursor *body = &reader->body;
	const size_t length = cursor_count(body, cursor_u64(body), sizeof(uint64_t));

	sample->callchain = read_words(reader, length);
	sample->callchain_length = length;
	if (sample->event->user_data != USER_DATA_DEFERRED || length < 2)
		return;

	struct cursor last = cursor_over(body->at - 16, 16, body->swap);

	if (cursor_u64(&last) == CONTEXT_USER_DEFERRED) {
		sample->user_part = USER_PART_AWAITED;
		sample->user_data_id = cursor_u64(&last);
	}
}

static inline void read_branches(struct sample_reader *reader, uint64_t kinds,
				 struct branch_stack *stack)
{
	static const uint8_t flag_widths[] = { 1, 1, 1, 1, 16, 4, 2, 4, 3, 0 };
	struct cursor *body = &reader->body;
	const uint64_t count = cursor_u64(body);
	uint64_t *swapped = reader->swapped;

	stack->hardware_index = kinds & PERF_SAMPLE_BRANCH_HW_INDEX ? cursor_u64(body) : UINT64_MAX;
	stack->count = cursor_count(body, count, sizeof(struct branch_entry));
	stack->entries = (const void *)read_words(reader, 3 * stack->count);
	for (size_t i = 0; swapped && i < stack->count; i++)
		swapped[3 * i + 2] = bit_fields_from_big_endian(swapped[3 * i + 2], flag_widths);
	if (kinds & BRANCH_SAMPLE_COUNTERS)
		stack->counters = read_words(reader, stack->count);
}

static inline void read_registers(struct sample_reader *reader, uint64_t mask,
				  struct registers *registers)
{
	registers->abi = cursor_u64(&reader->body);
	registers->mask = mask;
	if (registers->abi)
		registers->values = read_words(reader, count_bits(mask));
}

static inline void read_user_stack(struct cursor *body, struct sample *sample)
{
	sample->user_stack_capacity = cursor_u64(body);
	if (!sample->user_stack_capacity)
		return;
	sample->user_stack = cursor_take(body, sample->user_stack_capacity);
	sample->user_stack_size = cursor_u64(body);
	if (sample->user_stack_size > sample->user_stack_capacity)
		cursor_fail(body);
}

static inline void read_weight(struct sample_reader *reader, struct sample *sample)
{
	const uint64_t word = cursor_u64(&reader->body);

	sample->weight = word;
	if (reader->fields & PERF_SAMPLE_WEIGHT_STRUCT) {
		sample->weight = (uint32_t)word;
		sample->instruction_latency = (uint16_t)(word >> 32);
		sample->retire_latency = (uint16_t)(word >> 48);
	}
}

static inline void read_head(const uint8_t *head, const struct sample_format *format, bool swap,
			     struct sample *sample)
{
	sample->ip = sample_head_u64(head, format->ip, swap, 0);
	sample->address = sample_head_u64(head, format->address, swap, 0);
	sample->period =
		sample_head_u64(head, format->period, swap, sample->event->attr.sample_period);
	sample->at.time = sample_head_u64(head, format->time, swap, 0);
	sample->at.id = sample_head_u64(head, format->id, swap, 0);
	sample->at.stream_id = sample_head_u64(head, format->stream_id, swap, 0);
	if (format->task != FIELD_ABSENT) {
		struct cursor task = sample_head_field(head, format->task, swap);

		sample->at.pid = cursor_s32(&task);
		sample->at.tid = cursor_s32(&task);
	}
	if (format->cpu != FIELD_ABSENT) {
		struct cursor cpu = sample_head_field(head, format->cpu, swap);

		sample->at.cpu = cursor_s32(&cpu);
	}
}

/* Everything after the raw data, which most recordings do without. */
static inline void read_rarer_fields(struct sample_reader *reader, struct sample *sample)
{
	const struct event_attr *attr = &sample->event->attr;
	const uint64_t fields = reader->fields;

	if (fields & PERF_SAMPLE_BRANCH_STACK)
		read_branches(reader, attr->branch_sample_type, &sample->branches);
	if (fields & PERF_SAMPLE_REGS_USER)
		read_registers(reader, attr->sample_regs_user, &sample->user_registers);
	if (fields & PERF_SAMPLE_STACK_USER)
		read_user_stack(&reader->body, sample);
	if (fields & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT))
		read_weight(reader, sample);
	sample->data_src = optional_u64(reader, PERF_SAMPLE_DATA_SRC);
	sample->transaction = optional_u64(reader, PERF_SAMPLE_TRANSACTION);
	if (fields & PERF_SAMPLE_REGS_INTR)
		read_registers(reader, attr->sample_regs_intr, &sample->interrupt_registers);
	sample->physical_address = optional_u64(reader, PERF_SAMPLE_PHYS_ADDR);
	sample->cgroup = optional_u64(reader, PERF_SAMPLE_CGROUP);
	sample->data_page_size = optional_u64(reader, PERF_SAMPLE_DATA_PAGE_SIZE);
	sample->code_page_size = optional_u64(reader, PERF_SAMPLE_CODE_PAGE_SIZE);
	if (sample->event->user_data == USER_DATA_PROPOSAL) {
		sample->user_data_id = optional_u64(reader, PROPOSAL_SAMPLE_USER_DATA_ID);
		if (sample->misc & PROPOSAL_MISC_USER_DATA)
			sample->user_part = USER_PART_AWAITED;
	} else if (fields & PERF_SAMPLE_AUX) {
		sample->aux_size = cursor_u64(&reader->body);
		cursor_take(&reader->body, sample->aux_size);
	}
}

static const uint8_t *read_sample(struct sample_reader *reader, const struct sample_format *format,
				  struct sample *sample)
{
	const uint64_t usual = (2 * PERF_SAMPLE_RAW - 1) | PERF_SAMPLE_IDENTIFIER;
	const uint8_t *head = cursor_take(&reader->body, format->head_size);

	if (LIKELY(head))
		read_head(head, format, reader->body.swap, sample);
	if (reader->fields & PERF_SAMPLE_READ)
		read_counters(reader, sample->event->attr.read_format, &sample->reads);
	if (reader->fields & PERF_SAMPLE_CALLCHAIN)
		read_callchain(reader, sample);
	if (reader->fields & PERF_SAMPLE_RAW) {
		sample->raw.size = cursor_u32(&reader->body);
		sample->raw.bytes = cursor_take(&reader->body, sample->raw.size);
	}
	if (reader->fields & ~usual)
		read_rarer_fields(reader, sample);
	return reader->body.overrun ? NULL : reader->body.at;
}

__attribute__((flatten)) const uint8_t *sample_read(const uint8_t *bytes, const uint8_t *end,
						    const struct sample_format *format,
						    struct swap_space *space, struct sample *sample)
{
	/* The compiler makes a copy for each byte order, which saves a test for every field. */
	if (LIKELY(!sample->event->swap))
		return read_sample(&(struct sample_reader){ { bytes, end }, format->fields },
				   format, sample);
	return read_sample(&(struct sample_reader){ { bytes, end, true },
						    format->fields,
						    space ? space->words : NULL },
			   format, sample);
}
