/*
 * An interrupt waits for the running instruction to complete, so its sample lands on the next one.
 * This moves each sample back one step, where the code shows which instruction came before.
 */
#include "util/annotate/steps.h"
#include "util/base/text.h"

#define LEAST_BLAMED_PERCENT 5.0
#define LEAST_BLAMED_SAMPLES 5

/* The instructions that may run just before one. */
struct predecessors {
	size_t count, touching_memory;
	struct annotated_instruction *likeliest;
};

bool annotation_has_skid(const struct annotation *annotation, size_t column)
{
	const struct annotator *annotator = annotation->annotator;
	const struct event *event = annotator->metrics.items[column]->event;
	const enum profile_unit unit = annotator->profile->options->unit;

	return event && unit != PROFILE_BRANCHES && unit != PROFILE_BLOCKS && event_skids(event);
}

bool annotation_blames(const struct annotation *annotation, size_t column,
		       struct sample_sum samples)
{
	return samples.samples >= LEAST_BLAMED_SAMPLES &&
	       annotation_percent(annotation, column, samples, (struct share_basis){ 0 }) >=
		       LEAST_BLAMED_PERCENT;
}

static void add_edge(const struct annotation *annotation, struct predecessors *all,
		     struct annotated_instruction *from, const struct annotated_instruction *to)
{
	struct predecessors *own = &all[to - annotation->instructions.items];

	/* A loop is entered once, and goes round many times. */
	if (to->loop_end && (from < to || from > to->loop_end))
		return;
	if (from->code.flow == ASM_BRANCH && from > annotation->instructions.items &&
	    !from->is_jump_target && from[-1].code.fuses && from[-1].code.touches_memory)
		from--;
	own->count++;
	own->touching_memory += from->code.touches_memory;
	if (!own->likeliest || from->code.touches_memory)
		own->likeliest = from;
}

static void find_predecessors(struct annotation *annotation, struct predecessors *all)
{
	bool runs_on = true;

	vector_for_each(at, &annotation->instructions) {
		const enum asm_flow flow = at->code.flow;
		const bool is_padding = !runs_on && !at->is_jump_target &&
					text_starts_with(at->code.mnemonic, "nop");

		runs_on = flow != ASM_JUMP && flow != ASM_RETURN && at->code.kind != ASM_DATA &&
			  !is_padding;
		if (runs_on && at != vector_last(&annotation->instructions))
			add_edge(annotation, all, at, at + 1);
		if (at->jumps_to)
			add_edge(annotation, all, at, at->jumps_to);
	}
}

/*
 * A sample also lands on an access that faulted, in the guest or in its host. That is likelier than
 * time spent in simple work on registers just before it.
 */
static bool may_have_faulted(const struct asm_line *sampled, const struct asm_line *before)
{
	static const char *const simple[] = { "mov", "lea", "add", "sub",  "inc", "dec", "and",
					      "or",  "xor", "eor", "shl",  "shr", "sar", "lsl",
					      "lsr", "asr", "cmp", "test", "nop" };

	for (size_t i = 0; i < ARRAY_SIZE(simple); i++) {
		if (text_starts_with(before->mnemonic, simple[i]))
			return sampled->touches_memory && !before->touches_memory;
	}
	return false;
}

static void add_estimate(struct code_weight *weight, struct sample_sum samples)
{
	weight->estimate.period += samples.period;
	weight->estimate.samples += samples.samples;
}

void annotation_estimate_causes(struct annotation *annotation)
{
	AUTO_FREE struct predecessors *all = xcalloc(annotation->instructions.count, sizeof(*all));

	find_predecessors(annotation, all);
	for (size_t i = 0; i < annotation->instructions.count; i++) {
		const struct annotated_instruction *cause = all[i].likeliest;

		/* Before a call's successor comes the callee's return. */
		if ((all[i].count != 1 && all[i].touching_memory != 1) ||
		    cause->code.flow == ASM_CALL ||
		    may_have_faulted(&annotation->instructions.items[i].code, &cause->code))
			continue;
		for (size_t column = 0; column < annotation_columns(annotation); column++) {
			const struct sample_sum samples =
				annotation->instructions.items[i].weights[column].self;

			if (!samples.samples || !annotation_has_skid(annotation, column))
				continue;
			add_estimate(&cause->weights[column], samples);
			for (struct annotated_line *line = cause->line; line; line = line->caller)
				add_estimate(&line->weights[column], samples);
		}
	}
}
