#include "util/compare/callers.h"

#define LEAST_SHARE 0.2 /* of the function's change, for a chain */
#define MOST_OF_CHAIN 0.75

/* Scales each side's samples so that they add up to the subject's estimate. */
struct caller_search {
	const struct subject *subject;
	double scales[SIDES];
	int sign;
};

struct caller_part {
	const struct function *caller;
	double change; /* times the sign */
};

struct caller_parts {
	VECTOR(struct caller_part) list;
};

/* The trace's caller that follows the chain, or NULL. Recursion counts as one call. */
static const struct function *next_caller(const struct sampled_calls *trace, uint32_t level,
					  const struct caller_chain *chain)
{
	size_t matched = 0;

	for (uint32_t at = level + 1; at < trace->depth; at++) {
		if (trace->calls[at] == trace->calls[at - 1])
			continue;
		if (matched == chain->depth)
			return trace->calls[at];
		if (trace->calls[at] != chain->callers[matched++])
			break;
	}
	return NULL;
}

static int compare_parts(const void *left, const void *right)
{
	const struct caller_part *a = left, *b = right;

	return COMPARE(b->change, a->change);
}

/* The callers that could lengthen the chain, the largest part first. */
static struct caller_parts split_by_caller(const struct caller_search *search,
					   const struct caller_chain *chain)
{
	AUTO_VECTOR struct caller_parts by_index = { 0 };
	struct caller_parts parts = { 0 };

	vector_for_each(owned, &search->subject->sites) {
		vector_for_each(trace, &owned->site->traces) {
			const struct function *caller = next_caller(*trace, owned->level, chain);

			if (!caller)
				continue;

			struct caller_part *part = vector_at(&by_index.list, caller->index);

			part->caller = caller;
			part->change +=
				search->sign *
				((double)(*trace)->weights[AFTER] * search->scales[AFTER] -
				 (double)(*trace)->weights[BEFORE] * search->scales[BEFORE]);
		}
	}
	vector_for_each(part, &by_index.list) {
		if (part->caller)
			vector_push(&parts.list, *part);
	}
	vector_sort(&parts.list, compare_parts);
	return parts;
}

static struct caller_chain follow(const struct caller_search *search,
				  const struct caller_part *first)
{
	struct caller_chain chain = { { first->caller }, 1, search->sign * first->change };

	while (chain.depth < LONGEST_CHAIN) {
		AUTO_VECTOR struct caller_parts parts = split_by_caller(search, &chain);

		if (!parts.list.count || parts.list.items->change < MOST_OF_CHAIN * first->change)
			break;
		chain.callers[chain.depth++] = parts.list.items->caller;
	}
	return chain;
}

struct caller_chains callers_of_change(const struct subject *subject)
{
	const double change = estimate_change(&subject->own);
	struct caller_search search = { subject, .sign = change < 0 ? -1 : 1 };
	struct caller_chains found = { 0 };

	if (!subject->function)
		return found;
	for (enum side side = BEFORE; side < SIDES; side++) {
		double sum = 0;

		vector_for_each(owned, &subject->sites) {
			vector_for_each(trace, &owned->site->traces)
				sum += (double)(*trace)->weights[side];
		}
		search.scales[side] = subject->own.means[side] / MAX(sum, 1);
	}

	AUTO_VECTOR struct caller_parts parts =
		split_by_caller(&search, &(struct caller_chain){ 0 });

	vector_for_each(part, &parts.list) {
		if (found.count < MOST_CHAINS && part->change > LEAST_SHARE * search.sign * change)
			found.chains[found.count++] = follow(&search, part);
	}
	return found;
}
