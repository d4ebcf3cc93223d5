#include "ui/annotate/data-types.h"

#include "ui/report/typing.h"
#include "ui/text/percent.h"
#include "util/base/text.h"

#define RULE_WIDTH 76
#define FIELD_COLUMN 32
#define LEVEL_INDENT 4
#define COMMENT_WIDTH 98
#define MOST_COLD_LINES 8

struct type_printer {
	struct output *output;
	struct strbuf *out;
	const struct event_types *event;
	const struct annotated_type *type;
	enum annotate_numbers numbers;
	enum percent_type percent_type;
	uint32_t line_size;
};

double data_type_percent(const struct event_types *event, const struct annotated_type *type,
			 struct sample_sum sum, enum percent_type percent_type)
{
	const struct sample_sum whole =
		percent_type_is_global(percent_type)
			? (struct sample_sum){ event->metric->weight, event->metric->samples }
			: type->sum;

	return percent_type_counts_hits(percent_type) ? percent_of(sum.samples, whole.samples)
						      : percent_of(sum.period, whole.period);
}

static double share_of(const struct type_printer *printer, struct sample_sum sum)
{
	return data_type_percent(printer->event, printer->type, sum, printer->percent_type);
}

static int number_width(const struct type_printer *printer)
{
	return printer->numbers == NUMBERS_PERIOD ? 12 : 8;
}

static void close_levels(const struct type_printer *printer, unsigned open, unsigned depth)
{
	while (open-- > depth)
		strbuf_addf(printer->out, "%*s};\n",
			    number_width(printer) - 8 + FIELD_COLUMN + LEVEL_INDENT * (int)open,
			    "");
}

static void show_field(const struct type_printer *printer, const struct type_field *field)
{
	const double percent = share_of(printer, field->sum);

	output_set_percent_colour(printer->output, percent);
	if (printer->numbers == NUMBERS_PERCENT)
		strbuf_addf(printer->out, "%8.2f", percent);
	else
		strbuf_add_unsigned(printer->out,
				    printer->numbers == NUMBERS_PERIOD ? field->sum.period
								       : field->sum.samples,
				    number_width(printer));
	if (percent > NOTABLE_PERCENT)
		output_set_colour(printer->output, COLOUR_NONE);
	strbuf_addf(printer->out, " %#10" PRIx64 " %#10" PRIx64 "  %*s%s\t%s%s\n", field->offset,
		    field->size, LEVEL_INDENT * (int)field->depth, "", field->type_name,
		    field->name, field->opens ? " {" : ";");
}

static void add_comment(struct strbuf *out, struct strbuf *text, int indent, int later_indent)
{
	AUTO_STRBUF struct strbuf lines = { 0 }, line = { 0 };

	text_add_paragraph(&lines, strbuf_text(text), indent, later_indent, COMMENT_WIDTH);
	for (const char *rest = strbuf_text(&lines); text_next_item(&rest, '\n', &line);) {
		if (line.length)
			strbuf_addf(out, "# %s\n", strbuf_text(&line));
	}
}

static void add_holes(struct strbuf *text, const struct annotated_type *type, size_t *next,
		      uint64_t start, uint64_t end)
{
	for (; *next < type->holes.count && type->holes.items[*next].offset < end; ++*next) {
		if (type->holes.items[*next].offset >= start)
			strbuf_addf(text, " [%" PRIu64 "-byte hole]",
				    type->holes.items[*next].size);
	}
}

static void show_line(const struct type_printer *printer, uint64_t line)
{
	const struct annotated_type *type = printer->type;
	const uint64_t start = line * printer->line_size, end = start + printer->line_size;
	AUTO_STRBUF struct strbuf text = { 0 };
	size_t hole = 0;

	strbuf_addf(&text, "line %" PRIu64 " (%.2f%%):", line,
		    share_of(printer, annotated_type_sum(type, start, end)));
	vector_for_each(field, &type->fields) {
		const bool reaches =
			field->offset + field->size > start || (!field->size && field->sum.samples);

		if (!field->is_leaf || field->offset >= end || !reaches)
			continue;
		add_holes(&text, type, &hole, start, field->offset);
		strbuf_addf(&text, " %s%s", *field->path ? field->path : "(unnamed)",
			    field->is_hot ? "*" : "");
	}
	add_holes(&text, type, &hole, start, end);
	add_comment(printer->out, &text, 2, 6);
}

static void show_advice(const struct type_printer *printer)
{
	const struct annotated_type *type = printer->type;
	AUTO_STRBUF struct strbuf text = { 0 };
	const char *between = "";

	strbuf_add_text(&text, "The hot members (");
	vector_for_each(field, &type->fields) {
		if (!field->is_hot)
			continue;
		strbuf_addf(&text, "%s%s", between, *field->path ? field->path : "(unnamed)");
		between = ", ";
	}
	strbuf_addf(&text,
		    ") take %" PRIu64 " bytes on %" PRIu64
		    " lines. Put together, they would fit in %" PRIu64
		    ". Keep apart any that different threads write.",
		    type->hot_bytes, type->hot_lines, type->packed_lines);
	add_comment(printer->out, &text, 0, 0);
}

static void show_lines(const struct type_printer *printer)
{
	const struct annotated_type *type = printer->type;
	const uint64_t count = (type->type->size - 1) / printer->line_size + 1;
	const bool shows_cold = count <= MOST_COLD_LINES;
	uint64_t next = 0;

	strbuf_addf(printer->out,
		    "# %s of %" PRIu32 " bytes, if the object starts on one (* is hot):\n",
		    shows_cold ? "Cache lines" : "Sampled cache lines", printer->line_size);
	for (; shows_cold && next < count; next++)
		show_line(printer, next);
	vector_for_each(hit, &type->hits) {
		if (hit->offset / printer->line_size < next)
			continue;
		next = hit->offset / printer->line_size;
		show_line(printer, next++);
	}
	if (type->packed_lines < type->hot_lines)
		show_advice(printer);
}

static void show_type(const struct type_printer *printer)
{
	static const char *const headings[] = { "Percent", "Samples", "Period" };
	const struct annotated_type *type = printer->type;
	unsigned open = 0;

	strbuf_addf(printer->out, "Annotate type: '%s' in %s (%" PRIu64 " samples):\n",
		    type->type->name, type->type->dso->name, type->sum.samples);
	strbuf_repeat(printer->out, '=', RULE_WIDTH);
	strbuf_addf(printer->out, "\n%*s     offset       size  field\n", number_width(printer),
		    headings[printer->numbers]);
	vector_for_each(field, &type->fields) {
		close_levels(printer, open, field->depth);
		show_field(printer, field);
		open = field->depth + field->opens;
	}
	close_levels(printer, open, 0);
	if (type->is_cut)
		strbuf_add_text(printer->out, "# It has too many members to list them all.\n");
	else if (!type->fields.items->is_leaf)
		show_lines(printer);
	strbuf_add_char(printer->out, '\n');
}

void data_types_show(struct output *output, const struct data_types *types,
		     enum annotate_numbers numbers, enum percent_type percent_type)
{
	vector_for_each(event, &types->events) {
		strbuf_addf(&output->text, "# Event: %s", event->metric->name);
		typing_add_summary(&output->text, &event->typing, "\n# ");
		strbuf_add_text(&output->text, "\n\n");
		for (size_t i = 0; i < event->types.count && output_drain(output); i++)
			show_type(&(struct type_printer){ output, &output->text, event,
							  event->types.items[i], numbers,
							  percent_type, types->line_size });
	}
}
