#include "ui/script/json.h"

#include "ui/inspect/record-text.h"
#include "ui/inspect/sample-names.h"
#include "ui/script/json-frames.h"
#include "ui/text/json-line.h"
#include "ui/text/json.h"
#include "util/data/data-src.h"
#include "util/tracepoint/tracing.h"

static void put_branch_place(struct strbuf *out, const char *key,
			     const struct script_context *context, const struct script_row *row,
			     uint64_t address)
{
	const uint32_t fields = row->style->fields;
	const struct frame *frame = script_branch_frame(context, row, address);

	json_put_raw(out, key, "{");
	json_put_address(out, "address", address);
	if (fields & SHOW_BRSTACKOFF)
		json_put_address(out, "dso_offset", script_branch_offset(frame));
	frame_put_names(out, frame,
			(fields & SHOW_DSO) |
				(fields & SHOW_BRSTACKSYM ? SHOW_SYM | SHOW_SYMOFF : 0));
	strbuf_add_char(out, '}');
}

static void put_branches(struct strbuf *out, const struct script_context *context,
			 const struct script_row *row)
{
	json_put_raw(out, "branches", "[");
	for (size_t i = 0; i < row->sample->branches.count; i++) {
		const struct branch_entry *entry = &row->sample->branches.entries[i];
		const char *type = branch_type_name(entry->flags);

		json_put_raw(out, NULL, "{");
		put_branch_place(out, "from", context, row, entry->from);
		put_branch_place(out, "to", context, row, entry->to);
		json_put_boolean(out, "predicted", entry->flags & BRANCH_PREDICTED);
		json_put_boolean(out, "mispredicted", entry->flags & BRANCH_MISPREDICTED);
		json_put_boolean(out, "in_tx", entry->flags & BRANCH_IN_TRANSACTION);
		json_put_boolean(out, "abort", entry->flags & BRANCH_ABORT);
		json_put_unsigned(out, "cycles", BRANCH_CYCLES(entry->flags));
		json_put_text(out, "type", *type ? type : NULL);
		strbuf_add_char(out, '}');
	}
	strbuf_add_char(out, ']');
}

static struct json_object *registers_json(const struct registers *registers, unsigned machine)
{
	struct json_object *values = json_new_object();
	AUTO_STRBUF struct strbuf name = { 0 };
	uint64_t value;

	for (unsigned number = 0; number < 64; number++) {
		if (!registers_get(registers, number, &value))
			continue;
		name.length = 0;
		register_add_name(&name, machine, number, 0);
		json_set(values, strbuf_text(&name), json_address(value));
	}
	return values;
}

static void put_start(struct strbuf *out, const struct script_context *context,
		      const struct script_row *row)
{
	const uint32_t fields = row->style->fields;

	if (fields & SHOW_COMM)
		json_put_text(out, "comm", row->thread->comm->text);
	if (fields & SHOW_PID)
		json_put_signed(out, "pid", row->at.pid);
	if (fields & SHOW_TID)
		json_put_signed(out, "tid", row->at.tid);
	if (fields & SHOW_CPU)
		json_put_signed(out, "cpu", row->at.cpu);
	if (fields & SHOW_TIME)
		json_put_unsigned(out, "time", row->shown_time);
	if (fields & SHOW_TOD)
		json_put_unsigned(out, "tod", script_time_of_day(context, row));
	if (fields & SHOW_MISC) {
		AUTO_STRBUF struct strbuf misc = { 0 };

		script_add_misc(&misc, row);
		json_put_text(out, "misc", strbuf_text(&misc));
	}
}

static void put_payload(struct strbuf *out, const struct sample *sample)
{
	const struct tracepoint *tracepoint = sample->event->tracepoint;
	struct json_object *values = json_new_object();
	AUTO_STRBUF struct strbuf text = { 0 };
	size_t count;
	const struct trace_field *fields = tracepoint_fields(tracepoint, &count);

	for (const struct trace_field *field = fields; field < fields + count; field++) {
		int64_t number;

		if (!trace_field_is_number(field) || field->is_pointer ||
		    !trace_field_number(field, sample->raw, &number)) {
			trace_field_add_raw(field, sample->raw, &text);
			json_set(values, field->name, json_text(strbuf_text(&text)));
			text.length = 0;
		} else {
			json_set(values, field->name,
				 field->is_signed ? json_signed(number)
						  : json_unsigned((uint64_t)number));
		}
	}
	tracepoint_add_payload(tracepoint, sample->raw, &text);
	json_put_text(out, "trace", strbuf_text(&text));
	json_put(out, "fields", values);
}

static void put_event(struct strbuf *out, const struct script_row *row)
{
	const uint32_t fields = row->style->fields;

	if (fields & SHOW_EVENT)
		json_put_text(out, "event", row->event->name);
	if (fields & SHOW_PERIOD)
		json_put_unsigned(out, "period", row->sample->period);
	if (fields & SHOW_UDID)
		json_put_if_known(out, "udid", script_row_has_user_data_id(row),
				  row->sample->user_data_id);
	if ((fields & SHOW_TRACE) && row->event->tracepoint && row->sample->raw.size)
		put_payload(out, row->sample);
}

static void put_access(struct strbuf *out, const struct script_context *context,
		       const struct script_row *row)
{
	const uint32_t fields = row->style->fields;
	const struct sample *sample = row->sample;

	if (fields & SHOW_ADDR)
		json_put_address(out, "addr", sample->address);
	if ((fields & SHOW_ADDR) && row->style->names_address) {
		json_put_raw(out, "data", "{");
		frame_put_names(out, script_data_frame(context, row), fields);
		strbuf_add_char(out, '}');
	}
	if (fields & SHOW_DATA_SRC) {
		AUTO_STRBUF struct strbuf source = { 0 };

		data_src_add_all(&source, sample->data_src);
		json_put_address(out, "data_src", sample->data_src);
		json_put_text(out, "data_src_text", strbuf_text(&source));
	}
	if (fields & SHOW_WEIGHT)
		json_put_unsigned(out, "weight", sample->weight);
	if (fields & SHOW_INS_LAT)
		json_put_unsigned(out, "ins_lat", sample->instruction_latency);
	if (fields & SHOW_CGROUP)
		json_put_text(out, "cgroup", script_cgroup(context, row));
	if (fields & SHOW_PHYS_ADDR)
		json_put_address(out, "phys_addr", sample->physical_address);
	if (fields & SHOW_DATA_PAGE_SIZE)
		json_put_unsigned(out, "data_page_size", sample->data_page_size);
	if (fields & SHOW_CODE_PAGE_SIZE)
		json_put_unsigned(out, "code_page_size", sample->code_page_size);
}

static void put_instruction(struct strbuf *out, struct script_text *text,
			    const struct script_row *row)
{
	AUTO_STRBUF struct strbuf bytes = { 0 };
	struct code_point point;
	const bool is_known = code_find(&text->code, row->leaf, &point) == CODE_FOUND;

	if (is_known)
		script_add_instruction(&bytes, point);
	if (row->style->fields & SHOW_INSNLEN)
		json_put_if_known(out, "insnlen", is_known,
				  is_known ? code_instruction(point)->length : 0);
	if (row->style->fields & SHOW_INSN)
		json_put_text(out, "insn", is_known ? strbuf_text(&bytes) : NULL);
}

static void put_code(struct strbuf *out, struct script_text *text, const struct script_row *row)
{
	const uint32_t fields = row->style->fields;

	if (fields & SHOW_IP) {
		json_put_address(out, "ip", row->sample->ip);
		frame_texts_add_leaf(&text->frames, text->context, row, &text->writer);
	}
	if (fields & SHOW_IREGS)
		json_put(out, "iregs",
			 registers_json(&row->sample->interrupt_registers, text->machine));
	if (fields & SHOW_UREGS)
		json_put(out, "uregs", registers_json(&row->sample->user_registers, text->machine));
	if (fields & SHOW_BRANCHES)
		put_branches(out, text->context, row);
	if (fields & SHOW_INSTRUCTION)
		put_instruction(out, text, row);
}

static void put_record(struct strbuf *out, const struct script_row *row)
{
	AUTO_STRBUF struct strbuf text = { 0 };

	record_add_text(&text, row->record);
	json_put_text(out, "text", strbuf_text(&text));
	if (row->sample)
		json_put_unsigned(out, "udid", row->sample->user_data_id);
}

struct error *script_json_show_row(struct script_text *text, const struct script_row *row,
				   bool is_first)
{
	struct strbuf *out = &text->writer.batch.text;

	strbuf_add_text(out, is_first ? "{" : ",\n{");
	json_put_text(out, "type",
		      record_type_name(row->record ? row->record->type : PERF_RECORD_SAMPLE));
	if (row->thread)
		put_start(out, text->context, row);
	if (row->record) {
		put_record(out, row);
	} else {
		put_event(out, row);
		put_access(out, text->context, row);
		put_code(out, text, row);
	}
	if (row->sample && row->style->shows_stack) {
		json_put_raw(out, "stack", "[");
		frame_texts_add_stack(&text->frames, text->context, row, &text->writer);
		strbuf_add_char(out, ']');
	}
	strbuf_add_char(out, '}');
	return batch_writer_check(&text->writer);
}
