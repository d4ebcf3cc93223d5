#include "util/callchain/convert.h"

#include "util/callchain/resolver.h"
#include "util/data/sample-pack.h"
#include "util/symbol/origin.h"
#include "util/unwind/state.h"

void chain_converter_init(struct chain_converter *converter, struct session *session,
			  enum unwinder unwinder)
{
	const struct stack_options options = { DEFAULT_MAX_STACK, .is_quiet = true,
					       .is_transient = true, .unwinder = unwinder };

	*converter = (struct chain_converter){ session, stacks_create(session, &options) };
}

void chain_converter_deinit(struct chain_converter *converter)
{
	stacks_destroy_cleanup(&converter->stacks);
	vector_deinit(&converter->chain);
}

/* The size of the copies stays, which is how event_was_unwound() tells. */
void attr_convert_copies(struct event_attr *attr, uint64_t kept_registers)
{
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_type &= ~(uint64_t)PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user &= kept_registers;
	if (!attr->sample_regs_user)
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_REGS_USER;
	attr->flags &= ~ATTR_EXCLUDE_CALLCHAIN_USER;
}

/* The user part of the chain that the kernel found by frame pointers. */
struct recorded_part {
	const struct thread *thread;
	const unaligned_u64 *addresses;
	size_t count;
};

static const struct frame *frame_of(const struct chain_converter *converter,
				    const struct recorded_part *part, size_t index)
{
	return stacks_frame_at(converter->stacks, part->thread, MODE_USER, part->addresses[index]);
}

static size_t depth_in_code(const struct chain_converter *converter,
			    const struct recorded_part *part)
{
	size_t depth = 0;

	for (; depth < part->count; depth++) {
		const struct map *map = frame_of(converter, part, depth)->map;

		if (!map || !(map->protection & PROT_EXEC))
			break;
	}
	return depth;
}

/* Go's frame pointers follow its switches between stacks, and its call-frame rules do not. */
static bool is_of_go(const struct chain_converter *converter, const struct recorded_part *part)
{
	return part->count && origin_of(frame_of(converter, part, 0)->dso) == ORIGIN_GO;
}

static bool may_go_further(enum stack_end end)
{
	return end == STACK_END_COPY_TOO_SMALL || end == STACK_END_BINARY_MISSING ||
	       end == STACK_END_NO_RULE || end == STACK_END_SIGNAL_STACK;
}

/*
 * The place in the recorded part from which it carries on where unwinding stopped, or 0 if it never
 * comes by there. The kernel's steps are retraced in the copy, since recursion repeats addresses.
 */
static size_t place_of_join(const struct chain_converter *converter, const struct sample *sample,
			    const struct recorded_part *part, uint64_t last_frame)
{
	const struct unwind_arch *arch =
		unwind_arch_of(features_elf_machine(&converter->session->recording->features),
			       &sample->user_registers);
	struct unwind_state state;
	uint64_t frame;

	if (!last_frame || !arch || !unwind_state_init(&state, arch, sample) ||
	    !unwind_get(&state, arch->frame_pointer, &frame))
		return 0;
	for (size_t place = 1; place < part->count; place++) {
		if (frame == last_frame)
			return place;
		if (!unwind_read(&state, frame, &frame))
			break;
	}
	return 0;
}

/* Changes the edit, unless the recorded chain is the better one. */
static void unwind(struct chain_converter *converter, const struct record *record,
		   struct sample_edit *edit)
{
	const struct sample *sample = &record->sample;
	const size_t marker = callchain_user_marker(sample);
	struct recorded_part recorded = { machine_thread_of_sample(&converter->session->machine,
								   sample) };
	size_t first = 0;

	if (marker < sample->callchain_length) {
		recorded.addresses = sample->callchain + marker + 1;
		recorded.count = sample->callchain_length - marker - 1;
	}
	if (is_of_go(converter, &recorded))
		return;
	converter->chain.count = 0;
	for (size_t i = 0; i < marker; i++) {
		vector_push(&converter->chain, sample->callchain[i]);
		first += !callchain_value_is_marker(sample->callchain[i]);
	}

	const struct callchain_cursor *cursor =
		stacks_fill_cursor(converter->stacks, sample, recorded.thread);
	const size_t depth = cursor->nodes.count - first, room = sample_room_for_chain(record);
	enum stack_end end = cursor->end;
	const size_t in_code = may_go_further(end) ? depth_in_code(converter, &recorded) : 0;
	const size_t join =
		in_code ? place_of_join(converter, sample, &recorded, cursor->frame_pointer) : 0;

	if (!join && in_code > depth)
		return;
	if (depth)
		vector_push(&converter->chain, (uint64_t)PERF_CONTEXT_USER);
	for (size_t i = first; i < cursor->nodes.count; i++)
		vector_push(&converter->chain,
			    cursor->nodes.items[i].address + cursor->nodes.items[i].is_at_call);
	if (join && join < in_code) {
		for (size_t i = join; i < in_code; i++)
			vector_push(&converter->chain, recorded.addresses[i]);
		end = first + in_code == event_max_stack(sample->event) ? STACK_END_DEPTH_LIMIT
									: STACK_END_AS_RECORDED;
	}
	if (converter->chain.count > room)
		end = STACK_END_DEPTH_LIMIT;
	converter->ends[end]++;
	edit->chain = converter->chain.items;
	edit->chain_length = MIN(converter->chain.count, room);
	edit->misc |= end << MISC_STACK_END_SHIFT;
	if (end == STACK_END_COPY_TOO_SMALL &&
	    sample->user_stack_size < sample->user_stack_capacity)
		edit->misc |= MISC_COPY_STOPPED_EARLY;
}

void chain_convert(struct chain_converter *converter, const struct record *record,
		   const struct event_attr *attr, struct strbuf *out)
{
	const struct sample *sample = &record->sample;
	struct sample_edit edit = sample_edit_of(sample, attr);

	edit.misc &= ~(MISC_STACK_END_MASK | MISC_COPY_STOPPED_EARLY);
	if (sample_has_stack_copy(sample) && !event_has_lbr_call_stack(sample->event))
		unwind(converter, record, &edit);
	sample_pack(out, record, &edit);
}
