#include "ui/text/batch-writer.h"

#include "ui/text/output-relay.h"
#include "util/base/alloc.h"
#include "util/base/parallel.h"

/* For all the text that is made before its turn. */
#define MOST_EARLY_BYTES (32 * MIB)

struct queued_batch {
	struct text_batch batch;
	struct strbuf early_text; /* made while an earlier batch was still unwritten */
	bool is_formatted;
};

struct batch_queue {
	struct batch_writer settings; /* a copy, off the cache lines that the caller writes to */
	pthread_mutex_t lock;
	pthread_cond_t has_work, has_room;
	size_t submitted, taken, written;
	bool failed, stopping;
	struct worker *workers;
	unsigned worker_count;
	struct queued_batch ring[];
};

struct early_output {
	struct output_relay relay;
	struct batch_queue *queue;
	size_t number;
};

static struct queued_batch *batch_at(struct batch_queue *queue, size_t number)
{
	return &queue->ring[number % queue->settings.backlog];
}

/* Empties the text, but leaves it its room: fresh pages cost more than filling them. */
static void pass_on(struct output *output, struct strbuf *text)
{
	for (size_t done = 0; done < text->length; done += OUTPUT_BUFFER_SIZE) {
		strbuf_add(&output->text, text->bytes + done,
			   MIN(text->length - done, OUTPUT_BUFFER_SIZE));
		output_drain(output);
	}
	text->length = 0;
}

/* A batch that has used up its share of memory waits for its turn, and then writes as it goes. */
static void write_in_turn(struct output_relay *relay)
{
	const struct early_output *early = (struct early_output *)relay;
	struct batch_queue *queue = early->queue;
	struct output *output = &relay->output, *real = queue->settings.output;

	if (output->text.length < MOST_EARLY_BYTES / queue->settings.backlog)
		return;
	pthread_mutex_lock(&queue->lock);
	while (queue->written != early->number)
		pthread_cond_wait(&queue->has_room, &queue->lock);
	pthread_mutex_unlock(&queue->lock);
	pass_on(real, &output->text);
	output->failure = real->failure;
}

/*
 * Formats the next batch, with the lock held on entry and return. The output belongs to the thread
 * that has the oldest batch, which goes on to write those that were finished before their turn.
 */
static void format_next(struct batch_queue *queue)
{
	const struct batch_writer *settings = &queue->settings;
	struct output *output = settings->output;
	const size_t number = queue->taken++;
	struct queued_batch *queued = batch_at(queue, number);
	struct early_output early = {
		{ { queued->early_text, .fd = OUTPUT_RELAYED, .colour = output->colour },
		  write_in_turn },
		queue,
		number,
	};
	const bool is_oldest = number == queue->written;

	pthread_mutex_unlock(&queue->lock);
	settings->format(is_oldest ? output : &early.relay.output, &queued->batch,
			 settings->context);
	queued->batch.items.length = queued->batch.text.length = 0;
	pthread_mutex_lock(&queue->lock);
	queued->early_text = early.relay.output.text;
	queued->is_formatted = true;
	if (number != queue->written)
		return;
	for (; queued->is_formatted; queued = batch_at(queue, ++queue->written)) {
		pthread_mutex_unlock(&queue->lock);
		pass_on(output, &queued->early_text);
		pthread_mutex_lock(&queue->lock);
		queue->failed = output->failure;
		queued->is_formatted = false;
		pthread_cond_broadcast(&queue->has_room);
	}
}

static void work(void *context)
{
	struct batch_queue *queue = context;

	pthread_mutex_lock(&queue->lock);
	while (!queue->stopping) {
		if (queue->taken < queue->submitted)
			format_next(queue);
		else
			pthread_cond_wait(&queue->has_work, &queue->lock);
	}
	pthread_mutex_unlock(&queue->lock);
}

/* The caller's thread helps rather than waits, and so needs no workers at all. */
static void work_until(struct batch_queue *queue, size_t unwritten)
{
	while (queue->submitted - queue->written > unwritten) {
		if (queue->taken < queue->submitted)
			format_next(queue);
		else
			pthread_cond_wait(&queue->has_room, &queue->lock);
	}
}

static struct batch_queue *queue_create(const struct batch_writer *writer)
{
	struct batch_queue *queue =
		xcalloc(1, sizeof(*queue) + writer->backlog * sizeof(*queue->ring));
	/* On a terminal, the pager and the progress bar need the output on the main thread. */
	const unsigned jobs =
		writer->output->is_terminal ? 1 : MAX(MIN(writer->jobs, writer->backlog), 1);

	queue->settings = *writer;
	pthread_mutex_init(&queue->lock, NULL);
	pthread_cond_init(&queue->has_work, NULL);
	pthread_cond_init(&queue->has_room, NULL);
	queue->workers = xcalloc(jobs, sizeof(*queue->workers));
	while (queue->worker_count < jobs - 1 &&
	       worker_start(&queue->workers[queue->worker_count], work, queue))
		queue->worker_count++;
	return queue;
}

bool batch_writer_submit(struct batch_writer *writer)
{
	if (!writer->queue)
		writer->queue = queue_create(writer);

	struct batch_queue *queue = writer->queue;

	pthread_mutex_lock(&queue->lock);
	work_until(queue, writer->backlog - 1);

	struct queued_batch *queued = batch_at(queue, queue->submitted++);
	const struct text_batch spare = queued->batch;

	queued->batch = writer->batch;
	writer->batch = spare;
	if (!queue->worker_count)
		work_until(queue, 0);

	const bool failed = queue->failed;

	pthread_mutex_unlock(&queue->lock);
	pthread_cond_signal(&queue->has_work);
	return !failed;
}

void batch_writer_flush(struct batch_writer *writer)
{
	if (writer->queue) {
		pthread_mutex_lock(&writer->queue->lock);
		work_until(writer->queue, 0);
		pthread_mutex_unlock(&writer->queue->lock);
	}
	if (writer->batch.items.length || writer->batch.text.length)
		writer->format(writer->output, &writer->batch, writer->context);
	writer->batch.items.length = writer->batch.text.length = 0;
}

static void text_batch_deinit(struct text_batch *batch)
{
	strbuf_deinit(&batch->items);
	strbuf_deinit(&batch->text);
}

void batch_writer_deinit(struct batch_writer *writer)
{
	batch_writer_flush(writer);
	text_batch_deinit(&writer->batch);

	AUTO_FREE struct batch_queue *queue = TAKE(writer->queue);

	if (!queue)
		return;
	pthread_mutex_lock(&queue->lock);
	queue->stopping = true;
	pthread_cond_broadcast(&queue->has_work);
	pthread_mutex_unlock(&queue->lock);
	for (unsigned i = 0; i < queue->worker_count; i++)
		worker_wait(&queue->workers[i]);
	for (unsigned i = 0; i < writer->backlog; i++) {
		text_batch_deinit(&queue->ring[i].batch);
		strbuf_deinit(&queue->ring[i].early_text);
	}
	free(queue->workers);
	pthread_cond_destroy(&queue->has_work);
	pthread_cond_destroy(&queue->has_room);
	pthread_mutex_destroy(&queue->lock);
}
