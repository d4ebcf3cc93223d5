#include "util/code/type-flow.h"

#include "util/code/type-operand.h"

#include <gelf.h>

/* Far beyond real functions. Past them, less is typed. */
#define LIMIT_HINT_USES (1 << 22)
#define LIMIT_BLOCKS (1 << 15)
#define LIMIT_PASSES 64

/* Straight code, which is entered only at its start. */
struct flow_block {
	uint64_t address;
	size_t first, end;
	struct variable_hints hints;
	bool has_predecessor, is_padding, is_reached, is_stale;
	struct type_state entry;
};

struct call_frame {
	uint64_t start;
	bool is_known;
	struct local_variable rule;
};

struct type_flow {
	struct type_step step;
	VECTOR(struct flow_block) blocks;
	VECTOR(struct variable_hint) hints;
	VECTOR(struct call_frame) frames;
	struct flow_block table; /* what a jump through a table brings along */
	struct typed_operand *operands;
	bool is_settled;

	const struct instruction *watched; /* or NULL */
	struct type_state before_watched;
};

static void type_flow_deinit(struct type_flow *flow)
{
	vector_for_each(block, &flow->blocks)
		vector_deinit(&block->hints.list);
	vector_deinit(&flow->blocks);
	vector_deinit(&flow->hints);
	vector_deinit(&flow->frames);
}

static bool ends_block(const struct instruction *instruction)
{
	return instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP;
}

static void find_blocks(struct type_flow *flow)
{
	const struct function_code *function = flow->step.function;
	const struct instruction *instructions = function->instructions.items;

	for (size_t i = 0; i < function->instructions.count; i++) {
		const bool is_target = code_is_jump_target((struct code_point){ function, i });

		if (!i || is_target || ends_block(&instructions[i - 1])) {
			if (flow->blocks.count == LIMIT_BLOCKS)
				return;

			struct flow_block *block = vector_add(&flow->blocks);

			block->address = instructions[i].address;
			block->first = i;
			block->has_predecessor =
				!i || is_target || instructions[i - 1].flow != FLOW_JUMP;
			block->is_padding = true;
		}
		vector_last(&flow->blocks)->is_padding &= instructions[i].is_idle;
		vector_last(&flow->blocks)->end = i + 1;
	}
}

static void find_frames(struct type_flow *flow)
{
	const struct function_code *function = flow->step.function;
	uint64_t known_until = 0;

	vector_for_each(instruction, &function->instructions) {
		struct call_frame frame = { instruction->address };

		if (instruction->address < known_until)
			continue;
		frame.is_known = object_kinds_frame_at(flow->step.kinds, function->dso, frame.start,
						       &frame.rule);
		known_until = frame.rule.end ?: function->end;
		vector_push(&flow->frames, frame);
	}
}

static void add_hint(struct type_flow *flow, const struct local_variable *variable)
{
	const struct object_kind *object = object_of_variable(flow->step.kinds, variable->die);
	struct variable_hint hint = { variable->start, variable->end, variable->dwarf_register };

	if (!object)
		return;
	if (!variable->in_memory && !variable->offset && !variable->piece_size) {
		struct variable_hint itself = hint;

		itself.pointer = value_pointer(object, 0);
		itself.is_value = true;
		vector_push(&flow->hints, itself);
	}
	if (variable->in_memory) {
		hint.pointer = value_pointer(object, variable->piece_start - variable->offset);
		hint.in_memory = true;
		hint.piece_start = variable->piece_start;
		hint.piece_size = variable->piece_size;
	} else if ((variable->piece_size ?: object->size) == sizeof(uint64_t)) {
		const struct placement *placement =
			object_place(flow->step.kinds, object, (int64_t)variable->piece_start, 0,
				     sizeof(uint64_t));

		hint.pointer = value_pointer(placement->pointee, -variable->offset);
	}
	if (hint.pointer.object)
		vector_push(&flow->hints, hint);
}

static void find_hints(struct type_flow *flow, Dwarf_Die entry)
{
	const struct function_code *function = flow->step.function;
	AUTO_VECTOR struct local_variables variables = { 0 };
	size_t uses = 0;

	local_variables_read(&variables, entry);
	vector_for_each(variable, &variables.list) {
		if (variable->start < MIN(variable->end, function->end) &&
		    variable->end > function->start)
			add_hint(flow, variable);
	}
	vector_for_each(hint, &flow->hints) {
		struct flow_block *block =
			vector_floor(&flow->blocks, address, MAX(hint->start, function->start));

		for (; block && block <= vector_last(&flow->blocks) && block->address < hint->end &&
		       uses++ < LIMIT_HINT_USES;
		     block++)
			vector_push(&block->hints.list, hint);
	}
}

static bool reach(struct type_flow *flow, struct flow_block *block, const struct type_state *state)
{
	const bool has_changed =
		!block->is_reached ||
		type_state_merge(flow->step.kinds, flow->step.function->dso, &block->entry, state);

	if (!block->is_reached)
		block->entry = *state;
	block->is_reached = true;
	block->is_stale |= has_changed;
	return has_changed;
}

/* The targets of a jump table are not read. They are the blocks that nothing else leads to. */
static void reach_cases(struct type_flow *flow, const struct type_state *state)
{
	if (!reach(flow, &flow->table, state))
		return;
	vector_for_each(block, &flow->blocks) {
		if (!block->has_predecessor && !block->is_padding)
			reach(flow, block, &flow->table.entry);
	}
}

static void leave(struct type_flow *flow, struct flow_block *block, const struct type_state *state)
{
	const struct instruction *last = flow->step.instruction;
	struct flow_block *target = vector_floor(&flow->blocks, address, last->target);

	if (last->flow != FLOW_JUMP && block != vector_last(&flow->blocks))
		reach(flow, block + 1, state);
	if (ends_block(last) && target && target->address == last->target)
		reach(flow, target, state);
	else if (last->flow == FLOW_JUMP && !last->target && !last->returns)
		reach_cases(flow, state);
}

static void run_block(struct type_flow *flow, struct flow_block *block)
{
	struct type_step *step = &flow->step;
	struct type_state state = block->entry;

	block->is_stale = false;
	step->hints = &block->hints;
	type_state_enter(&state);
	for (size_t i = block->first; i < block->end; i++) {
		const struct instruction *instruction = &step->function->instructions.items[i];
		const struct call_frame *frame =
			vector_floor(&flow->frames, start, instruction->address);

		step->instruction = instruction;
		step->frame = frame && frame->is_known ? &frame->rule : NULL;
		type_state_learn(&state, step);
		if (flow->is_settled && instruction->access_size)
			flow->operands[i] =
				(struct typed_operand){ operand_object(&state, step, true),
							operand_object(&state, step, false) };
		if (flow->is_settled && instruction == flow->watched)
			flow->before_watched = state;
		type_state_run(&state, step);
	}
	if (!flow->is_settled)
		leave(flow, block, &state);
}

/* False if the states are still changing. */
static bool settle(struct type_flow *flow)
{
	for (int pass = 0; pass < LIMIT_PASSES; pass++) {
		bool has_run = false;

		vector_for_each(block, &flow->blocks) {
			has_run |= block->is_stale;
			if (block->is_stale)
				run_block(flow, block);
		}
		if (!has_run)
			return true;
	}
	return false;
}

static bool has_fixed_addresses(struct dso *dso)
{
	GElf_Ehdr header;

	return gelf_getehdr(dso_elf(dso), &header) && header.e_type == ET_EXEC;
}

static struct typed_operand *run(struct type_flow *flow)
{
	const struct function_code *function = flow->step.function;
	struct type_state nothing = { 0 };
	Dwarf_Die entry;

	if (!function->instructions.count ||
	    !object_kinds_function_at(flow->step.kinds, function->dso, function->start, &entry))
		return NULL;
	flow->step.has_fixed_addresses = has_fixed_addresses(function->dso);
	find_blocks(flow);
	find_frames(flow);
	find_hints(flow, entry);
	type_state_init(&nothing);
	reach(flow, flow->blocks.items, &nothing);

	const bool is_sound = settle(flow);

	/* What is left is entered from outside, as by an exception. It must not blur the rest. */
	flow->is_settled = true;
	flow->operands = xcalloc(function->instructions.count, sizeof(*flow->operands));
	vector_for_each(block, &flow->blocks) {
		if (!block->is_reached || !is_sound)
			block->entry = nothing;
		run_block(flow, block);
	}
	return flow->operands;
}

struct typed_operand *type_flow_run(struct object_kinds *kinds,
				    const struct function_code *function)
{
	CLEANUP(type_flow_deinit) struct type_flow flow = { .step = { kinds, function } };

	return run(&flow);
}

struct value type_flow_register(struct object_kinds *kinds, struct code_point point,
				unsigned number)
{
	CLEANUP(type_flow_deinit)
	struct type_flow flow = { .step = { kinds, point.function },
				  .watched = code_instruction(point) };

	type_state_init(&flow.before_watched);
	free(run(&flow));
	return flow.before_watched.registers[number];
}
