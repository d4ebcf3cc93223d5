/* A flame graph that is complete as a picture; its script adds zoom and search. */
#include "ui/export/writers.h"
#include "util/base/text.h"
#include "util/callchain/flame-graph.h"
#include "util/callchain/short-names.h"

/* In pixels. */
#define WIDTH 1200
#define HEADER_HEIGHT 64
#define FOOTER_HEIGHT 32
#define ROW_HEIGHT 18
#define BASELINE 13
#define LABEL_PADDING 4
#define CHARACTER_WIDTH 7.3
#define LEGEND_STEP 84

#define GRAPH_PERCENT 98.0 /* of the width; the rest is margin */
#define SHADES 4
#define SHORTEST_LABEL 4

static const char flame_graph_script[] = {
#include "ui/export/flame-graph.js.inc"
};

static const char flame_graph_style[] = {
#include "ui/export/flame-graph.css.inc"
};

struct picture {
	struct flame_graph graph;
	struct metric metric;
	double percent_limit;
	size_t depth, left_out; /* the levels drawn, and the boxes that are not */
	bool has_kind[FUNCTION_KIND_COUNT];
	struct strbuf *out;
};

static void add_escaped(struct strbuf *out, const char *text, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (strchr("<>&\"'", text[i]))
			strbuf_addf(out, "&#%d;", text[i]);
		else
			strbuf_add_char(out, text[i]);
	}
}

static void add_text(struct strbuf *out, const char *text)
{
	add_escaped(out, text, strlen(text));
}

static double share(const struct picture *picture, uint64_t weight)
{
	return percent_of(weight, picture->graph.root->weight);
}

static bool is_drawn(const struct picture *picture, const struct flame_box *box)
{
	return box->weight && share(picture, box->weight) >= picture->percent_limit;
}

static void add_weight(const struct picture *picture, uint64_t weight)
{
	if (picture->metric.is_time) {
		strbuf_add_duration(picture->out, weight);
	} else {
		strbuf_addf(picture->out, "%" PRIu64 " ", weight);
		add_text(picture->out, picture->metric.name);
	}
}

static void add_tooltip(const struct picture *picture, const struct flame_box *box)
{
	const struct function *function = box->function;
	struct strbuf *out = picture->out;

	strbuf_add_text(out, "<title>");
	add_text(out, function->name);
	strbuf_add_text(out, " (");
	add_weight(picture, box->weight);
	strbuf_addf(out, ", %.2f%%)", share(picture, box->weight));
	if (function->dso) {
		strbuf_add_text(out, function->kind == FUNCTION_INLINED ? " inlined in " : " in ");
		add_text(out, function->dso->short_name);
	}
	strbuf_add_text(out, "</title>");
}

static void add_label(struct strbuf *out, const struct function *function, double percent)
{
	const double pixels = percent / 100 * WIDTH * GRAPH_PERCENT / 100;
	const int columns = (int)((pixels - LABEL_PADDING) / CHARACTER_WIDTH);
	const char *name = text_width(function->name) <= columns ? function->name
								 : name_unqualified(function->name);

	if (text_width(name) <= columns) {
		add_text(out, name);
	} else if (columns >= SHORTEST_LABEL) {
		add_escaped(out, name, text_fit(name, columns - 1));
		strbuf_add_text(out, "&#8230;");
	}
}

static void add_box(const struct picture *picture, const struct flame_box *box)
{
	const double x = share(picture, box->start), width = share(picture, box->weight);
	const size_t y = (picture->depth - 1 - box->depth) * ROW_HEIGHT;
	const char *unqualified = name_unqualified(box->function->name);
	struct strbuf *out = picture->out;

	strbuf_addf(out, "<g class=\"%s shade%u\" data-name=\"",
		    function_kind_name(box->function->kind), flame_box_shade(box, SHADES));
	add_text(out, box->function->name);
	if (unqualified != box->function->name) {
		strbuf_add_text(out, "\" data-brief=\"");
		add_text(out, unqualified);
	}
	strbuf_addf(out,
		    "\" data-depth=\"%" PRIu32 "\" data-start=\"%" PRIu64
		    "\" data-weight=\"%" PRIu64 "\">",
		    box->depth, box->start, box->weight);
	add_tooltip(picture, box);
	strbuf_addf(out, "<rect x=\"%.4f%%\" y=\"%zu\" width=\"%.4f%%\" height=\"%d\" rx=\"2\"/>",
		    x, y, width, ROW_HEIGHT - 1);
	strbuf_addf(out, "<text x=\"%.4f%%\" dx=\"%d\" y=\"%zu\">", x, LABEL_PADDING, y + BASELINE);
	add_label(out, box->function, width);
	strbuf_add_text(out, "</text></g>\n");
}

static void add_legend(const struct picture *picture)
{
	int x = 0;

	strbuf_add_text(picture->out, "<svg id=\"legend\" x=\"1%\" y=\"38\">");
	for (enum function_kind kind = 0; kind < FUNCTION_LABEL; kind++) {
		if (!picture->has_kind[kind])
			continue;
		strbuf_addf(
			picture->out,
			"<g class=\"%s shade1\"><rect x=\"%d\" width=\"12\" height=\"12\" rx=\"2\"/>"
			"<text x=\"%d\" y=\"10\">%s</text></g>",
			function_kind_name(kind), x, x + 16, function_kind_name(kind));
		x += LEGEND_STEP;
	}
	strbuf_add_text(picture->out, "</svg>\n");
}

static void add_heading(const struct picture *picture, const struct export_samples *samples)
{
	const struct metric *metric = samples->chosen;
	struct strbuf *out = picture->out;

	strbuf_add_text(out, "<text id=\"heading\" x=\"1%\" y=\"26\">");
	add_text(out, basename(samples->profile->session->recording->name));
	strbuf_add_text(out, "<tspan dx=\"12\">");
	add_text(out, metric->name);
	strbuf_add_text(out, ": ");
	add_weight(picture, picture->metric.weight);
	if (!samples->by_count && !samples->profile->options->are_durations)
		strbuf_addf(out, " in %" PRIu64 " samples", metric->samples);
	if (picture->left_out)
		strbuf_addf(out, "; boxes under %g%% not drawn: %zu", picture->percent_limit,
			    picture->left_out);
	strbuf_add_text(out, "</tspan></text>\n");
}

static void build_graph(struct picture *picture, const struct export_samples *samples)
{
	CLEANUP(function_path_deinit) struct function_path path = { 0 };

	flame_graph_init(&picture->graph);
	vector_for_each(row, &samples->profile->rows) {
		export_row_path(samples, *row, true, &picture->graph.functions, &path);
		flame_graph_add(&picture->graph, &path, export_row_weight(samples, *row));
	}
	flame_graph_lay_out(&picture->graph);
}

static void survey(struct picture *picture)
{
	vector_for_each(level, &picture->graph.levels) {
		vector_for_each(box, &level->boxes) {
			if (is_drawn(picture, *box)) {
				picture->depth = (*box)->depth + 1;
				picture->has_kind[(*box)->function->kind] = true;
			} else {
				picture->left_out += (*box)->weight > 0;
			}
		}
	}
}

void export_svg(const struct export_samples *samples, double percent_limit, struct output *output)
{
	struct strbuf *out = &output->text;
	struct picture picture = { .metric = export_metric(samples),
				   .percent_limit = percent_limit,
				   .out = out };

	build_graph(&picture, samples);
	survey(&picture);

	const size_t graph_height = picture.depth * ROW_HEIGHT;

	strbuf_addf(
		out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\">\n"
		"<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
		WIDTH, HEADER_HEIGHT + graph_height + FOOTER_HEIGHT, flame_graph_style);
	strbuf_addf(out, "<svg id=\"boxes\" x=\"1%%\" y=\"%d\" width=\"%g%%\">\n", HEADER_HEIGHT,
		    GRAPH_PERCENT);
	vector_for_each(level, &picture.graph.levels) {
		vector_for_each(box, &level->boxes) {
			if (is_drawn(&picture, *box) && output_drain(output))
				add_box(&picture, *box);
		}
	}
	strbuf_add_text(out, "</svg>\n");
	add_heading(&picture, samples);
	add_legend(&picture);
	strbuf_addf(out,
		    "<text id=\"details\" x=\"1%%\" y=\"%zu\"/>\n"
		    "<script><![CDATA[\n%s]]></script>\n</svg>\n",
		    HEADER_HEIGHT + graph_height + ROW_HEIGHT, flame_graph_script);
	flame_graph_deinit(&picture.graph);
}
