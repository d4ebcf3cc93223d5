/* An annotation in the order in which it is shown, for text and the browser alike. */
#pragma once

#include "util/annotate/annotation.h"

enum annotate_row_kind {
	ANNOTATE_INSTRUCTION,
	ANNOTATE_CAPTION, /* the source line of the instructions below it */
	ANNOTATE_LINE,	  /* a source line with its own shares */
	ANNOTATE_FILE,	  /* the name of the file of the lines below it */
};

struct annotate_row {
	enum annotate_row_kind kind;
	const struct annotated_line *line;
	const struct annotated_instruction *instruction; /* a caption's first; NULL among lines */
};

struct annotate_rows {
	VECTOR(struct annotate_row) list;
};

/* Both replace the rows. */
void annotate_rows_of_code(struct annotate_rows *rows, const struct annotation *annotation,
			   bool with_source);
void annotate_rows_of_source(struct annotate_rows *rows, const struct annotation *annotation);

/* NULL for a row that has no shares. */
const struct code_weight *annotate_row_weights(const struct annotate_row *row);
