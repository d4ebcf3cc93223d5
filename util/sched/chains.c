#include "util/sched/chains.h"

#include "util/base/text.h"
#include "util/sched/names.h"

void chains_init(struct chains *chains, struct session *session,
		 const struct stack_options *stack_options, const struct chain_options *options)
{
	const bool has_stack_copies = recording_samples(
		session->recording, PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
	struct stack_options deep_enough = *stack_options;

	deep_enough.inlines = toggle_or(options->inlines, has_stack_copies);
	/* Frames that cannot be shown need no unwinding. */
	deep_enough.max_stack =
		MIN(options->most_frames, UINT16_MAX) +
		(options->excluded.values.count ? DEFAULT_MAX_STACK : MOST_SCHEDULER_FRAMES);
	*chains = (struct chains){ .options = options,
				   .stacks = stacks_create(session, &deep_enough) };
}

void chains_deinit(struct chains *chains)
{
	stacks_destroy_cleanup(&chains->stacks);
	vector_deinit(&chains->by_stack);
	arena_deinit(&chains->arena);
}

static bool is_left_out(const struct chain_options *options, const struct chain *chain,
			const struct call *call)
{
	const char *name = call_function(call);

	vector_for_each(globs, &options->excluded.values) {
		if (name_matches_any(name, *globs, ','))
			return true;
	}
	if (options->excluded.values.count && chain->count &&
	    text_equal(name, call_function(&chain->calls[chain->count - 1])))
		return true;
	return is_scheduler_frame(call->frame);
}

static const struct chain *make_chain(struct chains *chains, const struct stack *stack)
{
	AUTO_STRBUF struct strbuf text = { 0 };
	struct calls calls = { 0 };

	if (stack->depth)
		stack_calls(stack, stacks_options(chains->stacks)->inlines, &calls);

	const size_t most = MIN(calls.list.count, chains->options->most_frames);
	struct chain *chain =
		arena_alloc(&chains->arena, sizeof(*chain) + most * sizeof(struct call));

	for (size_t i = 0; i < calls.list.count && chain->count < most; i++) {
		const struct call *call = &calls.list.items[i];

		if (is_left_out(chains->options, chain, call))
			continue;
		strbuf_addf(&text, "%s%s%s", chain->count ? " <- " : "", call_function(call),
			    call_mark(call));
		chain->calls[chain->count++] = *call;
	}
	chain->text = arena_strdup(&chains->arena, strbuf_text(&text));
	chain->length = text.length;
	vector_deinit(&calls.list);
	return chain;
}

const struct chain *chains_of_stack(struct chains *chains, const struct stack *stack)
{
	const struct chain **chain = vector_at(&chains->by_stack, stack->index);

	if (UNLIKELY(!*chain))
		*chain = make_chain(chains, stack);
	return *chain;
}
