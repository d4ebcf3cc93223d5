#include "ui/report/call-graph.h"

#include "ui/text/percent.h"

#define GRAPH_MARGIN 12
#define LEVEL_INDENT "          "
#define FLAT_VALUE_MARGIN 11
#define FLAT_FRAME_MARGIN 16

struct printer {
	struct output *output;
	struct strbuf *out;
	struct call_tree *tree;
	const struct call_graph_view *view;
	const struct call_graph_options *options;
	struct strbuf prefix; /* the margin, and the bars of the levels above */
};

static void add_prefix(const struct printer *printer, const char *rest)
{
	strbuf_add(printer->out, printer->prefix.bytes, printer->prefix.length);
	strbuf_add_text(printer->out, rest);
}

static void end_with_label(const struct printer *printer, const struct call_node *node)
{
	call_node_add_label(printer->out, node, printer->options);
	strbuf_add_char(printer->out, '\n');
	output_drain(printer->output);
}

static void add_value(const struct printer *printer, const struct call_node *node, uint64_t total)
{
	output_set_percent_colour(printer->output, percent_of(node->period, total));
	call_node_add_value(printer->out, node, printer->options, total);
	output_set_colour(printer->output, COLOUR_NONE);
}

/* Prints a copy of a node and the run of only children after it. The copy becomes the last. */
static void show_run(const struct printer *printer, struct call_node *copy)
{
	end_with_label(printer, copy);
	while (call_tree_descend(printer->tree, copy)) {
		add_prefix(printer, "");
		end_with_label(printer, copy);
	}
}

static void start_branch(const struct printer *printer, const struct call_node *node,
			 uint64_t total, bool is_last)
{
	add_prefix(printer, "|" LEVEL_INDENT "\n");
	add_prefix(printer, is_last ? " --" : "|--");
	add_value(printer, node, total);
	strbuf_add_text(printer->out, "--");
}

static uint32_t count_shown(const struct printer *printer, struct call_node *node)
{
	return call_tree_shown_children(printer->tree, node, printer->options,
					printer->view->total);
}

/* In a fractal, `total` is what the children are shares of, and what is left of it is shown too. */
static void show_children(struct printer *printer, struct call_node *node, uint64_t total)
{
	const bool is_fractal = printer->options->style == CALL_GRAPH_FRACTAL;
	const unsigned limit = printer->options->print_limit;
	const uint32_t above_threshold = count_shown(printer, node);
	const uint32_t count = limit ? MIN(limit, above_threshold) : above_threshold;
	const size_t prefix_length = printer->prefix.length;
	struct call_node rest = { .period = total, .samples = node->samples - node->own_samples };

	for (uint32_t i = 0; i < count; i++) {
		struct call_node child = node->children[i];

		rest.period -= child.period;
		rest.samples -= child.samples;

		const bool is_last = i + 1 == count && !(is_fractal && rest.period);

		start_branch(printer, &child, total, is_last);
		strbuf_add_text(&printer->prefix, is_last ? " " LEVEL_INDENT : "|" LEVEL_INDENT);
		show_run(printer, &child);
		show_children(printer, &child,
			      is_fractal ? child.period - child.own_period : total);
		printer->prefix.length = prefix_length;
	}
	if (is_fractal && count && rest.period) {
		add_prefix(printer, " --");
		add_value(printer, &rest, total);
		strbuf_add_text(printer->out, "--[...]\n");
	}
}

/* The calls that every sample shares, which need no percentage. As show_run(). */
static void show_trunk(struct printer *printer, struct call_node *node)
{
	const struct symbol *named_above = printer->view->named_above;

	if (named_above && symbol_function(node->call->symbol) == symbol_function(named_above) &&
	    !node->branches && !call_tree_descend(printer->tree, node))
		return;
	add_prefix(printer, "|\n");
	add_prefix(printer, "---");
	strbuf_add_text(&printer->prefix, "   ");
	show_run(printer, node);
}

static bool show_graph(struct printer *printer)
{
	struct call_node *root = &printer->tree->root;

	if (!count_shown(printer, root))
		return false;
	strbuf_repeat(&printer->prefix, ' ', GRAPH_MARGIN + printer->view->left_margin);

	const size_t margin = printer->prefix.length;
	const bool has_trunk = root->children->period == root->period;
	struct call_node node = has_trunk ? *root->children : *root;

	if (has_trunk)
		show_trunk(printer, &node);
	if (printer->prefix.length == margin && !count_shown(printer, &node))
		return false;
	show_children(printer, &node,
		      printer->options->style == CALL_GRAPH_FRACTAL ? root->period
								    : printer->view->total);
	strbuf_add_char(printer->out, '\n');
	return true;
}

/* A whole path from the root, for the flat and folded styles. */
struct flat_chain {
	const struct call_node **nodes;
	struct call_node weight; /* of the samples that end there */
	size_t length, place;
};

struct chain_list {
	VECTOR(struct flat_chain) chains;
	VECTOR(const struct call_node *) path;
};

static void collect_chains(const struct printer *printer, struct call_node *node,
			   struct chain_list *list)
{
	const uint32_t count = count_shown(printer, node);
	const size_t depth = list->path.count;

	for (uint32_t i = 0; i < count; i++) {
		struct call_node *last = &node->children[i];

		/* Only a fork recurses, as a run of only children can be very long. */
		for (struct call_node *next = last; next;
		     next = call_tree_only_child(printer->tree, last))
			vector_push(&list->path, last = next);
		collect_chains(printer, last, list);
		list->path.count = depth;
	}
	if (!node->call || !node->own_samples ||
	    !call_graph_shows(printer->options, node->own_period, printer->view->total))
		return;

	const struct flat_chain chain = {
		.nodes = xmemdup(list->path.items, list->path.count * sizeof(struct call_node *)),
		.weight = { .period = node->own_period, .samples = node->own_samples },
		.length = list->path.count,
		.place = list->chains.count,
	};

	vector_push(&list->chains, chain);
}

static int compare_chains(const void *left, const void *right)
{
	const struct flat_chain *a = left, *b = right;

	if (a->weight.period != b->weight.period)
		return COMPARE(b->weight.period, a->weight.period);
	return COMPARE(a->place, b->place);
}

static void show_flat(const struct printer *printer, const struct flat_chain *chain)
{
	strbuf_repeat(printer->out, ' ', FLAT_VALUE_MARGIN);
	add_value(printer, &chain->weight, printer->view->total);
	strbuf_add_char(printer->out, '\n');
	for (size_t i = 0; i < chain->length; i++) {
		strbuf_repeat(printer->out, ' ', FLAT_FRAME_MARGIN);
		end_with_label(printer, chain->nodes[i]);
	}
	strbuf_add_char(printer->out, '\n');
}

static void show_folded(const struct printer *printer, const struct flat_chain *chain)
{
	const char *separator = printer->view->separator ? printer->view->separator : ";";

	add_value(printer, &chain->weight, printer->view->total);
	strbuf_add_char(printer->out, ' ');
	for (size_t i = 0; i + 1 < chain->length; i++) {
		call_node_add_label(printer->out, chain->nodes[i], printer->options);
		strbuf_add_text(printer->out, separator);
	}
	end_with_label(printer, chain->nodes[chain->length - 1]);
}

static bool show_chains(const struct printer *printer,
			void (*show)(const struct printer *printer, const struct flat_chain *chain))
{
	const unsigned limit = printer->options->print_limit;
	struct chain_list list = { 0 };
	size_t shown = 0;

	collect_chains(printer, &printer->tree->root, &list);
	vector_sort(&list.chains, compare_chains);
	vector_for_each(chain, &list.chains) {
		if (!limit || shown < limit)
			show(printer, chain);
		shown++;
		free((void *)chain->nodes);
	}
	vector_deinit(&list.chains);
	vector_deinit(&list.path);
	return shown;
}

bool call_graph_show(struct output *output, struct call_tree *tree,
		     const struct call_graph_view *view)
{
	struct printer printer = { output, &output->text, tree, view, view->options };
	bool shown = false;

	if (view->options->style == CALL_GRAPH_FLAT)
		shown = show_chains(&printer, show_flat);
	else if (view->options->style == CALL_GRAPH_FOLDED)
		shown = show_chains(&printer, show_folded);
	else if (view->options->style != CALL_GRAPH_NONE)
		shown = show_graph(&printer);
	strbuf_deinit(&printer.prefix);
	return shown;
}
