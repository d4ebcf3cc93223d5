/* Findings as text. Each function adds whole lines. */
#pragma once

#include "util/c2c/findings.h"

/* With "# " before it, a line fits in 100 columns. */
#define FINDING_WIDTH 98

/* Its first line is the headline. A finding without a verdict has nothing more. */
void c2c_add_finding(struct strbuf *out, const struct findings *findings, size_t index,
		     int columns);

/* The one line that stands for an empty list of findings. */
void c2c_add_no_finding(struct strbuf *out, const struct findings *findings);

/* Lines on what a list of findings leaves out, if it does. */
void c2c_add_findings_caveats(struct strbuf *out, const struct findings *findings);

/* An instruction's function, its source line, and as many of its callers as tell something. */
void c2c_add_chain(struct strbuf *out, const struct c2c *c2c, const struct access_site *site,
		   size_t most_calls);

/* The first `most` findings and a line on the rest; or the line for none. */
void c2c_add_findings(struct strbuf *out, const struct findings *findings, size_t most);

const char *verdict_text(enum verdict_kind kind);
const char *missing_evidence_text(enum missing_evidence missing);

/* What the data is part of, and where that lies: "stats (struct stats, 64 bytes), in app". */
void c2c_add_owner(struct strbuf *out, const struct c2c_line *line, const struct data_name *data);

/* One paragraph each, unwrapped, for a finding with a verdict. */
void c2c_add_explanation(struct strbuf *out, const struct finding *finding);
void c2c_add_remedy(struct strbuf *out, const struct c2c *c2c, const struct finding *finding);

/* The line's bytes, with a row for the parts and one for each of the busiest threads. */
void c2c_add_picture(struct strbuf *out, const struct finding *finding, uint32_t line_size,
		     int columns);

/* The letter that stands for a part in the picture. */
char c2c_part_letter(const struct finding *finding, const struct line_part *part);
