/*
 * Makes text on several cores and writes it in order. The caller collects small items that say what
 * to write; a worker turns each batch of them into text.
 */
#pragma once

#include "ui/text/output.h"

/* Enough for output that is made as the recording is read, which one worker keeps up with. */
#define STREAM_BACKLOG 3

/* About 800 of timehist's lines: worth waking a thread for, and still in the cache. */
#define FULL_BATCH_SIZE (64 * KIB)

struct text_batch {
	struct strbuf items; /* an array of the caller's type */
	struct strbuf text;  /* what the items cannot point to, because it will change */
};

#define text_batch_for_each(type, item, batch)                      \
	for (const type *item = (const void *)(batch)->items.bytes; \
	     item && (const char *)item < (batch)->items.bytes + (batch)->items.length; item++)

/* The caller sets the first five members, and leaves the output alone until it has flushed. */
struct batch_writer {
	struct output *output;
	unsigned jobs;
	unsigned backlog; /* how many batches may be unwritten */
	/* Runs on any thread, so what it reads must not change before the next flush. */
	void (*format)(struct output *output, const struct text_batch *batch, const void *context);
	const void *context;

	struct text_batch batch; /* the one being filled */
	struct batch_queue *queue;
};

/* Adds items for the caller to fill. */
#define batch_writer_add(writer, type, count) \
	((type *)(void *)strbuf_extend(&(writer)->batch.items, (count) * sizeof(type)))

/* Hands the batch over. False once writing has failed. */
bool batch_writer_submit(struct batch_writer *writer);

/* Waits until all text is in the output. */
void batch_writer_flush(struct batch_writer *writer);

/* Flushes first. */
void batch_writer_deinit(struct batch_writer *writer);

/* Submits the batch if it is full. Call it after each row, as output_check(). */
MUST_CHECK static inline struct error *batch_writer_check(struct batch_writer *writer)
{
	if (LIKELY(writer->batch.items.length + writer->batch.text.length < FULL_BATCH_SIZE) ||
	    batch_writer_submit(writer))
		return NULL;
	batch_writer_flush(writer);
	return output_check(writer->output);
}
