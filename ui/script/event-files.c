#include "ui/script/event-files.h"

#include "ui/cli/alias.h"
#include "ui/cli/privacy.h"
#include "util/base/whole-file.h"

#include <stdio.h>
#include <unistd.h>

struct event_file {
	char *path;
	struct whole_file file;
	struct output output;
	struct script_text text;
	uint64_t samples;
};

static bool is_taken(const struct event_files *files, const char *path)
{
	for (size_t i = 0; i < files->count; i++) {
		if (text_equal(files->by_event[i].path, path))
			return true;
	}
	return false;
}

/* An event's name comes from the recording, and must neither lead elsewhere nor serve twice. */
static char *choose_path(const struct event_files *files, const struct recording *recording,
			 const struct event *event)
{
	AUTO_STRBUF struct strbuf path = { 0 };

	strbuf_add_text(&path, recording->path ?: "perf.data");
	while (path.length > 1 && path.bytes[path.length - 1] == '/')
		path.length--;
	strbuf_add_char(&path, '.');
	for (const char *letter = event->name; *letter; letter++)
		strbuf_add_char(&path, (char)(*letter == '/' ? '_' : *letter));
	for (;;) {
		char *whole = xasprintf("%s.dump", strbuf_text(&path));

		if (!is_taken(files, whole))
			return whole;
		free(whole);
		strbuf_addf(&path, ".%" PRIu32, event->index);
	}
}

struct error *event_files_open(struct event_files *files, const struct script_context *context)
{
	const struct recording *recording = context->session->recording;

	files->by_event = xcalloc(recording->events.list.count, sizeof(*files->by_event));
	vector_for_each(event, &recording->events.list) {
		struct event_file *own = &files->by_event[files->count];

		*own = (struct event_file){ choose_path(files, recording, *event),
					    WHOLE_FILE_INIT };
		files->count++;
		script_text_init(&own->text, context, &own->output);
		own->text.writer.jobs = 1; /* or each file would have workers of its own */
		TRY(whole_file_open(&own->file, own->path));
		TRY(whole_file_share(&own->file, privacy_permissions(recording, own->file.fd)));
		output_init_fd(&own->output, own->file.fd, own->path);
	}
	return NULL;
}

struct script_text *event_files_take(struct event_files *files, const struct event *event)
{
	files->by_event[event->index].samples++;
	return &files->by_event[event->index].text;
}

static void announce(const struct event_file *own)
{
	AUTO_STRBUF struct strbuf path = { 0 };

	text_add_printable(&path, own->path, SIZE_MAX);
	fprintf(stderr, "[ %s script: Wrote %.3f MB %s (%" PRIu64 " samples) ]\n",
		runs_as_perf() ? "perf" : "perfscope",
		(double)MAX(lseek(own->file.fd, 0, SEEK_CUR), 0) / MIB, strbuf_text(&path),
		own->samples);
}

struct error *event_files_commit(struct event_files *files, bool quiet)
{
	for (size_t i = 0; i < files->count; i++) {
		struct event_file *own = &files->by_event[i];

		batch_writer_flush(&own->text.writer);
		TRY(output_finish(&own->output));
		TRY(whole_file_commit(&own->file));
		if (!quiet)
			announce(own);
	}
	return NULL;
}

void event_files_close(struct event_files *files)
{
	for (size_t i = 0; i < files->count; i++) {
		struct event_file *own = &files->by_event[i];

		script_text_deinit(&own->text);
		strbuf_deinit(&own->output.text);
		whole_file_close(&own->file);
		free(own->path);
	}
	free(files->by_event);
}
