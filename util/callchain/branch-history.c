#include "util/callchain/branch-history.h"

#define LONGEST_CALL_INSTRUCTION 8

/* Whether the `count` branches from `at` on repeat those `length` places earlier. */
static bool repeats(const struct folded_branch *branches, size_t at, size_t count, size_t length)
{
	for (size_t i = at; i < at + count; i++) {
		if (branches[i].from != branches[i - length].from)
			return false;
	}
	return true;
}

static void move_count(struct folded_branch *to, struct folded_branch *from)
{
	to->loops_removed += from->loops_removed;
	to->loop_cycles += from->loop_cycles;
	from->loops_removed = 0;
	from->loop_cycles = 0;
}

/* Counts the iterations from `at` to `end` on a branch that stays. */
static void count_iterations(struct folded_branch *branches, size_t count, size_t at, size_t end,
			     size_t length)
{
	/* A last iteration that the list's end cuts short goes later, so it cannot count them. */
	const bool is_last = count - end < length && repeats(branches, end, count - end, length);
	const bool ends_in_loop = branches[at].loops_removed;
	struct folded_branch *counter = &branches[!is_last	 ? end
						  : ends_in_loop ? at - length
								 : at - 1];

	/* An inner loop that ends the body was counted on the next branch, each time. */
	if (ends_in_loop)
		move_count(&branches[at - 1], &branches[at]);
	if (ends_in_loop && !is_last)
		counter->loops_removed = 0;
	counter->loops_removed += (uint32_t)((end - at) / length);
	for (size_t i = at; i < end; i++)
		counter->loop_cycles += BRANCH_CYCLES(branches[i].flags) + branches[i].loop_cycles;
}

static size_t remove_loops_of_length(struct folded_branch *branches, size_t count, size_t length)
{
	for (size_t at = length; at + length <= count; at++) {
		size_t end = at;

		while (end + length <= count && repeats(branches, end, length, length))
			end += length;
		if (end == at)
			continue;
		count_iterations(branches, count, at, end, length);
		memmove(&branches[at], &branches[end], (count - end) * sizeof(*branches));
		count -= end - at;
	}
	return count;
}

static size_t remove_cut_iteration(const struct folded_branch *branches, size_t count)
{
	for (size_t at = 1; at < count; at++) {
		for (size_t length = count - at + 1; length <= at; length++) {
			if (!branches[at].loops_removed &&
			    repeats(branches, at, count - at, length))
				return at;
		}
	}
	return count;
}

size_t branches_remove_loops(struct folded_branch *branches, size_t count)
{
	for (size_t length = 1; 2 * length <= count;) {
		const size_t left = remove_loops_of_length(branches, count, length);

		length = left < count ? 1 : length + 1;
		count = left;
	}
	return remove_cut_iteration(branches, count);
}

/* Where the ordinary chain stops repeating the calls that the branches show. */
static size_t end_of_overlap(const struct sample *sample, size_t branch_count)
{
	size_t at = 0;

	for (size_t i = 0; i < branch_count && at < sample->callchain_length; i++) {
		const uint64_t value = sample->callchain[at],
			       from = sample->branches.entries[i].from;

		at += callchain_value_is_marker(value) ||
		      (from < value && value - from <= LONGEST_CALL_INSTRUCTION);
	}
	return at;
}

static void add_end(const struct chain_builder *chain, const struct folded_branch *branch,
		    bool is_source)
{
	struct callchain_node *node =
		chain_add_branch_end(chain, is_source ? branch->from : branch->to);

	if (!node)
		return;
	node->is_branch = true;
	node->is_branch_source = is_source;
	node->branch_flags = branch->flags;
	node->loops_removed = is_source ? branch->loops_removed : 0;
	node->loop_cycles = is_source ? branch->loop_cycles : 0;
}

void branch_history_fill(const struct chain_builder *chain, size_t most_branches)
{
	const struct sample *sample = chain->sample;
	const struct branch_stack *stack = &sample->branches;
	const size_t taken = stack->count > MOST_BRANCHES ? 0 : MIN(stack->count, most_branches);
	struct folded_branch branches[MOST_BRANCHES];
	size_t count = 0;

	for (size_t i = 0; i < taken; i++) {
		const struct branch_entry *entry = &stack->entries[i];

		/* A CPU leaves the records that it has not used yet at 0. */
		if (entry->from || entry->to)
			branches[count++] =
				(struct folded_branch){ entry->from, entry->to, entry->flags };
	}
	count = branches_remove_loops(branches, count);
	for (size_t i = 0; i < count; i++) {
		add_end(chain, &branches[i], false);
		add_end(chain, &branches[i], true);
	}

	struct chain_builder rest = *chain;

	rest.most_nodes = 2 * count + (most_branches - count);
	chain_add_recorded(&rest, end_of_overlap(sample, taken), sample->callchain_length);
}
