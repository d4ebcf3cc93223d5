#include "ui/script/text.h"

#include "ui/inspect/record-text.h"
#include "ui/inspect/sample-names.h"
#include "ui/script/branches.h"
#include "ui/text/units.h"
#include "util/base/text.h"
#include "util/data/data-src.h"
#include "util/data/sizes.h"
#include "util/tracepoint/tracing.h"

#define COMM_WIDTH 16
#define NARROW_COMM_WIDTH 8
#define TID_WIDTH 5
#define MISC_WIDTH 6
#define PERIOD_WIDTH 10
#define WORD_WIDTH 16

void script_text_init(struct script_text *text, const struct script_context *context,
		      struct output *output)
{
	const struct recording *recording = context->session->recording;

	*text = (struct script_text){
		.context = context,
		.machine = features_elf_machine(&recording->features),
	};
	text->writer = (struct batch_writer){ output, context->session->options.jobs,
					      STREAM_BACKLOG, frame_texts_show };
	vector_for_each(event, &recording->events.list)
		text->event_width = MAX(text->event_width, (int)strlen((*event)->name));
}

void script_text_deinit(struct script_text *text)
{
	batch_writer_deinit(&text->writer);
	frame_texts_deinit(&text->frames);
	code_cache_deinit(&text->code);
}

static void add_task(struct strbuf *out, const struct script_row *row, bool narrow)
{
	const uint32_t fields = row->style->fields;

	if ((fields & SHOW_COMM) && narrow) {
		const char *name = row->thread->comm->text;

		strbuf_repeat(out, ' ', NARROW_COMM_WIDTH - text_width(name));
		strbuf_add(out, name, text_fit(name, NARROW_COMM_WIDTH));
		strbuf_add_char(out, ' ');
	} else if (fields & SHOW_COMM) {
		strbuf_add_padded(out, row->thread->comm->text,
				  row->style->shows_stack ? 0 : COMM_WIDTH);
		strbuf_add_char(out, ' ');
	}
	if (fields & SHOW_PID) {
		strbuf_add_signed(out, row->at.pid, TID_WIDTH);
		strbuf_add_char(out, fields & SHOW_TID ? '/' : ' ');
	}
	if (fields & SHOW_TID) {
		strbuf_add_signed(out, row->at.tid, fields & SHOW_PID ? -TID_WIDTH : TID_WIDTH);
		strbuf_add_char(out, ' ');
	}
}

static void add_cpu(struct strbuf *out, int32_t cpu, bool narrow)
{
	if (narrow) {
		strbuf_add_signed(out, cpu, 3);
		strbuf_add_char(out, ' ');
		return;
	}
	strbuf_add_char(out, '[');
	if (cpu < 0)
		strbuf_add_text(out, "-01");
	else
		strbuf_add_zero_padded(out, (uint64_t)cpu, 3);
	strbuf_add_text(out, "] ");
}

/* The columns that samples and other records share. */
static void add_start(struct strbuf *out, const struct script_context *context,
		      const struct script_row *row)
{
	const uint32_t fields = row->style->fields;
	const int decimals = context->options->nanoseconds ? 9 : 6;

	add_task(out, row, context->options->narrow);
	if (fields & SHOW_CPU)
		add_cpu(out, row->at.cpu, context->options->narrow);
	if (fields & SHOW_MISC) {
		const size_t start = out->length;

		script_add_misc(out, row);
		strbuf_repeat(out, ' ', MISC_WIDTH - (ptrdiff_t)(out->length - start));
	}
	if (fields & SHOW_TOD) {
		add_time_of_day(out, script_time_of_day(context, row), decimals);
		strbuf_add_char(out, ' ');
	}
	if (fields & SHOW_TIME) {
		add_seconds(out, row->shown_time, decimals, decimals + 6);
		strbuf_add_text(out, ": ");
	}
}

static void add_event(struct strbuf *out, const struct script_text *text,
		      const struct script_row *row)
{
	const uint32_t fields = row->style->fields;

	if (fields & SHOW_PERIOD) {
		strbuf_add_unsigned(out, row->sample->period, PERIOD_WIDTH);
		strbuf_add_char(out, ' ');
	}
	if (fields & SHOW_EVENT) {
		strbuf_add_padded(out, row->event->name, text->event_width);
		strbuf_add_text(out, ": ");
	}
	if (fields & SHOW_UDID) {
		if (script_row_has_user_data_id(row))
			strbuf_add_unsigned(out, row->sample->user_data_id, WORD_WIDTH);
		else
			strbuf_add_padded(out, "N/A", WORD_WIDTH);
		strbuf_add_char(out, ' ');
	}
	if ((fields & SHOW_TRACE) && row->event->tracepoint && row->sample->raw.size)
		tracepoint_add_payload(row->event->tracepoint, row->sample->raw, out);
}

static void add_data_address(struct strbuf *out, const struct script_context *context,
			     const struct script_row *row)
{
	const uint32_t fields = row->style->fields;

	strbuf_add_hex(out, row->sample->address, WORD_WIDTH);
	if (!row->style->names_address || !(fields & (SHOW_SYM | SHOW_DSO)))
		return;

	const struct frame *frame = script_data_frame(context, row);

	if (fields & SHOW_SYM) {
		strbuf_add_char(out, ' ');
		frame_add_symbol(out, frame, fields & SHOW_SYMOFF);
	}
	if (fields & SHOW_DSO) {
		strbuf_add_char(out, ' ');
		frame_add_dso(out, context, frame);
	}
}

static void add_data_source(struct strbuf *out, struct script_text *text, uint64_t data_src)
{
	const size_t start = out->length;

	strbuf_add_hex(out, data_src, WORD_WIDTH);
	strbuf_add_char(out, ' ');
	data_src_add_all(out, data_src);
	text->data_src_width = MAX(text->data_src_width, out->length - start);
	strbuf_repeat(out, ' ', (ptrdiff_t)(start + text->data_src_width - out->length));
}

static void add_access(struct strbuf *out, struct script_text *text, const struct script_row *row)
{
	const uint32_t fields = row->style->fields;

	if (fields & SHOW_ADDR)
		add_data_address(out, text->context, row);
	if (fields & SHOW_DATA_SRC)
		add_data_source(out, text, row->sample->data_src);
	if (fields & SHOW_WEIGHT)
		strbuf_add_unsigned(out, row->sample->weight, WORD_WIDTH);
	if (fields & SHOW_INS_LAT)
		strbuf_add_unsigned(out, row->sample->instruction_latency, WORD_WIDTH);
	if (fields & SHOW_CGROUP)
		strbuf_addf(out, " %s", script_cgroup(text->context, row) ?: "unknown");
}

static void add_code(struct strbuf *out, struct script_text *text, const struct script_row *row)
{
	if (row->style->shows_stack) {
		strbuf_add_char(out, '\n');
		frame_texts_add_stack(&text->frames, text->context, row, &text->writer);
	} else if (row->style->fields & SHOW_IP) {
		strbuf_add_char(out, ' ');
		strbuf_add_hex(out, row->sample->ip, WORD_WIDTH);
		frame_texts_add_leaf(&text->frames, text->context, row, &text->writer);
	}
}

static void add_registers(struct strbuf *out, const struct registers *registers, unsigned machine)
{
	uint64_t value;

	if (!registers->abi)
		return;
	strbuf_add_text(out, " ABI:");
	strbuf_add_unsigned(out, registers->abi, 0);
	strbuf_add_char(out, ' ');
	for (unsigned number = 0; number < 64; number++) {
		if (!registers_get(registers, number, &value))
			continue;
		register_add_name(out, machine, number, 5);
		strbuf_add_text(out, ":0x");
		strbuf_add_hex(out, value, 0);
		strbuf_add_char(out, ' ');
	}
}

void script_add_instruction(struct strbuf *out, struct code_point point)
{
	for (size_t i = 0; i < code_instruction(point)->length; i++)
		strbuf_addf(out, "%s%02x", i ? " " : "", code_bytes(point)[i]);
}

static void add_instruction(struct strbuf *out, struct script_text *text,
			    const struct script_row *row)
{
	struct code_point point;

	if (code_find(&text->code, row->leaf, &point) != CODE_FOUND)
		return;
	if (row->style->fields & SHOW_INSNLEN)
		strbuf_addf(out, " ilen: %u", code_instruction(point)->length);
	if (row->style->fields & SHOW_INSN) {
		strbuf_add_text(out, " insn: ");
		script_add_instruction(out, point);
	}
}

static void add_end(struct strbuf *out, struct script_text *text, const struct script_row *row)
{
	const uint32_t fields = row->style->fields;
	const struct sample *sample = row->sample;

	if (fields & SHOW_IREGS)
		add_registers(out, &sample->interrupt_registers, text->machine);
	if (fields & SHOW_UREGS)
		add_registers(out, &sample->user_registers, text->machine);
	if (fields & SHOW_BRANCHES)
		script_add_branches(out, text->context, row);
	if (fields & SHOW_INSTRUCTION)
		add_instruction(out, text, row);
	if (fields & SHOW_PHYS_ADDR)
		strbuf_add_hex(out, sample->physical_address, WORD_WIDTH);
	if (fields & SHOW_DATA_PAGE_SIZE) {
		strbuf_add_char(out, ' ');
		add_page_size(out, sample->data_page_size);
	}
	if (fields & SHOW_CODE_PAGE_SIZE) {
		strbuf_add_char(out, ' ');
		add_page_size(out, sample->code_page_size);
	}
}

static void add_record(struct strbuf *out, struct script_text *text, const struct script_row *row)
{
	if (row->record->type == PERF_RECORD_LOST)
		strbuf_addf(out, "PERF_RECORD_LOST lost %" PRIu64, row->record->lost.count);
	else
		record_add_text(out, row->record);
	if (row->sample && row->style->shows_stack)
		add_code(out, text, row);
}

struct error *script_text_show_row(struct script_text *text, const struct script_row *row)
{
	struct strbuf *out = &text->writer.batch.text;

	if (row->thread)
		add_start(out, text->context, row);
	if (row->record) {
		add_record(out, text, row);
	} else {
		add_event(out, text, row);
		add_access(out, text, row);
		add_code(out, text, row);
		add_end(out, text, row);
	}
	strbuf_add_char(out, '\n');
	return batch_writer_check(&text->writer);
}
