#include "util/base/text.h"
#include "ui/annotate/views.h"
#include "ui/text/percent.h"

#define TAB_ALLOWANCE 3 /* what perf's rule adds for the tab in its heading */

struct annotate_printer {
	struct output *output;
	struct strbuf *out;
	struct annotate_style style;
	const struct annotate_text_options *options;
	int cells_width;
};

static const char *numbers_heading(enum annotate_numbers numbers)
{
	static const char *const headings[] = { "Percent", "Samples", "Period" };

	return headings[numbers];
}

static struct sample_sum own_sum(const struct annotation *annotation)
{
	struct sample_sum sum = { 0 };

	for (size_t column = 0; column < annotation_columns(annotation); column++) {
		sum.period += annotation->function->weights[column].self.period;
		sum.samples += annotation->function->weights[column].self.samples;
	}
	return sum;
}

/* The share of one innermost source line, wherever it was inlined. */
struct line_share {
	const struct annotated_instruction *first;
	double percent;
};

static int compare_places(const void *left, const void *right)
{
	const struct annotated_instruction *a = ((const struct line_share *)left)->first,
					   *b = ((const struct line_share *)right)->first;

	return strcmp(a->line->at.file ?: "", b->line->at.file ?: "")
		       ?: a->line->at.file ? COMPARE(a->line->at.line, b->line->at.line)
					   : COMPARE(a->offset, b->offset);
}

static int compare_shares(const void *left, const void *right)
{
	return COMPARE(((const struct line_share *)right)->percent,
		       ((const struct line_share *)left)->percent)
		       ?: compare_places(left, right);
}

static void add_line_or_address(const struct annotate_printer *printer,
				const struct annotated_instruction *instruction)
{
	if (instruction->line->at.file)
		annotate_add_place(printer->out, &printer->style, instruction->line);
	else
		strbuf_addf(printer->out, "%s[%" PRIx64 "]",
			    printer->style.annotation->function->dso->short_name,
			    instruction->code.address);
}

static void show_summary(const struct annotate_printer *printer)
{
	const struct annotation *annotation = printer->style.annotation;
	AUTO_VECTOR VECTOR(struct line_share) each = { 0 }, merged = { 0 };

	vector_for_each(instruction, &annotation->instructions)
		vector_push(&each,
			    (struct line_share){
				    instruction,
				    annotate_top_percent(&printer->style, instruction->weights) });
	vector_sort(&each, compare_places);
	vector_for_each(share, &each) {
		if (merged.count && !compare_places(share, vector_last(&merged)))
			vector_last(&merged)->percent += share->percent;
		else
			vector_push(&merged, *share);
	}
	vector_sort(&merged, compare_shares);
	strbuf_addf(
		printer->out,
		"\nSorted summary for file %s\n----------------------------------------------\n\n",
		annotation->function->dso->name);
	vector_for_each(share, &merged) {
		if (share->percent <= NOTABLE_PERCENT)
			break;
		strbuf_addf(printer->out, " %7.2f ", share->percent);
		add_line_or_address(printer, share->first);
		strbuf_add_char(printer->out, '\n');
	}
}

static void show_stdio_heading(const struct annotate_printer *printer)
{
	const struct annotation *annotation = printer->style.annotation;
	const struct dso *dso = annotation->function->dso;
	AUTO_STRBUF struct strbuf title = { 0 };

	strbuf_addf(&title, " %-*s|\tSource code & Disassembly of %s for ", printer->cells_width,
		    numbers_heading(printer->style.numbers),
		    printer->style.full_paths ? dso->name : dso->short_name);
	annotate_add_event_name(&title, annotation->annotator);
	strbuf_addf(&title, " (%" PRIu64 " samples, percent: %s)",
		    annotation->function->weights->self.samples,
		    percent_type_name(printer->style.basis.type));
	strbuf_addf(printer->out, "%s\n", strbuf_text(&title));
	strbuf_repeat(printer->out, '-', (ptrdiff_t)title.length + TAB_ALLOWANCE);
	strbuf_addf(printer->out, "\n%*s :\n%*s :      %016" PRIx64 " <%s>:\n",
		    printer->cells_width, "", printer->cells_width, "",
		    annotation->instructions.items[0].code.address, annotation->name);
}

static void show_stdio2_heading(const struct annotate_printer *printer)
{
	const struct annotation *annotation = printer->style.annotation;
	const struct event *event = annotation->annotator->metrics.items[0]->event;
	const struct sample_sum sum = own_sum(annotation);

	strbuf_addf(printer->out, "Samples: %" PRIu64 "  of event%s '", sum.samples,
		    annotation_columns(annotation) > 1 ? "s" : "");
	annotate_add_event_name(printer->out, annotation->annotator);
	strbuf_add_text(printer->out, "', ");
	if (event && event->attr.flags & ATTR_FREQ)
		strbuf_addf(printer->out, "%" PRIu64 " Hz, ", event->attr.sample_period);
	strbuf_addf(printer->out,
		    "Event count (approx.): %" PRIu64 ", [percent: %s]\n%s() %s\n%s\n", sum.period,
		    percent_type_name(printer->style.basis.type), annotation->name,
		    annotation->function->dso->name, numbers_heading(printer->style.numbers));
}

static void show_source_heading(const struct annotate_printer *printer)
{
	const struct annotation *annotation = printer->style.annotation;
	const struct code_weight *weight = annotation->function->weights;

	strbuf_addf(printer->out, "# %s in %s, for ", annotation->name,
		    annotation->function->dso->name);
	annotate_add_event_name(printer->out, annotation->annotator);
	strbuf_addf(printer->out, " (%" PRIu64 " samples", weight->self.samples);
	if (annotate_knows_calls(annotation->annotator))
		strbuf_addf(printer->out, ", %" PRIu64 " with calls", weight->total.samples);
	strbuf_addf(printer->out, ", percent: %s)\n", percent_type_name(printer->style.basis.type));

	const size_t start = printer->out->length;

	annotate_add_shares_heading(printer->out, &printer->style);
	printer->out->bytes[start] = '#';
	strbuf_add_text(printer->out, "  Line\n");
}

static void add_row_start(const struct annotate_printer *printer, const struct annotate_row *row)
{
	const struct annotate_style *style = &printer->style;
	const struct code_weight *weights = annotate_row_weights(row);

	if (printer->options->form == FORM_SOURCE_VIEW) {
		annotate_add_shares(printer->out, style, weights);
		strbuf_add_text(printer->out, "  ");
		return;
	}
	for (size_t column = 0; weights && column < annotation_columns(style->annotation); column++)
		annotate_add_cell(printer->out, style, column, weights[column].self,
				  style->is_compact);
	strbuf_repeat(printer->out, ' ', weights ? 1 : printer->cells_width + 1);
	if (style->is_compact)
		annotate_add_label(printer->out, style, row);
	else if (weights)
		strbuf_addf(printer->out, ":   %" PRIx64 ":   ", row->instruction->code.address);
	else
		strbuf_add_text(printer->out, ": ");
}

static void show_row(const struct annotate_printer *printer, const struct annotate_row *row)
{
	const double percent = annotate_top_percent(&printer->style, annotate_row_weights(row));

	output_set_percent_colour(printer->output, percent);
	add_row_start(printer, row);
	annotate_add_row_text(printer->out, &printer->style, row);
	if (printer->options->print_lines && row->instruction && percent > NOTABLE_PERCENT) {
		strbuf_add_text(printer->out, " // ");
		add_line_or_address(printer, row->instruction);
	}
	if (percent > NOTABLE_PERCENT)
		output_set_colour(printer->output, COLOUR_NONE);
	strbuf_add_char(printer->out, '\n');
}

void annotate_show_text(struct output *output, const struct annotation *annotation,
			const struct annotate_text_options *options)
{
	const struct annotate_options *shared = annotation->annotator->options;
	const bool is_source = options->form == FORM_SOURCE_VIEW;
	AUTO_VECTOR struct annotate_rows rows = { 0 };
	struct annotate_printer printer = {
		output,
		&output->text,
		{ annotation,
		  { shared->percent_type, is_source },
		  options->numbers,
		  options->full_paths,
		  options->form == FORM_STDIO2 },
		options,
	};

	printer.cells_width =
		annotate_cell_width(&printer.style) * (int)annotation_columns(annotation);
	if (options->print_lines)
		show_summary(&printer);
	if (is_source) {
		show_source_heading(&printer);
		annotate_rows_of_source(&rows, annotation);
	} else {
		(options->form == FORM_STDIO ? show_stdio_heading : show_stdio2_heading)(&printer);
		annotate_rows_of_code(&rows, annotation, !shared->no_source);
	}
	for (size_t i = 0; i < rows.list.count && output_drain(output); i++)
		show_row(&printer, &rows.list.items[i]);
	strbuf_add_text(&output->text, is_source ? "\n" : "");
}
