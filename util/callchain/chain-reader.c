#include "util/callchain/chain-reader.h"

#include "util/callchain/branch-history.h"
#include "util/callchain/link-register.h"
#include "util/callchain/runtime-frames.h"
#include "util/unwind/state.h"

#define MOST_FRAMES_OFF_THE_STACK 128

void chain_reader_init(struct chain_reader *reader, struct session *session,
		       const struct stack_options *options, struct frames *frames,
		       struct unwind_rules *rules)
{
	reader->options = options;
	resolver_init(&reader->resolver, session, frames);
	reader->unwinder =
		(struct unwinder_state){ features_elf_machine(&session->recording->features),
					 session->notes, options->unwinder == UNWINDER_LIBUNWIND,
					 rules };
	lbr_init(&reader->lbr, session, options->stitch_lbr);
}

void chain_reader_deinit(struct chain_reader *reader)
{
	unwinder_deinit(&reader->unwinder);
	resolver_deinit(&reader->resolver);
	lbr_deinit(&reader->lbr);
	vector_deinit(&reader->cursor.nodes);
}

static struct chain_builder start_chain(struct chain_reader *reader, const struct sample *sample,
					const struct thread *thread, size_t most_nodes)
{
	reader->cursor.nodes.count = 0;
	reader->cursor.stack_bottom = reader->cursor.stack_top = 0;
	reader->cursor.end = sample->user_part == USER_PART_UNMATCHED ? STACK_END_USER_PART_LOST
								      : STACK_END_AS_RECORDED;
	return (struct chain_builder){ &reader->resolver, &reader->cursor, sample, thread,
				       most_nodes };
}

/* Without a user marker, the chain is all that there is, unless there is no chain at all. */
static bool uses_lbr(const struct sample *sample)
{
	return event_has_lbr_call_stack(sample->event) &&
	       (callchain_user_marker(sample) < sample->callchain_length ||
		!sample->callchain_length);
}

/* Nearly every frame takes a word of the copy. Rules that yield more than that go in circles. */
static void add_unwound(struct chain_reader *reader, const struct chain_builder *chain)
{
	const size_t plausible = reader->cursor.nodes.count + MOST_FRAMES_OFF_THE_STACK +
				 chain->sample->user_stack_size / sizeof(uint32_t);
	struct chain_builder bounded = *chain;

	bounded.most_nodes = MIN(chain->most_nodes, plausible);
	unwind_user_stack(&reader->unwinder, &bounded);
	if (reader->cursor.end == STACK_END_DEPTH_LIMIT && plausible < chain->most_nodes)
		reader->cursor.end = STACK_END_NO_RULE;
}

/* The kernel walks a deferred user stack apart, so the limit applies to that part alone. */
static bool fills_kernel_limit(const struct sample *sample, size_t nodes)
{
	const size_t limit = event_max_stack(sample->event);

	if (sample->user_part == USER_PART_JOINED &&
	    sample->callchain_length - callchain_user_marker(sample) == limit + 1)
		return true;
	return nodes == limit;
}

static void note_depth(struct chain_reader *reader, const struct event *event)
{
	/* A chain that has strayed out of the maps would gain nothing from a higher limit. */
	if (reader->has_noted_depth || reader->options->is_quiet ||
	    reader->cursor.nodes.count >= reader->options->max_stack ||
	    !vector_last(&reader->cursor.nodes)->map)
		return;
	reader->has_noted_depth = true;
	notes_add(
		reader->unwinder.notes, NOTE_WARNING,
		"some stacks reach the %zu frames that the kernel recorded at most, and lack any outer callers (sysctl kernel.perf_event_max_stack raises the limit)",
		event_max_stack(event));
}

static void note_leaf(struct chain_reader *reader)
{
	if (reader->has_noted_leaf || reader->options->is_quiet)
		return;
	reader->has_noted_leaf = true;
	notes_add(
		reader->unwinder.notes, NOTE_WARNING,
		"some arm64 stacks may skip the sampled function's caller, because its binary is missing (--symfs supplies it)");
}

static void add_frame_pointers(struct chain_reader *reader, const struct chain_builder *chain)
{
	const struct sample *sample = chain->sample;

	chain_add_recorded(chain, 0, sample->callchain_length);
	if (fills_kernel_limit(sample, reader->cursor.nodes.count)) {
		reader->cursor.end = STACK_END_DEPTH_LIMIT;
		note_depth(reader, sample->event);
	}
	if (sample->user_registers.abi &&
	    !link_register_add_caller(reader->unwinder.rules, reader->unwinder.kernel_machine,
				      chain))
		note_leaf(reader);
}

const struct callchain_cursor *chain_reader_fill(struct chain_reader *reader,
						 const struct sample *sample,
						 const struct thread *thread)
{
	const struct chain_builder chain =
		start_chain(reader, sample, thread, reader->options->max_stack);

	if (uses_lbr(sample)) {
		chain_add_recorded(&chain, 0, callchain_user_marker(sample));
		lbr_add_calls(&reader->lbr, &chain);
	} else if (sample_has_stack_copy(sample)) {
		unwind_prefetch_stack(sample);
		chain_add_recorded(&chain, 0, callchain_user_marker(sample));
		add_unwound(reader, &chain);
	} else if (stored_stack_end(sample)) {
		if (chain_add_recorded(&chain, 0, sample->callchain_length))
			reader->cursor.end = stored_stack_end(sample);
	} else {
		add_frame_pointers(reader, &chain);
	}
	if (UNLIKELY(reader->options->hide_runtime))
		cursor_hide_runtime(&reader->cursor);
	return &reader->cursor;
}

const struct callchain_cursor *chain_reader_fill_history(struct chain_reader *reader,
							 const struct sample *sample,
							 const struct thread *thread)
{
	const struct chain_builder chain = start_chain(reader, sample, thread, SIZE_MAX);

	branch_history_fill(&chain, reader->options->max_stack);
	return &reader->cursor;
}
