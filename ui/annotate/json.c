#include "ui/annotate/views.h"

static struct json_object *json_sum(const struct annotation *annotation, size_t column,
				    struct sample_sum sum, struct share_basis basis)
{
	struct json_object *object = json_new_object();

	json_set(object, "samples", json_unsigned(sum.samples));
	json_set(object, "period", json_unsigned(sum.period));
	json_set(object, "percent", json_real(annotation_percent(annotation, column, sum, basis)));
	return object;
}

/* Each key has an array, with an element for each event. */
static void set_weights(struct json_object *object, const struct annotation *annotation,
			const struct code_weight *weights, bool with_calls)
{
	const struct share_basis basis = { annotation->annotator->options->percent_type,
					   with_calls };
	const bool knows_calls = annotate_knows_calls(annotation->annotator);
	struct json_object *self = json_new_array(), *estimate = json_new_array();
	struct json_object *calls = knows_calls ? json_new_array() : NULL;

	for (size_t column = 0; column < annotation_columns(annotation); column++) {
		const struct code_weight *own = &weights[column];

		json_push(self, json_sum(annotation, column, own->self, basis));
		if (knows_calls)
			json_push(calls, json_sum(annotation, column, own->calls,
						  (struct share_basis){ basis.type, true }));
		json_push(estimate, annotation_has_skid(annotation, column) && !annotation->lack
					    ? json_sum(annotation, column, own->estimate, basis)
					    : NULL);
	}
	json_set(object, "self", self);
	json_set(object, "calls", calls);
	json_set(object, "estimate", estimate);
}

static void set_place(struct json_object *object, const struct annotated_line *line)
{
	json_set(object, "file", json_text(line->at.file));
	json_set(object, "line", line->at.file ? json_unsigned(line->at.line) : NULL);
	json_set(object, "inlined", json_text(line->inlined ? symbol_name(line->inlined) : NULL));
}

static struct json_object *json_named(uint64_t address, const char *name)
{
	struct json_object *object = json_new_object();

	json_set(object, "address", json_address(address));
	json_set(object, "name", json_text(name));
	return object;
}

static struct json_object *json_branch(const struct branch_tally *branch)
{
	struct json_object *object = json_new_object(), *blocks = json_new_array();

	json_set(object, "taken", json_unsigned(branch->taken));
	json_set(object, "reached", json_unsigned(branch->reached));
	json_set(object, "taken_when_reached", json_unsigned(branch->taken_when_reached));
	json_set(object, "mispredicted",
		 branch->judged ? json_unsigned(branch->mispredicted) : NULL);
	vector_for_each(block, &branch->blocks) {
		struct json_object *element = json_new_object();

		json_set(element, "start", json_address(block->start));
		json_set(element, "runs", json_unsigned(block->runs));
		json_set(element, "cycles", json_unsigned(block->cycles));
		json_push(blocks, element);
	}
	json_set(object, "blocks", blocks);
	return object;
}

static struct json_object *json_instruction(const struct annotation *annotation,
					    const struct annotated_instruction *instruction)
{
	static const char *const flows[] = { "next", "call", "branch", "jump", "return" };
	static const char *const kinds[] = { "instruction", "unknown", "data" };
	const struct asm_line *code = &instruction->code;
	struct json_object *object = json_new_object();
	AUTO_STRBUF struct strbuf text = { 0 }, bytes = { 0 };

	annotate_add_instruction(&text, &(struct annotate_style){ annotation }, instruction);
	for (uint8_t i = 0; i < code->length; i++)
		strbuf_addf(&bytes, "%02x", code->bytes[i]);
	json_set(object, "address", json_address(code->address));
	json_set(object, "offset", json_unsigned(instruction->offset));
	json_set(object, "bytes", json_text(strbuf_text(&bytes)));
	json_set(object, "text", json_text(strbuf_text(&text)));
	json_set(object, "kind", json_text(kinds[code->kind]));
	json_set(object, "flow", json_text(flows[code->flow]));
	json_set(object, "target",
		 code->has_target ? json_named(code->target, instruction->target_name) : NULL);
	json_set(object, "reference",
		 code->has_reference ? json_named(code->reference, instruction->reference_name)
				     : NULL);
	if (annotation->annotator->options->shows_types)
		json_set(object, "data_type", json_text(instruction->data_type));
	json_set(object, "loop_depth", json_unsigned(instruction->loop_depth));
	set_place(object, instruction->line);
	set_weights(object, annotation, instruction->weights, false);
	json_set(object, "branch", instruction->branch ? json_branch(instruction->branch) : NULL);
	return object;
}

static struct json_object *json_line(const struct annotation *annotation,
				     const struct annotated_line *line)
{
	static const char *const states[] = { "missing", "found", "newer", "different" };
	struct json_object *object = json_new_object();

	set_place(object, line);
	json_set(object, "level", json_unsigned(line->level));
	json_set(object, "text", json_text(line->text));
	json_set(object, "source", json_text(line->file ? states[line->file->state] : NULL));
	json_set(object, "has_code", json_boolean(line->has_code));
	set_weights(object, annotation, line->weights, true);
	return object;
}

static struct json_object *json_events(const struct annotation *annotation)
{
	const struct share_basis of_all = { PERCENT_GLOBAL_PERIOD };
	struct json_object *events = json_new_array();

	for (size_t column = 0; column < annotation_columns(annotation); column++) {
		const struct code_weight *weight = &annotation->function->weights[column];
		struct json_object *event = json_new_object();

		json_set(event, "name",
			 json_text(annotation->annotator->metrics.items[column]->name));
		json_set(event, "self", json_sum(annotation, column, weight->self, of_all));
		json_set(event, "with_calls",
			 annotate_knows_calls(annotation->annotator)
				 ? json_sum(annotation, column, weight->total, of_all)
				 : NULL);
		json_push(events, event);
	}
	return events;
}

void annotate_write_json(struct json_writer *writer, const struct annotation *annotation)
{
	const struct sampled_function *function = annotation->function;

	json_begin_object(writer, NULL);
	json_write(writer, "symbol", json_text(function->symbol ? annotation->name : NULL));
	json_write(writer, "dso", json_text(function->dso->name));
	json_write(writer, "address", json_address(annotation->instructions.items[0].code.address));
	json_write(writer, "size", json_unsigned(function->size));
	json_write(writer, "events", json_events(annotation));
	json_write(writer, "unfit_branch_records", json_unsigned(annotation->broken_runs));
	json_begin_array(writer, "instructions");
	vector_for_each(instruction, &annotation->instructions)
		json_write(writer, NULL, json_instruction(annotation, instruction));
	json_end(writer);
	json_begin_array(writer, "lines");
	vector_for_each(line, &annotation->lines)
		json_write(writer, NULL, json_line(annotation, *line));
	json_end(writer);
	json_end(writer);
}
