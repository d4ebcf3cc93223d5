/* The text or JSON of script's frames. Each is made once, and copied from then on. */
#pragma once

#include "ui/script/row.h"
#include "ui/text/batch-writer.h"

/* A zeroed cache is empty. It outlives the batches that quote it. */
struct frame_texts {
	VECTOR(struct frame_text) by_frame; /* two for each: in a stack, and as a leaf */
	uint64_t generation;		    /* of those frames */
	struct arena arena;
	struct strbuf scratch;
};

void frame_texts_deinit(struct frame_texts *texts);

/* Call it before each row. It forgets the texts once they are many, or their frames are gone. */
void frame_texts_limit(struct frame_texts *texts, const struct frames *frames,
		       struct batch_writer *out);

/* The row's stack: a line for each call, and another for its source line. */
void frame_texts_add_stack(struct frame_texts *texts, const struct script_context *context,
			   const struct script_row *row, struct batch_writer *out);

/* What follows a sample's own address: " main+0x1c (/usr/bin/app)" and its source line. */
void frame_texts_add_leaf(struct frame_texts *texts, const struct script_context *context,
			  const struct script_row *row, struct batch_writer *out);

/* A batch writer's format(): the batch's own text, with the frames' texts copied into it. */
void frame_texts_show(struct output *output, const struct text_batch *batch, const void *context);

/* "main+0x1c", "main" or "[unknown]". */
void frame_add_symbol(struct strbuf *out, const struct frame *frame, bool with_offset);

/* "(/usr/bin/app)" */
void frame_add_dso(struct strbuf *out, const struct script_context *context,
		   const struct frame *frame);
