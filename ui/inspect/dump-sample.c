#include "ui/inspect/dump-sample.h"

#include "ui/inspect/sample-names.h"
#include "util/callchain/resolver.h"
#include "util/data/sizes.h"

static void add_chain_value(struct strbuf *out, size_t index, uint64_t value)
{
	strbuf_addf(out, "..... %2zu: %016" PRIx64 "\n", index, value);
}

/* The kernel's part of the chain, then the calls that the LBR holds. */
static void add_lbr_chain(struct strbuf *out, const struct sample *sample)
{
	const struct branch_stack *branches = &sample->branches;
	const size_t kernel_length = callchain_user_marker(sample) + 1;
	size_t index = 0;

	if (kernel_length > sample->callchain_length || !branches->count)
		return;
	strbuf_addf(out, "... LBR call chain: nr:%zu\n", kernel_length + branches->count + 1);
	for (; index < kernel_length; index++)
		add_chain_value(out, index, sample->callchain[index]);
	add_chain_value(out, index++, branches->entries[0].to);
	for (size_t i = 0; i < branches->count; i++)
		add_chain_value(out, index++, branches->entries[i].from);
}

static void add_chain(struct strbuf *out, const struct sample *sample)
{
	strbuf_addf(out, "... FP chain: nr:%zu\n", sample->callchain_length);
	for (size_t i = 0; i < sample->callchain_length; i++)
		add_chain_value(out, i, sample->callchain[i]);
}

static void add_call_stack(struct strbuf *out, const struct branch_stack *branches)
{
	strbuf_addf(out, "... branch callstack: nr:%zu\n", branches->count + 1);
	for (size_t i = 0; i < branches->count; i++) {
		if (!i)
			add_chain_value(out, 0, branches->entries[0].to);
		add_chain_value(out, i + 1, branches->entries[i].from);
	}
}

static void add_branches(struct strbuf *out, const struct branch_stack *branches)
{
	const unsigned first_reserved_bit = 33;

	strbuf_addf(out, "... branch stack: nr:%zu\n", branches->count);
	for (size_t i = 0; i < branches->count; i++) {
		const struct branch_entry *entry = &branches->entries[i];
		const uint64_t flags = entry->flags;

		strbuf_addf(out, "..... %2zu: %016" PRIx64 " -> %016" PRIx64 " %u cycles ", i,
			    (uint64_t)entry->from, (uint64_t)entry->to, BRANCH_CYCLES(flags));
		strbuf_addf(out, "%c%c%c%c %" PRIx64 " %s\n",
			    flags & BRANCH_MISPREDICTED ? 'M' : ' ',
			    flags & BRANCH_PREDICTED ? 'P' : ' ', flags & BRANCH_ABORT ? 'A' : ' ',
			    flags & BRANCH_IN_TRANSACTION ? 'T' : ' ', flags >> first_reserved_bit,
			    branch_type_name(flags));
	}
}

static void add_registers(struct strbuf *out, const char *kind, const struct registers *registers,
			  unsigned machine)
{
	uint64_t value;

	if (!registers->abi)
		return;
	strbuf_addf(out, "... %s regs: mask 0x%" PRIx64 " ABI %s\n", kind, registers->mask,
		    registers->abi == PERF_SAMPLE_REGS_ABI_32	? "32-bit"
		    : registers->abi == PERF_SAMPLE_REGS_ABI_64 ? "64-bit"
								: "unknown");
	for (unsigned number = 0; number < 64; number++) {
		if (!registers_get(registers, number, &value))
			continue;
		strbuf_add_text(out, ".... ");
		register_add_name(out, machine, number, -5);
		strbuf_addf(out, " 0x%016" PRIx64 "\n", value);
	}
}

static void add_user_stack(struct strbuf *out, const struct record *record)
{
	const struct sample *sample = &record->sample;

	strbuf_addf(out, "... ustack: size %" PRIu64, sample->user_stack_size);
	if (sample->user_stack_capacity) /* perf's offset is that of the size before it */
		strbuf_addf(out, ", offset 0x%tx", sample->user_stack - record->bytes - 8);
	strbuf_add_char(out, '\n');
}

static void add_memory_fields(struct strbuf *out, const struct sample *sample, uint64_t fields)
{
	if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
		strbuf_addf(out, "... weight: %" PRIu64 ",0x%x,0x%x\n", sample->weight,
			    sample->instruction_latency, sample->retire_latency);
	else if (fields & PERF_SAMPLE_WEIGHT)
		strbuf_addf(out, "... weight: %" PRIu64 "\n", sample->weight);
	if (fields & PERF_SAMPLE_DATA_SRC)
		strbuf_addf(out, " . data_src: 0x%" PRIx64 "\n", sample->data_src);
	if (fields & PERF_SAMPLE_PHYS_ADDR)
		strbuf_addf(out, " .. phys_addr: 0x%" PRIx64 "\n", sample->physical_address);
	if (fields & PERF_SAMPLE_DATA_PAGE_SIZE) {
		strbuf_add_text(out, " .. data page size: ");
		add_page_size(out, sample->data_page_size);
		strbuf_add_char(out, '\n');
	}
	if (fields & PERF_SAMPLE_CODE_PAGE_SIZE) {
		strbuf_add_text(out, " .. code page size: ");
		add_page_size(out, sample->code_page_size);
		strbuf_add_char(out, '\n');
	}
}

static void add_reads(struct strbuf *out, const struct sample *sample)
{
	const uint64_t format = sample->event->attr.read_format;

	strbuf_add_text(out, "... sample_read:\n");
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		strbuf_addf(out, "...... time enabled %016" PRIx64 "\n",
			    sample->reads.time_enabled);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		strbuf_addf(out, "...... time running %016" PRIx64 "\n",
			    sample->reads.time_running);
	if (format & PERF_FORMAT_GROUP)
		strbuf_addf(out, ".... group nr %zu\n", sample->reads.count);
	for (size_t i = 0; i < sample->reads.count; i++) {
		const struct counter_value counter = sample_counter(sample, i);

		strbuf_addf(out, "..... id %016" PRIx64 ", value %016" PRIx64, counter.id,
			    counter.value);
		if (format & FORMAT_LOST)
			strbuf_addf(out, ", lost %" PRIu64, counter.lost);
		strbuf_add_char(out, '\n');
	}
}

static void add_stacks(struct strbuf *out, const struct record *record, uint64_t fields)
{
	const struct sample *sample = &record->sample;
	const bool has_call_stack =
		record->type == PERF_RECORD_SAMPLE && event_has_lbr_call_stack(record->event);

	if (has_call_stack)
		add_lbr_chain(out, sample);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		add_chain(out, sample);
	if (has_call_stack)
		add_call_stack(out, &sample->branches);
	else if (fields & PERF_SAMPLE_BRANCH_STACK)
		add_branches(out, &sample->branches);
}

void dump_add_sample_fields(struct strbuf *out, const struct record *record, unsigned machine)
{
	const struct sample *sample = &record->sample;
	const bool is_late = record_is_user_data(record);
	const uint64_t fields =
		is_late ? record->user_data_fields : record->event->attr.sample_type;

	add_stacks(out, record, fields);
	add_registers(out, "user", &sample->user_registers, machine);
	add_registers(out, "intr", &sample->interrupt_registers, machine);
	if (fields & PERF_SAMPLE_STACK_USER)
		add_user_stack(out, record);
	add_memory_fields(out, sample, fields);
	if (fields & PERF_SAMPLE_TRANSACTION)
		strbuf_addf(out, "... transaction: %" PRIx64 "\n", sample->transaction);
	if (fields & PERF_SAMPLE_READ)
		add_reads(out, sample);
	if (is_late)
		return;
	if (sample->user_part != USER_PART_INLINE)
		strbuf_addf(out, "... user data ID: %" PRIu64 "\n", sample->user_data_id);
	else if (record->event->user_data != USER_DATA_INLINE)
		strbuf_add_text(out, "... user data ID: N/A\n");
}
