#include "ui/tui/annotate-rows.h"

#define MOST_LOOP_LANES 3

const struct annotate_row *annotate_view_selected(const struct annotate_view *annotate)
{
	const size_t cursor = annotate->view.cursor;

	return cursor < annotate->rows.list.count ? &annotate->rows.list.items[cursor] : NULL;
}

static int compare_ranks(const void *left, const void *right)
{
	const struct ranked_row *a = left, *b = right;

	return COMPARE(b->weight, a->weight) ?: COMPARE(a->row, b->row);
}

void annotate_view_fill(struct annotate_view *annotate, enum annotate_mode mode)
{
	annotate->mode = mode;
	annotate->hot.count = annotate->loop_lanes = 0;
	if (mode == ANNOTATE_SOURCE)
		annotate_rows_of_source(&annotate->rows, &annotate->annotation);
	else
		annotate_rows_of_code(&annotate->rows, &annotate->annotation,
				      mode == ANNOTATE_BOTH);
	for (size_t place = 0; place < annotate->rows.list.count; place++) {
		const struct annotate_row *row = &annotate->rows.list.items[place];
		const struct code_weight *weights = annotate_row_weights(row);

		if (weights && weights->total.samples)
			vector_push(&annotate->hot,
				    (struct ranked_row){ weights->total.period, place });
		if (row->instruction)
			annotate->loop_lanes =
				MIN(MAX(annotate->loop_lanes, row->instruction->loop_depth),
				    MOST_LOOP_LANES);
	}
	vector_sort(&annotate->hot, compare_ranks);
}

void annotate_view_add_title(struct view *view, struct strbuf *out)
{
	const struct annotation *annotation = &annotate_view_of(view)->annotation;
	const struct sampled_function *function = annotation->function;
	const enum profile_unit unit = annotation->annotator->profile->options->unit;

	annotate_add_name(out, annotation->name, COLS / 2);
	strbuf_addf(out, " in %s: %" PRIu64 " %s of ", function->dso->short_name,
		    function->weights->total.samples,
		    unit == PROFILE_BRANCHES ? "branch targets"
		    : unit == PROFILE_BLOCKS ? "blocks"
					     : "samples");
	annotate_add_event_name(out, annotation->annotator);
}

void annotate_view_add_heading(struct view *view, struct strbuf *out)
{
	const struct annotate_style *style = &annotate_view_of(view)->style;

	annotate_add_shares_heading(out, style);
	if (style->numbers != NUMBERS_PERCENT)
		strbuf_add_text(out,
				style->numbers == NUMBERS_PERIOD ? "  (period)" : "  (samples)");
	else
		strbuf_addf(out, "  (%% of %s, by %s)",
			    percent_type_is_global(style->basis.type) ? "the recording"
			    : annotate_knows_calls(style->annotation->annotator)
				    ? "the function with its calls"
				    : "the function",
			    percent_type_counts_hits(style->basis.type) ? "samples" : "period");
}

/* A bar for each loop around the row, outermost first. A caption stands above its instruction. */
static void add_loops(struct strbuf *out, const struct annotate_view *annotate,
		      const struct annotate_row *row)
{
	const struct annotated_instruction *at = row->instruction;
	const bool is_code = row->kind == ANNOTATE_INSTRUCTION;
	const unsigned depth = at->loop_depth - (!is_code && at->loop_end);

	for (unsigned lane = 1; lane <= annotate->loop_lanes; lane++) {
		if (is_code && lane == depth && (at->loop_end || at->ends_loop))
			strbuf_add_text(out, at->loop_end ? "╔" : "╚");
		else
			strbuf_add_text(out, lane <= depth ? "║" : " ");
	}
}

/* The way of the selected jump. */
static const char *jump_piece(const struct annotate_view *annotate, const struct annotate_row *row)
{
	const struct annotate_row *selected = annotate_view_selected(annotate);
	const struct annotated_instruction *from = selected->instruction, *to = from->jumps_to;
	const struct annotated_instruction *at = row->instruction;
	const bool is_code = row->kind == ANNOTATE_INSTRUCTION;

	if (selected->kind != ANNOTATE_INSTRUCTION || !to)
		return "  ";
	if (is_code && at == to)
		return to < from ? "┌>" : "└>";
	if (is_code && at == from)
		return to < from ? "└─" : "┌─";
	return MIN(from, to) < at && at <= MAX(from, to) ? "│ " : "  ";
}

enum style annotate_view_add_row(struct view *view, size_t place, struct strbuf *out)
{
	const struct annotate_view *annotate = annotate_view_of(view);
	const struct annotate_style *style = &annotate->style;
	const struct annotate_row *row = &annotate->rows.list.items[place];
	const struct code_weight *weights = annotate_row_weights(row);

	annotate_add_shares(out, style, weights);
	strbuf_add_text(out, annotate_row_is_blamed(style, row) ? " *" : "  ");
	if (row->instruction) {
		add_loops(out, annotate, row);
		strbuf_add_text(out, jump_piece(annotate, row));
		annotate_add_label(out, style, row);
	}
	annotate_add_row_text(out, style, row);
	if (!weights)
		return STYLE_STRONG;
	return style_of_percent(
		annotation_percent(style->annotation, 0, weights->total, style->basis));
}

static const char *doubt_about(const struct source_file *file)
{
	static const char *const doubts[] = {
		[SOURCE_MISSING] = ", which was not found",
		[SOURCE_FOUND] = "",
		[SOURCE_NEWER] = ", which is newer than the binary",
		[SOURCE_DIFFERENT] = ", which is not the text that was compiled",
	};

	return file ? doubts[file->state] : "";
}

static void add_where(struct strbuf *out, const struct annotate_view *annotate,
		      const struct annotate_row *row)
{
	const struct annotated_line *line = row->line, *outermost = line;

	if (row->instruction)
		strbuf_addf(out, "%#" PRIx64 ", ", row->instruction->code.address);
	if (!annotate->annotation.has_lines) {
		strbuf_addf(out, "no debug info for %s",
			    annotate->annotation.function->dso->short_name);
	} else {
		annotate_add_place(out, &annotate->style, line);
		strbuf_add_text(out, doubt_about(line->file));
	}
	while (outermost->caller)
		outermost = outermost->caller;
	if (line->caller) {
		strbuf_add_text(out, ", in ");
		annotate_add_name(out, symbol_name(line->inlined), COLS / 3);
		strbuf_add_text(out, " inlined at ");
		annotate_add_place(out, &annotate->style, outermost);
	}
	if (row->instruction && row->instruction->loop_depth > 1)
		strbuf_addf(out, ", in %u loops", row->instruction->loop_depth);
	else if (row->instruction && row->instruction->loop_depth)
		strbuf_add_text(out, ", in a loop");
}

void annotate_view_add_details(struct view *view, struct strbuf *out)
{
	const struct annotate_view *annotate = annotate_view_of(view);
	const struct annotate_row *row = annotate_view_selected(annotate);

	if (row) {
		add_where(out, annotate, row);
		strbuf_add_char(out, '\n');
	}
	if (annotate->annotation.lack)
		strbuf_addf(out, "No instructions: %s", annotate->annotation.lack);
	else if (row && annotate_row_weights(row))
		annotate_add_remarks(out, &annotate->style, row);
}
