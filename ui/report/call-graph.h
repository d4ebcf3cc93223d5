/* Call trees as text. */
#pragma once

#include "ui/text/output.h"
#include "util/callchain/tree.h"

struct call_graph_view {
	const struct call_graph_options *options;
	uint64_t total;	 /* the period that is 100% */
	int left_margin; /* further columns of indentation */
	/* The row above names this function, so a graph that starts with it leaves it out. */
	const struct symbol *named_above;
	const char *separator; /* between folded frames; NULL for ";" */
};

/* Adds the tree to the output's text, as perf shows it under a row. False if it added nothing. */
bool call_graph_show(struct output *output, struct call_tree *tree,
		     const struct call_graph_view *view);

/* A node's name: "main", "push (inlined)", "0x4011d0", "main main.c:12 (cycles:3)". */
void call_node_add_label(struct strbuf *out, const struct call_node *node,
			 const struct call_graph_options *options);

/* A node's weight as the options want it: "12.50%" of `total`, its period or its samples. */
void call_node_add_value(struct strbuf *out, const struct call_node *node,
			 const struct call_graph_options *options, uint64_t total);
