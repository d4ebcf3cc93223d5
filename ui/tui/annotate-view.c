#include "ui/tui/annotate-view.h"

#include "ui/tui/annotate-rows.h"
#include "ui/tui/browser-state.h"
#include "ui/tui/view-loop.h"
#include "util/annotate/callee.h"
#include "util/annotate/choice.h"

static void show(struct browser *browser, struct annotator *annotator,
		 struct sampled_function *function, const struct annotate_view *like,
		 const struct symbol *inlined);

static bool lies_in(const struct annotated_line *line, const struct annotated_line *outer)
{
	while (line && line != outer)
		line = line->caller;
	return line;
}

static bool is_inlined_from(const struct annotated_line *line, const struct symbol *inlined)
{
	while (line && line->inlined != inlined)
		line = line->caller;
	return line;
}

static void select_instruction(struct annotate_view *annotate,
			       const struct annotated_instruction *instruction)
{
	for (size_t place = 0; place < annotate->rows.list.count; place++) {
		const struct annotate_row *row = &annotate->rows.list.items[place];

		/* Of the lines that hold it, the innermost comes last. */
		if (row->kind == ANNOTATE_INSTRUCTION
			    ? row->instruction == instruction
			    : row->kind == ANNOTATE_LINE && lies_in(instruction->line, row->line))
			view_select(&annotate->view, place);
	}
}

/* For a source line, its hottest instruction. NULL if it has none. */
static const struct annotated_instruction *
selected_instruction(const struct annotate_view *annotate)
{
	const struct annotate_row *row = annotate_view_selected(annotate);
	const struct annotated_instruction *best = NULL;

	if (!row || row->instruction)
		return row ? row->instruction : NULL;
	vector_for_each(instruction, &annotate->annotation.instructions) {
		if (lies_in(instruction->line, row->line) &&
		    (!best || instruction->weights->total.period > best->weights->total.period))
			best = instruction;
	}
	return best;
}

static void step_hot_spot(struct view *view, int step)
{
	struct annotate_view *annotate = annotate_view_of(view);
	const size_t count = annotate->hot.count;
	size_t rank = 0;

	if (!count) {
		view_say(view, "This function has no samples");
		return;
	}
	while (rank < count && annotate->hot.items[rank].row != view->cursor)
		rank++;
	rank = step && rank < count ? (rank + count + (size_t)step) % count : 0;
	view_select(view, annotate->hot.items[rank].row);
	view_say(view, "Hot spot %zu of %zu", rank + 1, count);
}

static void change_mode(struct annotate_view *annotate, enum annotate_mode mode)
{
	const struct annotated_instruction *instruction = selected_instruction(annotate);

	annotate_view_fill(annotate, mode);
	annotate->view.cursor = annotate->view.top = 0;
	if (instruction)
		select_instruction(annotate, instruction);
}

static void next_mode(struct view *view)
{
	struct annotate_view *annotate = annotate_view_of(view);

	if (annotate->annotation.has_lines)
		change_mode(annotate, (annotate->mode + 1) % ANNOTATE_MODE_COUNT);
	else
		view_say(view, "There are no source lines: build with -g");
}

static void follow(struct view *view)
{
	struct annotate_view *annotate = annotate_view_of(view);
	const struct annotated_instruction *from = selected_instruction(annotate);
	const bool is_on_line = annotate->mode == ANNOTATE_SOURCE;

	if (from && from->jumps_to && !is_on_line) {
		vector_push(&annotate->trail, from);
		select_instruction(annotate, from->jumps_to);
		return;
	}

	struct sampled_function *callee =
		from && !from->jumps_to ? annotation_callee(&annotate->annotation, from) : NULL;

	if (callee)
		show(view->browser, annotate->annotation.annotator, callee, annotate, NULL);
	else if (from && is_on_line)
		change_mode(annotate, ANNOTATE_BOTH);
	else
		view_say(view, "No known call or jump here");
}

static bool retrace_jump(struct view *view)
{
	struct annotate_view *annotate = annotate_view_of(view);

	if (!annotate->trail.count)
		return false;
	select_instruction(annotate, annotate->trail.items[--annotate->trail.count]);
	return true;
}

static void toggle_percent_type(struct view *view, int of_weight)
{
	struct annotate_style *style = &annotate_view_of(view)->style;
	const bool is_global = percent_type_is_global(style->basis.type) != !of_weight;

	if (percent_type_counts_hits(style->basis.type) != of_weight)
		style->basis.type = is_global ? PERCENT_GLOBAL_HITS : PERCENT_LOCAL_HITS;
	else
		style->basis.type = is_global ? PERCENT_GLOBAL_PERIOD : PERCENT_LOCAL_PERIOD;
	style->numbers = NUMBERS_PERCENT;
}

static void next_numbers(struct view *view)
{
	struct annotate_style *style = &annotate_view_of(view)->style;

	style->numbers = style->numbers == NUMBERS_PERIOD ? NUMBERS_PERCENT : style->numbers + 1;
}

static size_t row_count(const struct view *view)
{
	return annotate_view_of(view)->rows.list.count;
}

static const struct binding bindings[] = {
	{ "go to the next hot spot", { '\t' }, "hot spot", .act_with = step_hot_spot, 1 },
	{ "go to the previous hot spot", { KEY_BTAB }, .act_with = step_hot_spot, -1 },
	{ "go to the hottest spot", { 'H' }, .act_with = step_hot_spot, 0 },
	{ "follow the call or jump; Esc comes back", { '\n' }, "follow", follow },
	{ "show source and instructions, the source, or instructions",
	  { 's' },
	  "source",
	  next_mode },
	{ "percentages of the function, or of the recording",
	  { 'p' },
	  .act_with = toggle_percent_type,
	  false },
	{ "percentages by period, or by samples", { 'b' }, .act_with = toggle_percent_type, true },
	{ "show percentages, samples or periods", { 't' }, .act = next_numbers },
	{ 0 }
};

static const struct view_ops ops = {
	.bindings = { bindings },
	.add_title = annotate_view_add_title,
	.add_heading = annotate_view_add_heading,
	.row_count = row_count,
	.add_row = annotate_view_add_row,
	.add_details = annotate_view_add_details,
	.zoom_out = retrace_jump,
};

/* The hottest row, within the copies of an inlined function if one is given. */
static void select_first(struct annotate_view *annotate, const struct symbol *inlined)
{
	annotate->view.height = LINES * 2 / 3; /* about, until it is drawn */
	vector_for_each(hot, &annotate->hot) {
		if (is_inlined_from(annotate->rows.list.items[hot->row].line, inlined)) {
			view_select(&annotate->view, hot->row);
			return;
		}
	}
}

/* It takes its mode and style from `like`. */
static void show(struct browser *browser, struct annotator *annotator,
		 struct sampled_function *function, const struct annotate_view *like,
		 const struct symbol *inlined)
{
	struct annotate_view annotate = { { .ops = &ops }, .style = like->style };

	annotation_init(&annotate.annotation, annotator, function);
	annotate.style.annotation = &annotate.annotation;
	annotate_view_fill(&annotate, annotate.annotation.has_lines || like->mode != ANNOTATE_SOURCE
					      ? like->mode
					      : ANNOTATE_BOTH);
	select_first(&annotate, inlined);
	view_run(&annotate.view, browser);
	vector_deinit(&annotate.rows.list);
	vector_deinit(&annotate.hot);
	vector_deinit(&annotate.trail);
	annotation_deinit(&annotate.annotation);
}

static struct annotate_view first_settings(const struct annotate_options *options)
{
	return (struct annotate_view){
		.style = { .basis = { options->percent_type, true }, .is_compact = true },
		.mode = options->no_source ? ANNOTATE_CODE : ANNOTATE_BOTH,
	};
}

void annotate_view_show(struct browser *browser, struct annotator *annotator,
			struct sampled_function *function, const struct annotate_text_options *text)
{
	struct annotate_view like = first_settings(annotator->options);

	like.style.numbers = text->numbers;
	like.style.full_paths = text->full_paths;
	like.mode = text->form == FORM_SOURCE_VIEW ? ANNOTATE_SOURCE : like.mode;
	show(browser, annotator, function, &like, NULL);
}

void annotate_view_show_call(struct view *parent, const struct report_page *page,
			     const struct call *call)
{
	const struct profile *profile = page->report->profile;
	const struct annotate_view like = first_settings(&parent->browser->annotate);
	AUTO_ANNOTATOR struct annotator annotator;

	annotator_init(&annotator, profile, &page->report->selection, &parent->browser->annotate);
	for (uint32_t i = 0; i < page->table->metric_count; i++)
		vector_push(&annotator.metrics,
			    profile->metrics.items[page->table->metric->index + i]);
	annotator_read_rows(&annotator);

	struct sampled_function *function = annotator_function_of_call(&annotator, call);

	if (function)
		show(parent->browser, &annotator, function, &like,
		     call->symbol && call->symbol->inlined ? call->symbol : NULL);
	else
		view_say(parent, "Nothing was mapped at this address");
}
