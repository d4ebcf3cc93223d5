#include "ui/text/gather.h"

/* Large enough to be worth a thread, and small enough to stay in the cache. */
#define BATCH_TEXT_SIZE (256 * KIB)
#define BATCH_QUOTATIONS 16384

void gather_init(struct gather *gather, struct output *output, unsigned jobs)
{
	/* On a terminal, the pager and the progress bar need the output on the main thread. */
	*gather = (struct gather){ .output = output,
				   .uses_thread = jobs > 1 && !output->is_terminal };
}

static void write_batch(void *context)
{
	const struct gather *gather = context;
	const struct gather_batch batch = gather->writing;
	struct output *output = gather->output;
	size_t done = 0;

	vector_for_each(quotation, &batch.quotations) {
		if (quotation->place > done)
			strbuf_add(&output->text, batch.text.bytes + done, quotation->place - done);
		done = quotation->place;
		strbuf_add(&output->text, quotation->bytes, quotation->length);
		output_drain(output);
	}
	if (batch.text.length > done)
		strbuf_add(&output->text, batch.text.bytes + done, batch.text.length - done);
	output_drain(output);
}

/* For when no batch is being written. */
static void swap_batches(struct gather *gather)
{
	const struct gather_batch written = gather->writing;

	gather->writing = gather->filling;
	gather->filling = written;
	gather->filling.text.length = gather->filling.quotations.count = 0;
}

struct error *gather_check(struct gather *gather)
{
	if (LIKELY(gather->filling.text.length < BATCH_TEXT_SIZE &&
		   gather->filling.quotations.count < BATCH_QUOTATIONS))
		return NULL;
	task_wait(&gather->task);
	TRY(output_check(gather->output));
	swap_batches(gather);
	if (!gather->uses_thread || !task_start(&gather->task, write_batch, gather))
		write_batch(gather);
	return NULL;
}

void gather_flush(struct gather *gather)
{
	task_wait(&gather->task);
	swap_batches(gather);
	write_batch(gather);
}

static void batch_deinit(struct gather_batch *batch)
{
	strbuf_deinit(&batch->text);
	vector_deinit(&batch->quotations);
}

void gather_deinit(struct gather *gather)
{
	gather_flush(gather);
	batch_deinit(&gather->filling);
	batch_deinit(&gather->writing);
}
