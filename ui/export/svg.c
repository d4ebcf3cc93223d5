/* A flame graph that is complete as a picture; its script adds zoom and search. */
#include "ui/export/writers.h"
#include "util/base/text.h"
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
	const struct flames *flames;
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
	return percent_of(weight, picture->flames->graph.root->weight);
}

static bool is_drawn(const struct picture *picture, const struct flame_box *box)
{
	return box->weight && share(picture, box->weight) >= picture->percent_limit;
}

/* NULL unless two profiles are compared. */
static const struct box_change *change_of(const struct picture *picture,
					  const struct flame_box *box)
{
	return picture->flames->changes.count ? &picture->flames->changes.items[box->index] : NULL;
}

/* The colour deepens with the part of the box that is change. */
static void add_class(const struct picture *picture, const struct flame_box *box)
{
	const struct box_change *change = change_of(picture, box);

	if (!change) {
		strbuf_addf(picture->out, "%s shade%u", function_kind_name(box->function->kind),
			    flame_box_shade(box, SHADES));
		return;
	}

	const uint64_t before = change->weights[BEFORE], after = change->weights[AFTER];
	const double percent = percent_of(MAX(before, after) - MIN(before, after), box->weight);
	const int depth = (percent >= 3) + (percent >= 10) + (percent >= 25) + (percent >= 60);

	if (!before || !after)
		strbuf_add_text(picture->out, before ? "gone" : "new");
	else if (depth)
		strbuf_addf(picture->out, "%s by%d", after > before ? "more" : "less", depth);
	else
		strbuf_add_text(picture->out, "same");
}

static void add_tooltip(const struct picture *picture, const struct flame_box *box)
{
	const struct function *function = box->function;
	struct strbuf *out = picture->out;
	AUTO_STRBUF struct strbuf figures = { 0 };

	if (change_of(picture, box)) {
		flames_add_change(&figures, picture->flames, change_of(picture, box));
	} else {
		flames_add_weight(&figures, picture->flames, box->weight);
		strbuf_addf(&figures, ", %.2f%%", share(picture, box->weight));
	}
	strbuf_add_text(out, "<title>");
	add_text(out, function->name);
	strbuf_add_text(out, " (");
	add_text(out, strbuf_text(&figures));
	strbuf_add_char(out, ')');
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
	const size_t row =
		picture->flames->is_inverted ? box->depth : picture->depth - 1 - box->depth;
	const size_t y = row * ROW_HEIGHT;
	const char *unqualified = name_unqualified(box->function->name);
	struct strbuf *out = picture->out;

	strbuf_add_text(out, "<g class=\"");
	add_class(picture, box);
	strbuf_add_text(out, "\" data-name=\"");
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

static void add_swatch(struct strbuf *out, int place, const char *name, const char *shade)
{
	strbuf_addf(out,
		    "<g class=\"%s %s\"><rect x=\"%d\" width=\"12\" height=\"12\" rx=\"2\"/>"
		    "<text x=\"%d\" y=\"10\">%s</text></g>",
		    name, shade, place * LEGEND_STEP, place * LEGEND_STEP + 16, name);
}

static void add_legend(const struct picture *picture)
{
	static const char *const changes[] = { "new", "more", "same", "less", "gone" };
	const bool is_change = picture->flames->changes.count;
	int place = 0;

	strbuf_add_text(picture->out, "<svg id=\"legend\" x=\"1%\" y=\"38\">");
	for (size_t i = 0; is_change && i < ARRAY_SIZE(changes); i++)
		add_swatch(picture->out, place++, changes[i], "by3");
	for (enum function_kind kind = 0; !is_change && kind < FUNCTION_LABEL; kind++) {
		if (picture->has_kind[kind])
			add_swatch(picture->out, place++, function_kind_name(kind), "shade1");
	}
	strbuf_add_text(picture->out, "</svg>\n");
}

static void add_heading(const struct picture *picture)
{
	const struct flames *flames = picture->flames;
	struct strbuf *out = picture->out;

	strbuf_add_text(out, "<text id=\"heading\" x=\"1%\" y=\"26\">");
	add_escaped(out, flames->title.bytes, flames->title.length);
	strbuf_add_text(out, "<tspan dx=\"12\">");
	add_escaped(out, flames->subtitle.bytes, flames->subtitle.length);
	if (picture->left_out)
		strbuf_addf(out, "; boxes under %g%% not drawn: %zu", picture->percent_limit,
			    picture->left_out);
	strbuf_add_text(out, "</tspan></text>\n");
}

static void survey(struct picture *picture)
{
	vector_for_each(level, &picture->flames->graph.levels) {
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

void export_svg(const struct flames *flames, double percent_limit, struct output *output)
{
	struct strbuf *out = &output->text;
	struct picture picture = { .flames = flames, .percent_limit = percent_limit, .out = out };

	survey(&picture);

	const size_t graph_height = picture.depth * ROW_HEIGHT;

	strbuf_addf(
		out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\">\n"
		"<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
		WIDTH, HEADER_HEIGHT + graph_height + FOOTER_HEIGHT, flame_graph_style);
	strbuf_addf(out, "<svg id=\"boxes\" x=\"1%%\" y=\"%d\" width=\"%g%%\"%s>\n", HEADER_HEIGHT,
		    GRAPH_PERCENT, flames->is_inverted ? " data-inverted=\"yes\"" : "");
	vector_for_each(level, &flames->graph.levels) {
		vector_for_each(box, &level->boxes) {
			if (is_drawn(&picture, *box) && output_drain(output))
				add_box(&picture, *box);
		}
	}
	strbuf_add_text(out, "</svg>\n");
	add_heading(&picture);
	add_legend(&picture);
	strbuf_addf(out,
		    "<text id=\"details\" x=\"1%%\" y=\"%zu\"/>\n"
		    "<script><![CDATA[\n%s]]></script>\n</svg>\n",
		    HEADER_HEIGHT + graph_height + ROW_HEIGHT, flame_graph_script);
}
