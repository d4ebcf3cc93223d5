/* The text of one node of a call tree. */
#include "ui/report/call-graph.h"
#include "ui/text/percent.h"

#define LEAST_ABORT_PERCENT 0.1

static void add_location(struct strbuf *out, const struct call *call,
			 const struct call_graph_options *options)
{
	const struct source_line line = call_source_line(call);

	if (line.file)
		strbuf_addf(out, " %s:%" PRIu32,
			    options->full_paths ? line.file : basename(line.file), line.line);
	else if (options->key == CALL_KEY_ADDRESS && !call->symbol->inlined)
		strbuf_addf(out, " +%" PRIu64, call->frame->address - call->symbol->start);
}

static void add_annotations(struct strbuf *out, const struct branch_counts *counts)
{
	if (!counts->targets && !counts->sources)
		strbuf_add_text(out, " calltrace");
	if (counts->predicted < counts->targets)
		strbuf_addf(out, " predicted:%.1f%%",
			    percent_of(counts->predicted, counts->targets));
	if (percent_of(counts->aborts, counts->targets) >= LEAST_ABORT_PERCENT)
		strbuf_addf(out, " abort:%.1f%%", percent_of(counts->aborts, counts->targets));
	if (counts->sources && counts->cycles >= counts->sources)
		strbuf_addf(out, " cycles:%" PRIu64, counts->cycles / counts->sources);
	if (counts->sources && counts->iterations >= counts->sources) {
		strbuf_addf(out, " iter:%" PRIu64, counts->iterations / counts->sources);
		strbuf_addf(out, " avg_cycles:%" PRIu64,
			    counts->iteration_cycles / counts->iterations);
	}
}

void call_node_add_label(struct strbuf *out, const struct call_node *node,
			 const struct call_graph_options *options)
{
	const struct call *call = node->call;

	call_add_name(out, call);
	if (call->symbol) {
		if (options->key != CALL_KEY_FUNCTION)
			add_location(out, call, options);
		if (call->symbol->inlined)
			strbuf_add_text(out, " (inlined)");
	} else if (options->key == CALL_KEY_ADDRESS && frame_is_in_unnamed_function(call->frame)) {
		strbuf_addf(out, " +%" PRIu64,
			    call->frame->address - frame_unnamed_start(call->frame));
	}
	if (node->branches) {
		AUTO_STRBUF struct strbuf notes = { 0 };

		add_annotations(&notes, node->branches);
		if (notes.length)
			strbuf_addf(out, " (%s)", strbuf_text(&notes) + 1);
	}
}

void call_node_add_value(struct strbuf *out, const struct call_node *node,
			 const struct call_graph_options *options, uint64_t total)
{
	if (options->value == CALL_VALUE_PERCENT)
		add_percent(out, percent_of(node->period, total), 0);
	else
		strbuf_add_unsigned(
			out, options->value == CALL_VALUE_PERIOD ? node->period : node->samples, 0);
}
