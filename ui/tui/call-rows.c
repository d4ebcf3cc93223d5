#include "ui/tui/call-rows.h"

#include "ui/stdio/call-graph.h"

static bool is_fractal(const struct call_rows *calls)
{
	return calls->options->style == CALL_GRAPH_FRACTAL;
}

static bool is_shown(const struct call_rows *calls, const struct call_node *node,
		     const struct call_node *parent)
{
	return percent_of(node->period, is_fractal(calls) ? parent->period : calls->total) >=
	       call_graph_threshold(calls->options);
}

static bool leads_on(const struct call_rows *calls, struct call_tree *tree, struct call_node *node)
{
	call_tree_expand(tree, node);
	return node->child_count && is_shown(calls, node->children, node);
}

static void add_forks(const struct call_rows *calls, struct call_tree *tree, struct call_node *node,
		      struct outline_rows *out)
{
	call_tree_expand(tree, node);
	for (uint32_t i = 0; i < node->child_count && is_shown(calls, &node->children[i], node);
	     i++)
		vector_push(&out->list,
			    (struct outline_row){
				    &node->children[i], tree, ROW_CALL,
				    .can_open = leads_on(calls, tree, &node->children[i]) });
}

void call_rows_add_roots(const struct call_rows *calls, struct call_tree *tree,
			 struct outline_rows *out)
{
	add_forks(calls, tree, &tree->root, out);
}

void call_rows_add_children(const struct call_rows *calls, const struct outline_row *row,
			    struct outline_rows *out)
{
	struct call_tree *tree = row->owner;
	struct call_node *node = row->item;

	while (node->child_count == 1 && !node->own_samples) {
		node = node->children;
		vector_push(&out->list, (struct outline_row){ node, tree, ROW_FURTHER_CALL });
		call_tree_expand(tree, node);
	}
	add_forks(calls, tree, node, out);
}

/* What a fractal graph's shares are of. */
static uint64_t period_above(const struct outline *outline, size_t place)
{
	const struct outline_row *row = &outline->rows.list.items[place];
	const struct outline_row *parent =
		&outline->rows.list.items[outline_parent(outline, place)];

	if (parent != row && is_call_row(parent))
		return ((const struct call_node *)parent->item)->period;
	return ((const struct call_tree *)row->owner)->root.period;
}

void call_rows_add_text(const struct call_rows *calls, const struct outline *outline, size_t place,
			struct strbuf *out)
{
	const struct outline_row *row = &outline->rows.list.items[place];

	outline_add_marker(row, out);
	if (row->kind == ROW_CALL) {
		call_node_add_value(out, row->item, calls->options,
				    is_fractal(calls) ? period_above(outline, place)
						      : calls->total);
		strbuf_add_char(out, ' ');
	}
	call_node_add_label(out, row->item, calls->options);
}
