#include "ui/script/json.h"

#include "ui/inspect/record-text.h"
#include "ui/inspect/sample-names.h"
#include "util/data/data-src.h"
#include "util/tracepoint/tracing.h"

/* Takes the text, and leaves the buffer empty. */
static struct json_object *json_from(struct strbuf *text)
{
	AUTO_FREE char *taken = strbuf_take(text);

	return json_text(taken);
}

static void set_names(struct json_object *object, const struct call *call, uint64_t address,
		      uint32_t fields)
{
	const struct dso *dso = call->frame->dso;

	if (fields & SHOW_SYM)
		json_set(object, "symbol",
			 call->symbol ? json_text(symbol_name(call->symbol)) : NULL);
	if (fields & SHOW_SYMOFF) {
		const struct symbol *function = frame_symbol(call->frame);

		json_set(object, "offset",
			 function ? json_unsigned(address - function->start) : NULL);
	}
	if (fields & SHOW_DSO)
		json_set(object, "dso", dso ? json_text(dso->name) : NULL);
}

static void set_frame_names(struct json_object *object, const struct frame *frame, uint32_t fields)
{
	set_names(object, &(const struct call){ frame, frame_symbol(frame) }, frame->address,
		  fields);
}

static void set_line(struct json_object *object, const struct script_context *context,
		     struct source_line line)
{
	json_set(object, "file",
		 line.file ? json_text(script_source_file(context, line.file)) : NULL);
	json_set(object, "line", line.file ? json_unsigned(line.line) : NULL);
}

static struct json_object *call_json(const struct script_context *context,
				     const struct event_style *style, const struct call *call)
{
	struct json_object *object = json_new_object();

	json_set(object, "address", json_address(script_frame_address(style, call->frame)));
	set_names(object, call, script_dso_address(style, call->frame), style->fields);
	if (style->fields & SHOW_SRCLINE)
		set_line(object, context, call_source_line(call));
	if (call->symbol && call->symbol->inlined)
		json_set(object, "inlined", json_boolean(true));
	return object;
}

static struct json_object *stack_json(const struct script_context *context,
				      const struct script_row *row)
{
	const bool inlines = context->options->stacks.inlines;
	struct json_object *calls = json_new_array();

	for (size_t i = 0; i < row->depth; i++) {
		for (size_t level = 0; level < frame_call_count(row->nodes[i].frame, inlines);
		     level++) {
			const struct call call = frame_call(row->nodes[i].frame, inlines, level);

			json_push(calls, call_json(context, row->style, &call));
		}
	}
	return calls;
}

static struct json_object *branch_place_json(const struct script_context *context,
					     const struct script_row *row, uint64_t address)
{
	const uint32_t fields = row->style->fields;
	const struct frame *frame = script_branch_frame(context, row, address);
	struct json_object *place = json_new_object();

	json_set(place, "address", json_address(address));
	if (fields & SHOW_BRSTACKOFF)
		json_set(place, "dso_offset", json_address(script_branch_offset(frame)));
	set_frame_names(place, frame,
			(fields & SHOW_DSO) |
				(fields & SHOW_BRSTACKSYM ? SHOW_SYM | SHOW_SYMOFF : 0));
	return place;
}

static struct json_object *branches_json(const struct script_context *context,
					 const struct script_row *row)
{
	struct json_object *branches = json_new_array();

	for (size_t i = 0; i < row->sample->branches.count; i++) {
		const struct branch_entry *entry = &row->sample->branches.entries[i];
		const char *type = branch_type_name(entry->flags);
		struct json_object *branch = json_new_object();

		json_set(branch, "from", branch_place_json(context, row, entry->from));
		json_set(branch, "to", branch_place_json(context, row, entry->to));
		json_set(branch, "predicted", json_boolean(entry->flags & BRANCH_PREDICTED));
		json_set(branch, "mispredicted", json_boolean(entry->flags & BRANCH_MISPREDICTED));
		json_set(branch, "in_tx", json_boolean(entry->flags & BRANCH_IN_TRANSACTION));
		json_set(branch, "abort", json_boolean(entry->flags & BRANCH_ABORT));
		json_set(branch, "cycles", json_unsigned(BRANCH_CYCLES(entry->flags)));
		json_set(branch, "type", json_text(*type ? type : NULL));
		json_push(branches, branch);
	}
	return branches;
}

static struct json_object *registers_json(const struct script_context *context,
					  const struct registers *registers)
{
	const unsigned machine = features_elf_machine(&context->session->recording->features);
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

static void set_start(struct json_object *object, const struct script_context *context,
		      const struct script_row *row)
{
	const uint32_t fields = row->style->fields;
	struct strbuf misc = { 0 };

	if (fields & SHOW_COMM)
		json_set(object, "comm", json_text(row->thread->comm->text));
	if (fields & SHOW_PID)
		json_set(object, "pid", json_signed(row->at.pid));
	if (fields & SHOW_TID)
		json_set(object, "tid", json_signed(row->at.tid));
	if (fields & SHOW_CPU)
		json_set(object, "cpu", json_signed(row->at.cpu));
	if (fields & SHOW_TIME)
		json_set(object, "time", json_unsigned(row->shown_time));
	if (fields & SHOW_TOD)
		json_set(object, "tod", json_unsigned(script_time_of_day(context, row)));
	if (fields & SHOW_MISC) {
		script_add_misc(&misc, row);
		json_set(object, "misc", json_from(&misc));
	}
}

static void set_payload(struct json_object *object, const struct sample *sample)
{
	const struct tracepoint *tracepoint = sample->event->tracepoint;
	struct json_object *values = json_new_object();
	struct strbuf text = { 0 };
	size_t count;
	const struct trace_field *fields = tracepoint_fields(tracepoint, &count);

	for (const struct trace_field *field = fields; field < fields + count; field++) {
		int64_t number;

		if (!trace_field_is_number(field) || field->is_pointer ||
		    !trace_field_number(field, sample->raw, &number)) {
			trace_field_add_raw(field, sample->raw, &text);
			json_set(values, field->name, json_from(&text));
		} else {
			json_set(values, field->name,
				 field->is_signed ? json_signed(number)
						  : json_unsigned((uint64_t)number));
		}
	}
	tracepoint_add_payload(tracepoint, sample->raw, &text);
	json_set(object, "trace", json_from(&text));
	json_set(object, "fields", values);
}

static void set_event(struct json_object *object, const struct script_row *row)
{
	const uint32_t fields = row->style->fields;

	if (fields & SHOW_EVENT)
		json_set(object, "event", json_text(row->event->name));
	if (fields & SHOW_PERIOD)
		json_set(object, "period", json_unsigned(row->sample->period));
	if (fields & SHOW_UDID)
		json_set(object, "udid",
			 script_row_has_user_data_id(row) ? json_unsigned(row->sample->user_data_id)
							  : NULL);
	if ((fields & SHOW_TRACE) && row->event->tracepoint && row->sample->raw.size)
		set_payload(object, row->sample);
}

static void set_access(struct json_object *object, const struct script_context *context,
		       const struct script_row *row)
{
	const uint32_t fields = row->style->fields;
	const struct sample *sample = row->sample;
	struct strbuf source = { 0 };

	if (fields & SHOW_ADDR)
		json_set(object, "addr", json_address(sample->address));
	if ((fields & SHOW_ADDR) && row->style->names_address) {
		struct json_object *data = json_new_object();

		set_frame_names(data, script_data_frame(context, row), fields);
		json_set(object, "data", data);
	}
	if (fields & SHOW_DATA_SRC) {
		data_src_add_all(&source, sample->data_src);
		json_set(object, "data_src", json_address(sample->data_src));
		json_set(object, "data_src_text", json_from(&source));
	}
	if (fields & SHOW_WEIGHT)
		json_set(object, "weight", json_unsigned(sample->weight));
	if (fields & SHOW_INS_LAT)
		json_set(object, "ins_lat", json_unsigned(sample->instruction_latency));
	if (fields & SHOW_PHYS_ADDR)
		json_set(object, "phys_addr", json_address(sample->physical_address));
	if (fields & SHOW_DATA_PAGE_SIZE)
		json_set(object, "data_page_size", json_unsigned(sample->data_page_size));
	if (fields & SHOW_CODE_PAGE_SIZE)
		json_set(object, "code_page_size", json_unsigned(sample->code_page_size));
}

static void set_code(struct json_object *object, const struct script_context *context,
		     const struct script_row *row)
{
	const uint32_t fields = row->style->fields;

	if (fields & SHOW_IP) {
		json_set(object, "ip", json_address(row->sample->ip));
		set_frame_names(object, row->leaf, fields);
		if (fields & SHOW_SRCLINE)
			set_line(object, context, frame_source_line(row->leaf));
	}
	if (fields & SHOW_IREGS)
		json_set(object, "iregs",
			 registers_json(context, &row->sample->interrupt_registers));
	if (fields & SHOW_UREGS)
		json_set(object, "uregs", registers_json(context, &row->sample->user_registers));
	if (fields & SHOW_BRANCHES)
		json_set(object, "branches", branches_json(context, row));
}

struct json_object *script_row_json(const struct script_context *context,
				    const struct script_row *row)
{
	struct json_object *object = json_new_object();
	struct strbuf text = { 0 };

	json_set(object, "type",
		 json_text(record_type_name(row->record ? row->record->type : PERF_RECORD_SAMPLE)));
	if (row->thread)
		set_start(object, context, row);
	if (row->record) {
		record_add_text(&text, row->record);
		json_set(object, "text", json_from(&text));
		if (row->sample)
			json_set(object, "udid", json_unsigned(row->sample->user_data_id));
	} else {
		set_event(object, row);
		set_access(object, context, row);
		set_code(object, context, row);
	}
	if (row->sample && row->style->shows_stack)
		json_set(object, "stack", stack_json(context, row));
	return object;
}
