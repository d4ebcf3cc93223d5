#include "util/callchain/lbr.h"

#include "util/base/text.h"

/* A thread's previous stack, with what was stitched on to it. */
struct lbr_history {
	VECTOR(struct branch_entry) entries;
	size_t recorded; /* how many of them its sample held */
	uint64_t hardware_index;
};

static bool has_ring_positions(const struct recording *recording)
{
	vector_for_each(event, &recording->events.list) {
		if (event_has_lbr_call_stack(*event) &&
		    (*event)->attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
			return true;
	}
	return false;
}

void lbr_init(struct lbr *lbr, const struct session *session, bool stitch)
{
	const char *depth = features_capability(&session->recording->features, "branches");

	*lbr = (struct lbr){ .stitch = stitch };
	if (depth && !text_to_u64(depth, 10, &lbr->depth))
		lbr->depth = 0;
	if (stitch && !(lbr->depth && has_ring_positions(session->recording)))
		notes_add(
			session->notes, NOTE_WARNING,
			"--stitch-lbr has no effect: it needs a recording made with --call-graph lbr "
			"on Linux 5.7 or later");
}

void lbr_deinit(struct lbr *lbr)
{
	vector_for_each(history, &lbr->by_thread)
		vector_deinit(&history->entries);
	vector_deinit(&lbr->by_thread);
}

/*
 * The records are a ring, in which a deep stack overwrites its own outer calls. If the oldest call
 * left still sits in the same register as in the previous sample, the calls outside it are the same
 * too. Returns where those start in the history, or its length.
 */
static size_t first_overwritten(const struct lbr *lbr, const struct lbr_history *history,
				const struct branch_stack *stack)
{
	const uint64_t depth = lbr->depth;

	if (stack->count != depth || stack->hardware_index >= depth ||
	    history->hardware_index >= depth)
		return history->entries.count;

	const uint64_t oldest_register = (stack->hardware_index + 1) % depth;
	const size_t place = (history->hardware_index + depth - oldest_register) % depth;

	if (place >= history->recorded ||
	    memcmp(&history->entries.items[place], &stack->entries[depth - 1],
		   sizeof(*stack->entries)) != 0)
		return history->entries.count;
	return place + 1;
}

static const struct lbr_history *stitch(struct lbr *lbr, const struct chain_builder *chain)
{
	const struct branch_stack *stack = &chain->sample->branches;
	struct lbr_history *history = vector_at(&lbr->by_thread, chain->thread->index);
	const size_t first = first_overwritten(lbr, history, stack);
	const size_t kept = MIN(history->entries.count - first, chain->most_nodes);

	vector_reserve(&history->entries, stack->count + kept);
	memmove(history->entries.items + stack->count, history->entries.items + first,
		kept * sizeof(*stack->entries));
	memcpy(history->entries.items, stack->entries, stack->count * sizeof(*stack->entries));
	history->entries.count = stack->count + kept;
	history->recorded = stack->count;
	history->hardware_index = stack->hardware_index;
	return history;
}

void lbr_add_calls(struct lbr *lbr, const struct chain_builder *chain)
{
	const struct sample *sample = chain->sample;
	const struct branch_entry *entries = sample->branches.entries;
	size_t count = sample->branches.count;

	if (lbr->stitch && lbr->depth && count) {
		const struct lbr_history *history = stitch(lbr, chain);

		entries = history->entries.items;
		count = history->entries.count;
	}
	if (count && count == lbr->depth)
		chain->cursor->end = STACK_END_DEPTH_LIMIT;

	/* The newest call's target is only the leaf's first instruction. */
	if (sample->mode == MODE_USER)
		chain_add(chain, MODE_USER, sample->ip, false);
	else if (count)
		chain_add(chain, MODE_USER, entries[0].to, false);
	for (size_t i = 0; i < count; i++)
		chain_add(chain, MODE_USER, entries[i].from, false);
}
