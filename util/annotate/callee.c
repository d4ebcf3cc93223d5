#include "util/annotate/callee.h"

#include "util/base/text.h"

struct callee_weight {
	struct sampled_function *function;
	uint64_t period;
};

/* The function that the stacks most often have just inside this instruction. */
static struct sampled_function *sampled_callee(const struct annotation *annotation,
					       const struct annotated_instruction *instruction)
{
	CLEANUP(table_deinit) struct table by_function = { 0 };
	CLEANUP(arena_deinit) struct arena arena = { 0 };
	struct callee_weight best = { 0 };

	vector_for_each(use, &annotation->function->rows) {
		for (size_t place = 1; place < stack_place_count(use->stack); place++) {
			if (annotation_instruction_of(annotation, stack_place(use->stack, place)) !=
			    instruction)
				continue;

			struct sampled_function *function = annotator_function_of(
				annotation->annotator, stack_place(use->stack, place - 1));
			struct callee_weight *callee = table_get(&by_function, (uintptr_t)function);

			if (!callee) {
				callee = ARENA_NEW(&arena, struct callee_weight);
				callee->function = function;
				table_add(&by_function, (uintptr_t)function, callee);
			}
			callee->period += use->row->period;
			if (function && callee->period >= best.period)
				best = *callee;
		}
	}
	return best.function;
}

/* The sampled function that "puts@plt" or "puts@got" stands for. */
static struct sampled_function *imported_callee(const struct annotator *annotator, const char *name)
{
	if (!name || !(text_ends_with(name, "@plt") || text_ends_with(name, "@got")))
		return NULL;

	AUTO_FREE char *plain = xstrndup(name, strlen(name) - strlen("@plt"));

	vector_for_each(function, &annotator->functions.list) {
		if (sampled_function_has_name(*function, plain))
			return *function;
	}
	return NULL;
}

struct sampled_function *annotation_callee(const struct annotation *annotation,
					   const struct annotated_instruction *instruction)
{
	struct annotator *annotator = annotation->annotator;
	struct dso *dso = annotation->function->dso;
	const char *name = instruction->target_name ?: instruction->reference_name;
	struct sampled_function *direct = NULL;
	uint64_t place;

	if (instruction->code.has_target &&
	    code_image_place(annotator_image(annotator, dso), instruction->code.target, &place))
		direct = annotator_function_at(annotator, dso, place);
	if (direct && !(name && text_ends_with(name, "@plt")))
		return direct;

	struct sampled_function *sampled = sampled_callee(annotation, instruction);

	if (sampled && sampled != direct)
		return sampled;
	return (instruction->code.flow != ASM_NEXT ? imported_callee(annotator, name) : NULL)
		       ?: direct;
}
