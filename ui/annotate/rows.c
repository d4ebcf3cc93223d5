#include "ui/annotate/rows.h"

#include "util/base/text.h"

/* Of the function. Heavily inlined code has hundreds of lines below this. */
#define LEAST_INLINED_PERCENT 2.0

void annotate_rows_of_code(struct annotate_rows *rows, const struct annotation *annotation,
			   bool with_source)
{
	const struct annotated_line *shown = NULL;

	rows->list.count = 0;
	vector_for_each(instruction, &annotation->instructions) {
		const struct annotated_line *line = instruction->line;

		if (with_source && line != shown && line->at.file)
			vector_push(&rows->list,
				    (struct annotate_row){ ANNOTATE_CAPTION, line, instruction });
		shown = line;
		vector_push(&rows->list,
			    (struct annotate_row){ ANNOTATE_INSTRUCTION, line, instruction });
	}
}

static bool is_notable(const struct annotation *annotation, const struct annotated_line *line)
{
	for (size_t column = 0; column < annotation_columns(annotation); column++) {
		const struct code_weight *weight = &line->weights[column];

		if (annotation_blames(annotation, column, weight->estimate) ||
		    annotation_percent(annotation, column, weight->total,
				       (struct share_basis){ .with_calls = true }) >=
			    LEAST_INLINED_PERCENT)
			return true;
	}
	return false;
}

static bool has_samples(const struct annotation *annotation, const struct annotated_line *line)
{
	for (size_t column = 0; column < annotation_columns(annotation); column++) {
		if (line->weights[column].total.samples)
			return true;
	}
	return false;
}

/* Lines without text say nothing of those between them, so only a new file gets a heading. */
static bool starts_passage(const struct annotated_line *line, const struct annotated_line *before)
{
	return line->at.file && (!before || !text_equal(line->at.file, before->at.file ?: "") ||
				 (line->text && line->at.line != before->at.line + 1));
}

void annotate_rows_of_source(struct annotate_rows *rows, const struct annotation *annotation)
{
	const struct annotated_line *before = NULL;

	rows->list.count = 0;
	vector_for_each(slot, &annotation->lines) {
		const struct annotated_line *line = *slot;

		if (line->caller ? !is_notable(annotation, line)
				 : !line->at.file && !has_samples(annotation, line))
			continue;
		if (!line->caller && starts_passage(line, before))
			vector_push(&rows->list, (struct annotate_row){ ANNOTATE_FILE, line });
		before = line->caller ? before : line;
		vector_push(&rows->list, (struct annotate_row){ ANNOTATE_LINE, line });
	}
}

const struct code_weight *annotate_row_weights(const struct annotate_row *row)
{
	if (row->kind == ANNOTATE_INSTRUCTION)
		return row->instruction->weights;
	return row->kind == ANNOTATE_LINE ? row->line->weights : NULL;
}
