#include "util/record/file-output.h"

#include "util/base/clock.h"

#include <stdio.h>

static struct error *open_destination(struct file_output *output)
{
	output->destination = (struct destination){ WHOLE_FILE_INIT };
	TRY(destination_open(&output->destination, output->options->output));
	if (output->options->switching.is_on && output->destination.is_stream)
		return error_new(ERR_USAGE, "--switch-output needs a file, and %s is none",
				 output->destination.file.name);
	return NULL;
}

struct error *file_output_open(struct file_output *output, const struct record_options *options)
{
	*output = (struct file_output){ options, .series.most = options->switching.most_files };
	return open_destination(output);
}

static void close_file(struct file_output *output)
{
	destination_deinit(&output->destination);
	writer_deinit(&output->writer);
	description_deinit(&output->description);
	output->writer = (struct writer){ 0 };
	output->span = (struct sample_span){ 0 };
}

void file_output_deinit(struct file_output *output)
{
	if (!output->options)
		return;
	close_file(output);
	window_deinit(&output->window);
	file_series_deinit(&output->series);
	free(output->last_path);
}

static struct error *announce(void *context, const struct strbuf *records)
{
	struct file_output *output = context;

	if (output->options->overwrite) {
		window_announce(&output->window, records);
		return NULL;
	}
	if (output->options->switching.is_on)
		prologue_add(&output->window.prologue, records);
	return writer_add_plain(&output->writer, records);
}

static struct error *take(void *context, const struct strbuf *records)
{
	struct file_output *output = context;
	struct round_window *window = &output->window;

	if (output->options->overwrite) {
		window_take(window, records);
		return NULL;
	}
	if (output->options->switching.is_on) {
		prologue_add(&window->prologue, records);
		sample_span_add(&output->span, window->prologue.layouts, records);
	}
	return writer_add(&output->writer, records);
}

static struct error *end_round(void *context)
{
	struct file_output *output = context;
	const struct open_events *events = &output->feed->events;
	struct round_window *window = &output->window;

	if (output->options->overwrite) {
		window_end_round(window);
		window_drop_until(window,
				  window_limit(window, events->ring_size * events->rings.count));
		return NULL;
	}
	prologue_end_round(&window->prologue);
	return writer_end_round(&output->writer);
}

struct record_consumer file_output_consumer(struct file_output *output)
{
	return (struct record_consumer){ output, announce, take, end_round };
}

static struct error *write_window(struct file_output *output)
{
	CLEANUP(excerpt_deinit) struct excerpt excerpt = window_excerpt(&output->window);

	window_drop_until(&output->window, UINT64_MAX);
	return excerpt_write(&excerpt, &output->writer, &output->span);
}

static struct error *begin_file(struct file_output *output)
{
	description_copy(&output->description, &output->feed->description);
	TRY(writer_begin(&output->writer, &output->destination, &output->feed->stored,
			 &output->description, output->options->compression_level));
	if (!output->options->overwrite)
		TRY(write_window(output));
	output->is_open = true;
	output->begun = monotonic_now();
	output->start_size = output->writer.size;
	return NULL;
}

struct error *file_output_begin(struct file_output *output, struct feed *feed)
{
	output->feed = feed;
	window_init(&output->window, feed);
	return begin_file(output);
}

/* A file's start may pass the size by itself, and is left out so that files have samples too. */
bool file_output_is_due(const struct file_output *output)
{
	const struct switch_options *switching = &output->options->switching;

	return (switching->size && output->writer.size - output->start_size >= switching->size) ||
	       (switching->time && monotonic_now() - output->begun >= switching->time);
}

static struct error *finish_file(struct file_output *output, struct notes *notes)
{
	const struct record_options *options = output->options;
	const struct record_tally *tally = &output->feed->tally;

	if (options->overwrite) {
		window_end_round(&output->window);
		TRY(write_window(output));
	} else if (!options->switching.is_on) {
		output->span =
			(struct sample_span){ tally->samples, tally->first_time, tally->last_time };
	}
	describe_sample_span(&output->description, &output->span);
	feed_describe_binaries(output->feed, &output->description);
	TRY(writer_finish(&output->writer, &output->description));
	output->is_open = false;
	return destination_finish(&output->destination, notes);
}

static struct error *name_file(struct file_output *output)
{
	const struct whole_file *file = &output->destination.file;
	AUTO_FREE char *prefix = xasprintf("%s.", file->name);

	free(output->last_path);
	if (!output->options->switching.is_on) {
		output->last_path = xstrdup(output->options->output);
		return NULL;
	}
	output->last_path = file_series_name(&output->series, prefix, "");
	if (rename(file->path, output->last_path))
		return error_os("cannot rename %s to %s", file->name, output->last_path);
	return file_series_add(&output->series, output->last_path);
}

struct error *file_output_finish(struct file_output *output, bool is_last, struct notes *notes)
{
	TRY(finish_file(output, notes));
	TRY(name_file(output));
	output->size += output->writer.size;
	output->samples += output->span.samples;
	output->bytes_in += output->writer.bytes_in;
	output->bytes_out += output->writer.bytes_out;
	if (is_last)
		return NULL;
	close_file(output);
	TRY(open_destination(output));
	TRY(begin_file(output));
	destination_commit(&output->destination);
	return NULL;
}
