/* The pieces of text that annotate's views share. */
#pragma once

#include "ui/annotate/rows.h"

enum annotate_numbers {
	NUMBERS_PERCENT,
	NUMBERS_SAMPLES,
	NUMBERS_PERIOD,
};

/* How one annotation is put into words. */
struct annotate_style {
	const struct annotation *annotation;
	struct share_basis basis;
	enum annotate_numbers numbers;
	bool full_paths;
	bool is_compact; /* as in perf's browser: arrows, and offsets for addresses */
};

const char *percent_type_name(enum percent_type type);
void annotate_add_event_name(struct strbuf *out, const struct annotator *annotator);

/* Whether the profile has the stacks that tell the share of calls. */
bool annotate_knows_calls(const struct annotator *annotator);

/* A cell starts with a space, which the width includes. */
int annotate_cell_width(const struct annotate_style *style);
void annotate_add_cell(struct strbuf *out, const struct annotate_style *style, size_t column,
		       struct sample_sum sum, bool hides_zero);

/* The cells of each event's own share and that of its calls. `weights` may be NULL. */
void annotate_add_shares(struct strbuf *out, const struct annotate_style *style,
			 const struct code_weight *weights);
void annotate_add_shares_heading(struct strbuf *out, const struct annotate_style *style);

/* The greatest of the columns' own shares. */
double annotate_top_percent(const struct annotate_style *style, const struct code_weight *weights);

/* A function's name, shortened if it is wider. */
void annotate_add_name(struct strbuf *out, const char *name, int width);

/* "main.c:12" */
void annotate_add_place(struct strbuf *out, const struct annotate_style *style,
			const struct annotated_line *line);

/* The mnemonic and operands, with the names of what they refer to. */
void annotate_add_instruction(struct strbuf *out, const struct annotate_style *style,
			      const struct annotated_instruction *instruction);

/* Whether the row is named as the probable cause of samples. */
bool annotate_row_is_blamed(const struct annotate_style *style, const struct annotate_row *row);

/* What is known of a row besides its shares, in phrases with "; " between. May add nothing. */
void annotate_add_remarks(struct strbuf *out, const struct annotate_style *style,
			  const struct annotate_row *row);

/* All of a row that follows its shares and its address, remarks included. */
void annotate_add_row_text(struct strbuf *out, const struct annotate_style *style,
			   const struct annotate_row *row);

/* In compact form: an instruction's offset if jumps lead to it, and an arrow for where it leads. */
void annotate_add_label(struct strbuf *out, const struct annotate_style *style,
			const struct annotate_row *row);
