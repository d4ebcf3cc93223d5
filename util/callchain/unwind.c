#include "util/callchain/unwind.h"

#include "util/callchain/link-register.h"
#include "util/callchain/return-address.h"
#include "util/symbol/origin.h"
#include "util/unwind/libunwind.h"

#include <sys/mman.h>

/* A frame further than this from the stack pointer is on another stack, or is nonsense. */
#define LARGEST_STACK (64 * MIB)

struct walk {
	const struct chain_builder *chain;
	struct unwind_rules *rules;
	struct unwind_state state;
	/* After a frame-pointer step on Arm, where the frame record is not at the frame's top. */
	bool stack_pointer_is_estimate;
	/* How many of the last frames are callers that a call-frame rule led to. */
	size_t trusted_callers;
};

void unwinder_deinit(struct unwinder_state *unwinder)
{
	table_deinit(&unwinder->trampoline_maps);
	if (unwinder->libunwind)
		libunwind_destroy(unwinder->libunwind);
}

static const struct map *map_at(const struct walk *walk, uint64_t address)
{
	return resolver_resolve(walk->chain->resolver, walk->chain->thread, MODE_USER, address,
				false)
		->map;
}

/* Clears what is not part of the address: the Thumb bit, or a pointer's signature. */
static uint64_t plain_address(const struct walk *walk, uint64_t address)
{
	if (walk->state.arch->machine == EM_ARM)
		return address & ~UINT64_C(1);
	if (walk->state.arch->machine == EM_AARCH64)
		return link_without_signature(walk->chain, address);
	return address;
}

static bool returns_into_code(const struct walk *walk, uint64_t address)
{
	const struct map *map = map_at(walk, plain_address(walk, address) - 1);

	return map && (map->protection & PROT_EXEC);
}

static bool frame_address(struct walk *walk, const struct unwind_rule *rule, uint64_t *cfa)
{
	struct unwind_state *state = &walk->state;
	const unsigned frame_pointer = state->arch->frame_pointer;

	if (UNLIKELY(rule->cfa_expression.count))
		return unwind_evaluate(&rule->cfa_expression, state, 0, cfa);
	/* The frame pointer points at its own saved value, and the rule says where that is. */
	for (size_t i = 0; UNLIKELY(walk->stack_pointer_is_estimate) && i < rule->saved_count;
	     i++) {
		if (rule->saved[i].number == frame_pointer && !rule->saved[i].expression.count &&
		    unwind_get(state, frame_pointer, cfa)) {
			*cfa -= (uint64_t)rule->saved[i].offset;
			return true;
		}
	}
	if (!unwind_get(state, rule->cfa_register, cfa))
		return false;
	*cfa += (uint64_t)rule->cfa_offset;
	return true;
}

/* `before` has the callee's registers. */
static inline void restore(struct unwind_state *state, struct unwind_state *before,
			   const struct saved_register *saved, uint64_t cfa)
{
	uint64_t value = cfa + (uint64_t)saved->offset;
	bool is_known = LIKELY(!saved->expression.count) ||
			unwind_evaluate(&saved->expression, before, cfa, &value);

	/* The function's epilogue has restored it, if its slot is below the stack pointer. */
	if (is_known && !saved->is_value && value < state->stack_start)
		return;
	if (is_known && LIKELY(!saved->is_value))
		is_known = unwind_read(before, value, &value);
	if (LIKELY(is_known))
		unwind_set(state, saved->number, value);
	else
		state->known &= ~(uint32_t)BIT(saved->number);
}

static bool step_by_rule(struct walk *walk, const struct unwind_rule *rule)
{
	struct unwind_state *state = &walk->state, copy, *before = state;
	const unsigned stack_pointer = state->arch->stack_pointer;
	const uint64_t old_stack = state->values[stack_pointer], old_pc = state->pc;
	uint64_t cfa;

	if (!frame_address(walk, rule, &cfa))
		return false;
	if (UNLIKELY(rule->reads_registers))
		before = memcpy(&copy, state, sizeof(copy));
	unwind_set(state, stack_pointer, cfa);
	for (size_t i = 0; i < rule->saved_count; i++)
		restore(state, before, &rule->saved[i], cfa);
	state->wanted = before->wanted;
	walk->stack_pointer_is_estimate = false;
	if (!unwind_get(state, rule->return_column, &state->pc))
		return false;
	state->pc = plain_address(walk, state->pc);
	state->wanted = 0;

	const uint64_t new_stack = state->values[stack_pointer];

	return rule->is_signal_frame || new_stack > old_stack ||
	       (new_stack == old_stack && state->pc != old_pc);
}

/* `record` is where the caller's frame pointer and the return address may lie side by side. */
static bool follow_frame_record(struct walk *walk, uint64_t record)
{
	struct unwind_state *state = &walk->state;
	const struct unwind_arch *arch = state->arch;
	uint64_t caller_frame, return_address;

	if (record < state->values[arch->stack_pointer] || record % arch->word_size ||
	    !unwind_read(state, record, &caller_frame) ||
	    !unwind_read(state, record + arch->word_size, &return_address) ||
	    !returns_into_code(walk, return_address))
		return false;
	state->pc = plain_address(walk, return_address);
	unwind_set(state, arch->frame_pointer, caller_frame);
	unwind_set(state, arch->stack_pointer, record + 2 * (uint64_t)arch->word_size);
	unwind_set(state, arch->return_column, state->pc);
	walk->stack_pointer_is_estimate = arch->machine == EM_AARCH64;
	return true;
}

static bool step_by_frame_pointer(struct walk *walk)
{
	const struct unwind_arch *arch = walk->state.arch;
	uint64_t frame;

	/* On 32-bit Arm, gcc points at the record's second word. */
	return unwind_get(&walk->state, arch->frame_pointer, &frame) &&
	       (follow_frame_record(walk, frame) ||
		(arch->machine == EM_ARM && follow_frame_record(walk, frame - arch->word_size)));
}

static bool is_in_python(const struct map *map)
{
	return map && (map->protection & PROT_EXEC) && origin_of(map->dso) == ORIGIN_CPYTHON;
}

/*
 * `python -X perf` runs each function under a copy of one trampoline: generated code that the
 * interpreter calls, and that calls it back. On x86-64 it may have no frame pointer. It pushes one
 * word at most, which shows in the alignment of the stack.
 */
static bool step_from_python_trampoline(struct unwinder_state *unwinder, struct walk *walk,
					const struct callchain_node *node)
{
	struct unwind_state *state = &walk->state;
	const struct unwind_arch *arch = state->arch;
	const uint64_t top = state->values[arch->stack_pointer], slot = top | arch->word_size;
	const bool is_known = table_get(&unwinder->trampoline_maps, (uintptr_t)node->map);
	uint64_t return_address;

	if (arch->machine != EM_X86_64 || !dso_is_generated(node->frame->dso) ||
	    state->values[arch->frame_pointer] == top ||
	    !(node->is_at_call ? is_in_python(node[-1].map) : is_known) ||
	    !unwind_read(state, slot, &return_address) ||
	    !is_in_python(map_at(walk, return_address - 1)))
		return false;
	if (!is_known)
		table_add(&unwinder->trampoline_maps, (uintptr_t)node->map, unwinder);
	state->pc = return_address;
	unwind_set(state, arch->stack_pointer, slot + arch->word_size);
	unwind_set(state, arch->return_column, return_address);
	return true;
}

static bool ran_out_of_stack(const struct unwind_state *state)
{
	return state->wanted && state->wanted - state->stack_start < LARGEST_STACK;
}

static enum stack_end cause_of_failure(const struct unwind_state *state, enum rule_kind kind)
{
	if (kind == RULE_BINARY_MISSING)
		return STACK_END_BINARY_MISSING;
	return ran_out_of_stack(state) ? STACK_END_COPY_TOO_SMALL : STACK_END_NO_RULE;
}

static bool is_planted(const struct walk *walk, const struct frame *caller)
{
	pthread_mutex_lock(&walk->rules->lock);

	const bool planted = return_address_is_planted(caller->dso, caller->address + 1);

	pthread_mutex_unlock(&walk->rules->lock);
	return planted;
}

/*
 * A fiber's first function returns to code that never called it. There the walk fails at once, or
 * one false frame later if it took the rule of the function before that code.
 */
static bool end_at_fiber_start(const struct walk *walk)
{
	struct callchain_cursor *cursor = walk->chain->cursor;

	for (size_t back = MIN(walk->trusted_callers, 2); back > 0; back--) {
		const struct callchain_node *node =
			&cursor->nodes.items[cursor->nodes.count - back];

		if (!node->map || !(node->map->protection & PROT_EXEC) ||
		    !is_planted(walk, node->frame))
			continue;
		cursor->nodes.count -= back - 1;
		chain_mark_trampoline(walk->chain);
		return true;
	}
	return false;
}

static void note_frame_pointer(const struct walk *walk)
{
	uint64_t *noted = &walk->chain->cursor->frame_pointer;

	if (!unwind_get(&walk->state, walk->state.arch->frame_pointer, noted))
		*noted = 0;
}

static enum stack_end walk_stack(struct unwinder_state *unwinder, struct walk *walk)
{
	struct unwind_state *state = &walk->state;
	const uint64_t *stack_pointer = &state->values[state->arch->stack_pointer];
	const struct address_space space =
		resolver_space(walk->chain->resolver, walk->chain->thread, MODE_USER);

	/* A return address can lie past its function's end, so callers are placed at the call. */
	for (bool is_interrupted = true;;) {
		const uint64_t old_stack = *stack_pointer;
		struct resolved_address *place = resolver_resolve_in(
			walk->chain->resolver, space, state->pc - !is_interrupted, false);
		struct callchain_node *node = chain_add_resolved(walk->chain, place);

		if (!node)
			return STACK_END_DEPTH_LIMIT;
		node->is_at_call = !is_interrupted;
		note_frame_pointer(walk);
		if (UNLIKELY(!place->rule))
			place->rule = frame_rule(walk->rules, state->arch, node->frame);

		const struct unwind_rule *rule = place->rule;

		if (rule->kind == RULE_OUTERMOST)
			return STACK_END_COMPLETE;
		if (rule->is_signal_frame && !is_interrupted) {
			chain_mark_trampoline(walk->chain);
			walk->trusted_callers = 0;
		}
		if (!(rule->kind == RULE_STEP ? step_by_rule(walk, rule)
					      : step_from_python_trampoline(unwinder, walk, node) ||
							step_by_frame_pointer(walk)))
			return end_at_fiber_start(walk) ? STACK_END_FIBER
							: cause_of_failure(state, rule->kind);
		if (!state->pc)
			return STACK_END_COMPLETE;
		is_interrupted = rule->is_signal_frame;
		if (is_interrupted && unwind_signal_switched_stacks(old_stack, *stack_pointer)) {
			note_frame_pointer(walk);
			return chain_add(walk->chain, MODE_USER, state->pc, false)
				       ? STACK_END_SIGNAL_STACK
				       : STACK_END_DEPTH_LIMIT;
		}
		walk->trusted_callers =
			rule->kind == RULE_STEP && !is_interrupted ? walk->trusted_callers + 1 : 0;
	}
}

static enum stack_end follow_libunwind(struct libunwind_session *session, struct walk *walk)
{
	struct unwind_state *state = &walk->state;
	uint64_t pc = state->pc, stack_pointer = state->stack_start, old_stack = 0;
	enum libunwind_step step = LIBUNWIND_STEPPED;

	if (!libunwind_start(session, walk->chain->thread->process->maps.version, state))
		return STACK_END_NO_RULE;
	for (bool is_first = true; step == LIBUNWIND_STEPPED; is_first = false) {
		const bool is_signalled = !is_first && libunwind_is_interrupted(session);

		if (is_signalled)
			chain_mark_trampoline(walk->chain);

		struct callchain_node *node =
			chain_add(walk->chain, MODE_USER, pc - !(is_first || is_signalled), false);

		if (!node)
			return STACK_END_DEPTH_LIMIT;
		node->is_at_call = !is_first && !is_signalled;
		if (is_signalled && unwind_signal_switched_stacks(old_stack, stack_pointer))
			return STACK_END_SIGNAL_STACK;
		old_stack = stack_pointer;
		step = libunwind_step(session, node->map, node->address, &pc, &stack_pointer);
	}
	if (step == LIBUNWIND_FAILED)
		return STACK_END_NO_RULE;
	unwind_set(state, state->arch->stack_pointer, stack_pointer);
	return STACK_END_COMPLETE;
}

static enum stack_end walk_with_libunwind(struct unwinder_state *unwinder, struct walk *walk)
{
	const struct callchain_cursor *cursor = walk->chain->cursor;

	if (!unwinder->libunwind)
		unwinder->libunwind = libunwind_create();

	const enum stack_end end = follow_libunwind(unwinder->libunwind, walk);

	if (end != STACK_END_NO_RULE || !cursor->nodes.count)
		return end;
	/* libunwind does not say how it made its steps, so only the last frame is tried. */
	walk->trusted_callers = cursor->nodes.count > 1 && !ran_out_of_stack(&walk->state);
	if (end_at_fiber_start(walk))
		return STACK_END_FIBER;
	return cause_of_failure(&walk->state,
				unwind_rule_absence(vector_last(&cursor->nodes)->frame->dso));
}

void unwind_user_stack(struct unwinder_state *unwinder, const struct chain_builder *chain)
{
	const struct unwind_arch *arch =
		unwind_arch_of(unwinder->kernel_machine, &chain->sample->user_registers);
	struct callchain_cursor *cursor = chain->cursor;
	struct walk walk = { chain, unwinder->rules };

	cursor->frame_pointer = 0;
	if (arch && unwinder->use_libunwind && !libunwind_can_walk(arch)) {
		notes_add(unwinder->notes, NOTE_WARNING,
			  "--unwinder=libunwind serves only this machine's architecture");
		arch = NULL;
	} else if (!arch) {
		notes_add(unwinder->notes, NOTE_WARNING,
			  "user stacks of this architecture cannot be unwound");
	}
	if (!arch || !unwind_state_init(&walk.state, arch, chain->sample)) {
		if (chain->sample->mode == MODE_USER)
			chain_add(chain, MODE_USER, chain->sample->ip, false);
		cursor->end = STACK_END_NO_RULE;
		return;
	}
	if (!chain->sample->user_stack_size && chain->sample->mode == MODE_KERNEL) {
		if (map_at(&walk, walk.state.pc))
			chain_add(chain, MODE_USER, walk.state.pc, false);
		cursor->end = STACK_END_NO_USER_STACK;
		return;
	}
	cursor->end = unwinder->use_libunwind ? walk_with_libunwind(unwinder, &walk)
					      : walk_stack(unwinder, &walk);
	cursor->stack_bottom = walk.state.stack_start;
	cursor->stack_top = cursor->end == STACK_END_COPY_TOO_SMALL
				    ? walk.state.wanted
				    : walk.state.values[arch->stack_pointer];
}
