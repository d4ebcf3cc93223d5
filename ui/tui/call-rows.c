#include "ui/tui/call-rows.h"

#include "ui/report/call-graph.h"

static uint32_t count_shown(const struct call_rows *calls, struct call_tree *tree,
			    struct call_node *node)
{
	return call_tree_shown_children(tree, node, calls->options, calls->total);
}

static void add_forks(const struct call_rows *calls, struct call_tree *tree, struct call_node *node,
		      struct outline_rows *out)
{
	for (uint32_t i = 0, count = count_shown(calls, tree, node); i < count; i++)
		vector_push(&out->list,
			    (struct outline_row){
				    &node->children[i], tree, ROW_CALL,
				    .can_open = count_shown(calls, tree, &node->children[i]) > 0 });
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

	for (struct call_node *next; (next = call_tree_only_child(tree, node)); node = next)
		vector_push(&out->list, (struct outline_row){ next, tree, ROW_FURTHER_CALL });
	add_forks(calls, tree, node, out);
}

/* As in the text: the entry's period at the first fork, then what the run above passes on. */
static uint64_t period_above(const struct outline *outline, size_t place)
{
	const struct outline_row *row = &outline->rows.list.items[place];
	const struct outline_row *parent =
		&outline->rows.list.items[outline_parent(outline, place)];
	struct call_tree *tree = row->owner;
	struct call_node *node = parent->item;

	if (parent == row || !is_call_row(parent) ||
	    (node == tree->root.children && node->period == tree->root.period))
		return tree->root.period;
	for (struct call_node *next; (next = call_tree_only_child(tree, node));)
		node = next;
	return node->period - node->own_period;
}

void call_rows_add_text(const struct call_rows *calls, const struct outline *outline, size_t place,
			struct strbuf *out)
{
	const struct outline_row *row = &outline->rows.list.items[place];

	outline_add_marker(row, out);
	if (row->kind == ROW_CALL) {
		call_node_add_value(out, row->item, calls->options,
				    calls->options->style == CALL_GRAPH_FRACTAL
					    ? period_above(outline, place)
					    : calls->total);
		strbuf_add_char(out, ' ');
	}
	call_node_add_label(out, row->item, calls->options);
}
