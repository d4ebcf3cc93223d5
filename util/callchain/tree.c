#include "util/callchain/tree.h"

#include "util/base/radix-sort.h"

#define PREFETCH_DISTANCE 12

static void branch_counts_add(struct branch_counts *sum, const struct branch_counts *counts)
{
	sum->targets += counts->targets;
	sum->predicted += counts->predicted;
	sum->aborts += counts->aborts;
	sum->sources += counts->sources;
	sum->cycles += counts->cycles;
	sum->iterations += counts->iterations;
	sum->iteration_cycles += counts->iteration_cycles;
}

void call_tree_deinit(struct call_tree *tree)
{
	vector_deinit(&tree->branches);
	vector_deinit(&tree->cursors);
	vector_deinit(&tree->others);
	arena_deinit(&tree->arena);
	tree->root = (struct call_node){ 0 };
}

void call_tree_add(struct call_tree *tree, const struct call_trace *trace)
{
	vector_push(&tree->cursors,
		    (struct trace_cursor){ .steps = trace->path->steps + trace->start,
					   .length = trace->path->length - trace->start,
					   .trace = (uint32_t)tree->cursors.count,
					   .period = trace->period,
					   .samples = trace->samples });
	if (trace->branches)
		vector_push(&tree->branches, trace->branches + trace->start);
	tree->root.trace_count++;
	tree->root.period += trace->period;
	tree->root.samples += trace->samples;
}

static struct trace_cursor *cursors_of(const struct call_tree *tree, const struct call_node *node)
{
	return tree->cursors.items + node->first_trace;
}

static inline uint64_t next_label_of(const struct trace_cursor *cursor, uint32_t depth)
{
	return depth < cursor->length ? cursor->steps[depth]->label + 1 : 0;
}

/*
 * Brings traces with the same next step together, and returns how many different ones there are.
 * Most of them tend to take one step, so only the others are sorted.
 */
static uint32_t group_by_next_step(struct call_tree *tree, const struct call_node *node)
{
	struct trace_cursor *cursors = cursors_of(tree, node);
	const uint32_t count = node->trace_count, depth = node->depth;
	const uint64_t likely = next_label_of(&cursors[count / 2], depth);
	uint32_t kept = 0, groups = likely != 0;

	tree->others.count = 0;
	for (uint32_t i = 0; i < count; i++) {
		prefetch(cursors[MIN(i + PREFETCH_DISTANCE, count - 1)].steps + depth);
		cursors[i].next_label = next_label_of(&cursors[i], depth);
		if (cursors[i].next_label == likely)
			cursors[kept++] = cursors[i];
		else
			vector_push(&tree->others, cursors[i]);
	}
	vector_radix_sort(&tree->others);
	vector_for_each(other, &tree->others) {
		groups += other->next_label && other->next_label != cursors[kept - 1].next_label;
		cursors[kept++] = *other;
	}
	return groups;
}

static void sum_branches(struct call_tree *tree, struct call_node *node)
{
	const struct trace_cursor *cursors = cursors_of(tree, node);

	if (!tree->branches.count)
		return;
	node->branches = ARENA_NEW(&tree->arena, struct branch_counts);
	for (uint32_t i = 0; i < node->trace_count; i++)
		branch_counts_add(node->branches,
				  &tree->branches.items[cursors[i].trace][node->depth - 1]);
}

static uint64_t start_of(const struct call *call)
{
	if (!call->symbol)
		return frame_unnamed_start(call->frame);
	return call->symbol->inlined ? call->frame->address : call->symbol->start;
}

/* Ties fall much as in perf: from the last binary and the highest address down. */
static int compare_nodes(const void *left, const void *right)
{
	const struct call_node *a = left, *b = right;

	if (a->period != b->period)
		return COMPARE(b->period, a->period);
	if (a->binary != b->binary)
		return COMPARE(b->binary, a->binary);
	if (a->start != b->start)
		return COMPARE(b->start, a->start);
	return COMPARE(a->label, b->label);
}

/* Walking each trace once along a shared run is much quicker than visiting all at each step. */
static uint32_t count_shared_steps(const struct trace_cursor *cursors, uint32_t count,
				   uint32_t depth)
{
	const struct call_step *const *first = cursors->steps + depth;
	uint32_t shared = cursors->length - depth;

	for (uint32_t i = 1; shared && i < count; i++) {
		const struct call_step *const *steps = cursors[i].steps + depth;
		const uint32_t most = MIN(shared, cursors[i].length - depth);

		prefetch(cursors[MIN(i + PREFETCH_DISTANCE, count - 1)].steps + depth);
		for (shared = 0; shared < most && steps[shared] == first[shared];)
			shared++;
	}
	return shared;
}

/* Whether a node that is yet to be expanded has one child, for which nothing need be sorted. */
static bool shares_next_step(const struct call_tree *tree, struct call_node *node)
{
	if (!node->shared_steps)
		node->shared_steps =
			count_shared_steps(cursors_of(tree, node), node->trace_count, node->depth);
	return node->shared_steps;
}

static void take_shared_step(struct call_tree *tree, struct call_node *node)
{
	node->call = &cursors_of(tree, node)->steps[node->depth++]->call;
	node->shared_steps--;
	sum_branches(tree, node);
}

/* Takes the traces from `*at` on that have this next label. */
static void weigh_group(const struct call_tree *tree, uint32_t *at, uint32_t end, uint64_t label,
			struct call_node *group)
{
	const struct trace_cursor *cursors = tree->cursors.items;

	for (group->first_trace = *at; *at < end && cursors[*at].next_label == label; ++*at) {
		group->period += cursors[*at].period;
		group->samples += cursors[*at].samples;
		group->trace_count++;
	}
}

static void split_among_children(struct call_tree *tree, struct call_node *node)
{
	const uint32_t groups = group_by_next_step(tree, node);
	const uint32_t end = node->first_trace + node->trace_count;
	uint32_t at = node->first_trace;

	node->children = ARENA_ARRAY(&tree->arena, struct call_node, groups);
	while (at < end) {
		const struct trace_cursor *first = &tree->cursors.items[at];

		if (!first->next_label) {
			struct call_node ending = { 0 };

			weigh_group(tree, &at, end, 0, &ending);
			node->own_period = ending.period;
			node->own_samples = ending.samples;
			continue;
		}

		struct call_node *child = &node->children[node->child_count++];

		child->label = (uint32_t)first->next_label;
		child->call = &first->steps[node->depth]->call;
		child->binary = (uint32_t)dso_rank(child->call->frame->dso);
		child->start = start_of(child->call);
		child->depth = node->depth + 1;
		weigh_group(tree, &at, end, first->next_label, child);
		sum_branches(tree, child);
	}
	if (groups > 1)
		qsort(node->children, groups, sizeof(*node->children), compare_nodes);
}

/* Makes a node's children, unless that was done. */
static void expand(struct call_tree *tree, struct call_node *node)
{
	if (node->is_expanded || !node->trace_count)
		return;
	if (shares_next_step(tree, node)) {
		node->children = arena_copy(&tree->arena, node, sizeof(*node));
		node->child_count = 1;
		take_shared_step(tree, node->children);
	} else {
		split_among_children(tree, node);
	}
	node->is_expanded = true;
}

struct call_node *call_tree_only_child(struct call_tree *tree, struct call_node *node)
{
	expand(tree, node);
	return node->child_count == 1 && !node->own_samples ? node->children : NULL;
}

bool call_tree_descend(struct call_tree *tree, struct call_node *node)
{
	if (!node->is_expanded && node->trace_count && shares_next_step(tree, node)) {
		take_shared_step(tree, node);
		return true;
	}

	const struct call_node *child = call_tree_only_child(tree, node);

	if (child)
		*node = *child;
	return child;
}

uint32_t call_tree_shown_children(struct call_tree *tree, struct call_node *node,
				  const struct call_graph_options *options, uint64_t total)
{
	uint32_t shown = 0;

	expand(tree, node);
	if (options->style == CALL_GRAPH_FRACTAL)
		total = node->period - node->own_period;
	while (shown < node->child_count &&
	       call_graph_shows(options, node->children[shown].period, total))
		shown++;
	return shown;
}
