#include "util/data/sample-pack.h"

#include "util/data/pack.h"

#define WORD sizeof(uint64_t)

/* Offsets in a sample's record. */
struct stack_fields {
	size_t chain, after_chain, registers, after_copy;
};

static size_t count_bits(uint64_t word)
{
	return (size_t)__builtin_popcountll(word);
}

static size_t size_of_reads(const struct counter_reads *reads)
{
	const uint64_t once =
		PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	const size_t each = 1 + count_bits(reads->format & (PERF_FORMAT_ID | FORMAT_LOST));

	return WORD * (count_bits(reads->format & once) + reads->count * each);
}

static size_t size_of_branches(const struct sample *sample)
{
	const uint64_t kinds = sample->event->attr.branch_sample_type;
	const size_t each =
		sizeof(struct branch_entry) + (kinds & BRANCH_SAMPLE_COUNTERS ? WORD : 0);

	return WORD + (kinds & PERF_SAMPLE_BRANCH_HW_INDEX ? WORD : 0) +
	       sample->branches.count * each;
}

static struct stack_fields find_fields(const struct sample *sample)
{
	const struct event *event = sample->event;
	const struct registers *registers = &sample->user_registers;
	size_t at = RECORD_HEADER_SIZE + event->format.head_size;
	struct stack_fields places;

	if (event_samples(event, PERF_SAMPLE_READ))
		at += size_of_reads(&sample->reads);
	places.chain = at;
	if (event_samples(event, PERF_SAMPLE_CALLCHAIN))
		at += WORD * (1 + sample->callchain_length);
	places.after_chain = at;
	if (event_samples(event, PERF_SAMPLE_RAW))
		at += sizeof(uint32_t) + sample->raw.size;
	if (event_samples(event, PERF_SAMPLE_BRANCH_STACK))
		at += size_of_branches(sample);
	places.registers = at;
	if (event_samples(event, PERF_SAMPLE_REGS_USER))
		at += WORD * (1 + (registers->abi ? count_bits(registers->mask) : 0));
	if (event_samples(event, PERF_SAMPLE_STACK_USER))
		at += WORD + (sample->user_stack_capacity ? sample->user_stack_capacity + WORD : 0);
	places.after_copy = at;
	return places;
}

size_t sample_room_for_chain(const struct record *record)
{
	const struct sample *sample = &record->sample;

	return (RECORD_MAX_SIZE - record->size + sample->user_stack_capacity) / WORD +
	       sample->callchain_length;
}

static void pack_registers(struct strbuf *out, const struct registers *registers, uint64_t mask)
{
	pack_u64(out, registers->abi);
	for (; registers->abi && mask; mask &= mask - 1) {
		uint64_t value = 0;

		registers_get(registers, (unsigned)__builtin_ctzll(mask), &value);
		pack_u64(out, value);
	}
}

/* A spare word still shows that the kernel stopped short. */
static void pack_copy(struct strbuf *out, const struct sample *sample, bool is_kept)
{
	const uint64_t capacity =
		MIN(sample->user_stack_capacity, roundup(sample->user_stack_size + 1, WORD));

	pack_u64(out, is_kept ? capacity : 0);
	if (!is_kept || !capacity)
		return;
	strbuf_add(out, sample->user_stack, capacity);
	pack_u64(out, sample->user_stack_size);
}

void sample_pack(struct strbuf *out, const struct record *record, const struct sample_edit *edit)
{
	const struct stack_fields old = find_fields(&record->sample);
	const uint64_t fields = edit->attr->sample_type;
	const size_t place = pack_record(out, PERF_RECORD_SAMPLE, edit->misc);

	strbuf_add(out, record->bytes + RECORD_HEADER_SIZE, old.chain - RECORD_HEADER_SIZE);
	if (fields & PERF_SAMPLE_CALLCHAIN) {
		pack_u64(out, edit->chain_length);
		strbuf_add(out, edit->chain, WORD * edit->chain_length);
	}
	strbuf_add(out, record->bytes + old.after_chain, old.registers - old.after_chain);
	if (fields & PERF_SAMPLE_REGS_USER)
		pack_registers(out, &record->sample.user_registers, edit->attr->sample_regs_user);
	if (fields & PERF_SAMPLE_STACK_USER)
		pack_copy(out, &record->sample, edit->keeps_copy);
	strbuf_add(out, record->bytes + old.after_copy, record->size - old.after_copy);
	pack_record_end(out, place);
}
