#include "util/annotate/steps.h"

#define LARGEST_FUNCTION (4 * MIB)

struct function_offsets {
	VECTOR(uint64_t) list;
};

/* A return address stands for the call before it. */
static uint64_t offset_of(const struct sampled_function *function, const struct frame *frame)
{
	const uint64_t offset = frame->address - function->start;

	return offset - (frame->is_return_address && offset);
}

/* Sorted, and moved by `base`. */
static void list_sampled_offsets(const struct annotation *annotation, bool with_calls,
				 uint64_t base, struct function_offsets *offsets)
{
	const struct sampled_function *function = annotation->function;
	CLEANUP(table_deinit) struct table seen = { 0 };

	vector_for_each(use, &function->rows) {
		for (size_t i = 0; i < (with_calls ? stack_place_count(use->stack) : 1); i++) {
			const struct frame *frame = stack_place(use->stack, i);
			const uint64_t offset = offset_of(function, frame);

			if (annotator_function_of(annotation->annotator, frame) != function ||
			    (frame->is_return_address && !with_calls) || table_get(&seen, offset))
				continue;
			table_add(&seen, offset, use);
			vector_push(&offsets->list, base + offset);
		}
	}
	vector_sort(&offsets->list, compare_u64);
}

static const char *name_at(struct annotation *annotation, const struct code_image *image,
			   uint64_t address)
{
	AUTO_STRBUF struct strbuf name = { 0 };
	const uint64_t offset = address - annotation->instructions.items[0].code.address;

	if (offset >= annotation->function->size || !annotation->function->symbol) {
		if (!code_image_add_name(image, address, &name))
			return NULL;
	} else if (offset) {
		strbuf_addf(&name, "%s+%#" PRIx64, annotation->name, offset);
	} else {
		return annotation->name;
	}
	return arena_strdup(&annotation->arena, strbuf_text(&name));
}

static void name_addresses(struct annotation *annotation, const struct code_image *image)
{
	vector_for_each(instruction, &annotation->instructions) {
		struct asm_line *code = &instruction->code;

		if (code->has_target)
			instruction->target_name = name_at(annotation, image, code->target);
		if (code->has_reference)
			instruction->reference_name = name_at(annotation, image, code->reference);
		if (code->may_be_number && !instruction->reference_name)
			code->has_reference = false;
	}
}

static void note_doubts(const struct annotation *annotation, const struct code_image *image)
{
	const struct sampled_function *function = annotation->function;
	struct notes *notes = annotation->annotator->profile->session->notes;

	if (!function->has_bounds)
		notes_add(
			notes, NOTE_WARNING,
			"%s has code without symbols or call-frame rules: the sampled stretches are shown, not functions",
			function->dso->short_name);
	if (image->machine == EM_ARM && !function->symbol && !image->elf_code.has_all_regions)
		notes_add(
			notes, NOTE_WARNING,
			"%s does not say which code is Thumb: unnamed code is taken to be like its neighbours",
			function->dso->short_name);
}

static struct error *read_code(struct annotation *annotation, const struct code_image *image)
{
	const struct sampled_function *function = annotation->function;
	const uint64_t address = code_image_address(image, function->start);
	AUTO_STRBUF struct strbuf bytes = { 0 };
	AUTO_VECTOR struct function_offsets starts = { 0 };
	AUTO_VECTOR struct asm_lines lines = { 0 };

	if (!image->lack && (!function->size || function->size > LARGEST_FUNCTION))
		return error_new(ERR_UNSUPPORTED,
				 "a function is empty, or past the limit of %zu MiB",
				 LARGEST_FUNCTION / MIB);
	TRY(code_image_read(image, function->start, function->size, &bytes));
	/* A sample proves that an instruction starts there, where their lengths vary. */
	if (image->machine != EM_AARCH64)
		list_sampled_offsets(annotation, false, address, &starts);
	TRY(disassemble(
		&(struct asm_request){ image, address,
				       arena_copy(&annotation->arena, bytes.bytes, bytes.length),
				       bytes.length, starts.list.items, starts.list.count,
				       annotation->annotator->options->syntax == SYNTAX_INTEL },
		&annotation->arena, &lines));
	vector_for_each(line, &lines.list)
		vector_push(&annotation->instructions,
			    (struct annotated_instruction){ *line, line->address - address });
	name_addresses(annotation, image);
	note_doubts(annotation, image);
	return NULL;
}

static void list_addresses(struct annotation *annotation, const struct code_image *image,
			   struct error *lack)
{
	AUTO_FREE char *message = error_message(lack);
	AUTO_VECTOR struct function_offsets offsets = { 0 };
	const uint64_t start = code_image_address(image, annotation->function->start);

	error_free(lack);
	annotation->lack = arena_strdup(&annotation->arena, message);
	list_sampled_offsets(annotation, true, 0, &offsets);
	vector_for_each(offset, &offsets.list) {
		const struct asm_line code = { start + *offset, .mnemonic = "", .operands = "" };

		vector_push(&annotation->instructions,
			    (struct annotated_instruction){ code, *offset });
	}
}

struct annotated_instruction *annotation_instruction_of(const struct annotation *annotation,
							const struct frame *frame)
{
	if (annotator_function_of(annotation->annotator, frame) != annotation->function)
		return NULL;
	return vector_floor(&annotation->instructions, offset,
			    offset_of(annotation->function, frame));
}

static void add_weights(struct annotation *annotation)
{
	vector_for_each(instruction, &annotation->instructions)
		instruction->weights = annotation_new_weights(annotation);
	vector_for_each(use, &annotation->function->rows) {
		for (size_t place = 0; place < stack_place_count(use->stack); place++) {
			struct annotated_instruction *instruction = annotation_instruction_of(
				annotation, stack_place(use->stack, place));

			if (!instruction)
				continue;
			code_weight_add(&instruction->weights[use->column], use->row, !place);
			for (struct annotated_line *line = instruction->line; line;
			     line = line->caller)
				code_weight_add(&line->weights[use->column], use->row, !place);
		}
	}
}

static void find_types(struct annotation *annotation)
{
	const struct sampled_function *function = annotation->function;
	AUTO_STRBUF struct strbuf text = { 0 };

	vector_for_each(instruction, &annotation->instructions) {
		const struct frame frame = { function->dso, function->start + instruction->offset };
		const struct typed_access access =
			typed_access_of(&annotation->annotator->accesses, &frame);

		if (access.outcome >= ACCESS_NONE || instruction->code.flow == ASM_RETURN ||
		    (instruction->code.flow == ASM_CALL && !access.type))
			continue;
		text.length = 0;
		typed_access_add_member(&text, &access);
		instruction->data_type = arena_strdup(&annotation->arena, strbuf_text(&text));
	}
}

void annotation_init(struct annotation *annotation, struct annotator *annotator,
		     struct sampled_function *function)
{
	const struct code_image *image = annotator_image(annotator, function->dso);
	AUTO_STRBUF struct strbuf name = { 0 };

	*annotation = (struct annotation){ annotator, function };
	sampled_function_add_name(&name, function);
	annotation->name = arena_strdup(&annotation->arena, strbuf_text(&name));

	struct error *lack = read_code(annotation, image);

	if (lack)
		list_addresses(annotation, image, lack);
	annotation_find_loops(annotation);
	annotation_find_lines(annotation);
	add_weights(annotation);
	if (annotation->lack)
		return;
	annotation_estimate_causes(annotation);
	annotation_count_branches(annotation);
	if (annotator->options->shows_types)
		find_types(annotation);
}

void annotation_deinit(struct annotation *annotation)
{
	vector_for_each(instruction, &annotation->instructions) {
		if (instruction->branch)
			vector_deinit(&instruction->branch->blocks);
	}
	vector_for_each(line, &annotation->lines)
		vector_deinit(&(*line)->inlined_lines);
	vector_deinit(&annotation->instructions);
	vector_deinit(&annotation->lines);
	arena_deinit(&annotation->arena);
}

double annotation_percent(const struct annotation *annotation, size_t column, struct sample_sum sum,
			  struct share_basis basis)
{
	const struct metric *metric = annotation->annotator->metrics.items[column];
	const struct code_weight *own = &annotation->function->weights[column];
	struct sample_sum whole = basis.with_calls ? own->total : own->self;

	if (percent_type_is_global(basis.type))
		whole = (struct sample_sum){ metric->weight, metric->samples };
	return percent_type_counts_hits(basis.type) ? percent_of(sum.samples, whole.samples)
						    : percent_of(sum.period, whole.period);
}
