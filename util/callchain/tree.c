#include "util/callchain/tree.h"

#include "util/callchain/tree-walk.h"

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
	vector_deinit(&tree->traces);
	arena_deinit(&tree->arena);
	tree->root = (struct call_node){ 0 };
}

void call_tree_add(struct call_tree *tree, const struct call_trace *trace)
{
	vector_push(&tree->traces, *trace);
	tree->root.trace_count++;
	tree->root.period += trace->period;
	tree->root.samples += trace->samples;
}

/* NULL past the trace's end. */
static const struct call_step *step_at(const struct call_trace *trace, uint32_t depth)
{
	const uint32_t place = trace->start + depth;

	return place < trace->path->length ? trace->path->steps[place] : NULL;
}

/* How many traces in a row go on as the first does. */
static uint32_t count_like_first(struct call_trace *traces, uint32_t count)
{
	uint32_t alike = 1;

	while (alike < count && traces[alike].next_label == traces->next_label)
		alike++;
	return alike;
}

static int compare_next_labels(const void *left, const void *right)
{
	const struct call_trace *a = left, *b = right;

	return COMPARE(a->next_label, b->next_label);
}

/* Brings traces with the same next step together, and returns how many different ones there are. */
static uint32_t group_by_next_step(struct call_trace *traces, uint32_t count, uint32_t depth)
{
	uint32_t groups = 0;
	bool is_sorted = true;

	for (uint32_t i = 0; i < count; i++) {
		const struct call_step *step = step_at(&traces[i], depth);

		traces[i].next_label = step ? step->label + 1 : 0;
		is_sorted &= !i || traces[i - 1].next_label <= traces[i].next_label;
	}
	if (!is_sorted)
		qsort(traces, count, sizeof(*traces), compare_next_labels);
	for (uint32_t i = 0; i < count; i += count_like_first(traces + i, count - i))
		groups += traces[i].next_label != 0;
	return groups;
}

static void sum_branches(struct call_tree *tree, struct call_node *node)
{
	const struct call_trace *traces = tree->traces.items + node->first_trace;

	if (!traces->branches)
		return;
	node->branches = ARENA_NEW(&tree->arena, struct branch_counts);
	for (const struct call_trace *trace = traces; trace < traces + node->trace_count; trace++)
		branch_counts_add(node->branches, &trace->branches[trace->start + node->depth - 1]);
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
	return COMPARE(a->first_trace, b->first_trace);
}

/* Walking each trace once along a shared run is much quicker than visiting all at each step. */
static uint32_t count_shared_steps(const struct call_trace *traces, uint32_t count, uint32_t depth)
{
	const struct call_step *const *first = traces->path->steps + traces->start + depth;
	uint32_t shared = UINT32_MAX;

	for (const struct call_trace *trace = traces; shared && trace < traces + count; trace++) {
		const struct call_step *const *steps = trace->path->steps + trace->start + depth;

		shared = MIN(shared, trace->path->length - trace->start - depth);
		if (memcmp(steps, first, shared * sizeof(struct call_step *)) != 0) {
			for (shared = 0; steps[shared] == first[shared];)
				shared++;
		}
	}
	return shared;
}

static bool shares_next_step(const struct call_tree *tree, struct call_node *node)
{
	if (!node->shared_steps)
		node->shared_steps = count_shared_steps(tree->traces.items + node->first_trace,
							node->trace_count, node->depth);
	return node->shared_steps;
}

static void take_shared_step(struct call_tree *tree, struct call_node *node)
{
	*node = (struct call_node){
		.call = &step_at(&tree->traces.items[node->first_trace], node->depth)->call,
		.period = node->period,
		.samples = node->samples,
		.depth = node->depth + 1,
		.first_trace = node->first_trace,
		.trace_count = node->trace_count,
		.shared_steps = node->shared_steps - 1,
	};
	sum_branches(tree, node);
}

static void add_only_child(struct call_tree *tree, struct call_node *node)
{
	node->children = arena_copy(&tree->arena, node, sizeof(*node));
	node->child_count = 1;
	take_shared_step(tree, node->children);
}

static void split_among_children(struct call_tree *tree, struct call_node *node)
{
	struct call_trace *traces = tree->traces.items + node->first_trace;
	const uint32_t groups = group_by_next_step(traces, node->trace_count, node->depth);
	uint32_t at = 0;

	for (; at < node->trace_count && !traces[at].next_label; at++) {
		node->own_period += traces[at].period;
		node->own_samples += traces[at].samples;
	}
	node->children = ARENA_ARRAY(&tree->arena, struct call_node, groups);
	while (at < node->trace_count) {
		struct call_node *child = &node->children[node->child_count++];

		child->call = &step_at(&traces[at], node->depth)->call;
		child->binary = (uint32_t)dso_rank(child->call->frame->dso);
		child->start = start_of(child->call);
		child->depth = node->depth + 1;
		child->first_trace = node->first_trace + at;
		child->trace_count = count_like_first(traces + at, node->trace_count - at);
		sum_branches(tree, child);
		for (const uint32_t end = at + child->trace_count; at < end; at++) {
			child->period += traces[at].period;
			child->samples += traces[at].samples;
		}
	}
	if (groups > 1)
		qsort(node->children, groups, sizeof(*node->children), compare_nodes);
}

/* Makes a node's children, unless that was done. */
static void expand(struct call_tree *tree, struct call_node *node)
{
	if (node->is_expanded || !node->trace_count)
		return;
	node->is_expanded = true;
	if (shares_next_step(tree, node))
		add_only_child(tree, node);
	else
		split_among_children(tree, node);
}

struct call_node *call_tree_only_child(struct call_tree *tree, struct call_node *node)
{
	expand(tree, node);
	return node->child_count == 1 && !node->own_samples ? node->children : NULL;
}

bool call_tree_follow_run(struct call_tree *tree, struct call_node *copy)
{
	if (!copy->is_expanded && copy->trace_count && shares_next_step(tree, copy)) {
		take_shared_step(tree, copy);
		return true;
	}

	const struct call_node *child = call_tree_only_child(tree, copy);

	if (child)
		*copy = *child;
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
