/* script's rows in perf's text. */
#pragma once

#include "ui/script/frames.h"
#include "util/code/code.h"

struct script_text {
	const struct script_context *context;
	struct batch_writer writer;
	struct frame_texts frames;
	struct code_cache code;
	int event_width;
	size_t data_src_width; /* the widest so far */
	unsigned machine;
};

void script_text_init(struct script_text *text, const struct script_context *context,
		      struct output *output);

/* Hands the last rows to the output. */
void script_text_deinit(struct script_text *text);

MUST_CHECK struct error *script_text_show_row(struct script_text *text,
					      const struct script_row *row);

/* Adds the bytes of the instruction, as "48 01 c2". */
void script_add_instruction(struct strbuf *out, struct code_point point);
