#include "util/data/source.h"

#include "util/base/file.h"

#include <errno.h>
#include <unistd.h>

#define PIPE_STEP (64 * KIB)

static struct error *read_pipe(struct source *source, void *bytes, size_t size, size_t *got)
{
	ssize_t count;

	do {
		count = read(source->fd, bytes, size);
	} while (count < 0 && errno == EINTR);
	if (count < 0)
		return error_os("cannot read");
	*got = (size_t)count;
	source->position += *got;
	if (source->keeping)
		strbuf_add(&source->kept, bytes, *got);
	return NULL;
}

struct error *source_read(struct source *source, uint64_t offset, void *bytes, size_t size,
			  size_t *got)
{
	*got = 0;
	if (offset >= source->end || !size)
		return NULL;
	if (source->seekable) {
		*got = MIN(size, source->end - offset);
		return error_wrap(file_read_at(source->fd, bytes, *got, offset),
				  "the file changed while it was read");
	}
	if (source->fd < 0) {
		*got = MIN(size, source->end - offset);
		memcpy(bytes, source->kept.bytes + (offset - source->dropped), *got);
		source->position = source->keeping ? 0 : offset + *got;
		return NULL;
	}
	/* What is skipped, such as AUX data, passes through the caller's buffer. */
	for (size_t skipped = 0; source->position < offset;) {
		TRY(read_pipe(source, bytes, MIN(size, offset - source->position), &skipped));
		if (!skipped)
			return NULL;
	}
	if (offset >= source->kept.length)
		return read_pipe(source, bytes, size, got);
	*got = MIN(size, source->kept.length - offset);
	memcpy(bytes, source->kept.bytes + offset, *got);
	return NULL;
}

struct error *source_read_fully(struct source *source, uint64_t offset, size_t size,
				struct strbuf *out)
{
	for (size_t got = 1; size && got; offset += got, size -= got) {
		const size_t step = MIN(size, PIPE_STEP);

		TRY(source_read(source, offset, strbuf_extend(out, step), step, &got));
		out->length -= step - got;
	}
	return NULL;
}

void source_feed(struct source *source, const void *bytes, size_t size)
{
	struct strbuf *kept = &source->kept;
	const size_t spent = source->position - source->dropped;

	if (spent)
		memmove(kept->bytes, kept->bytes + spent, kept->length -= spent);
	source->dropped += spent;
	strbuf_add(kept, bytes, size);
}

struct error *source_make_seekable(struct source *source)
{
	AUTO_CLOSE int copy = -1;
	AUTO_STRBUF struct strbuf piece = { 0 };
	uint64_t size = 0;

	if (source->seekable)
		return NULL;
	if (source->is_live)
		return error_new(ERR_UNSUPPORTED, "live records cannot be read twice");
	TRY(file_open_temporary(&copy));
	source->keeping = false;
	do {
		piece.length = 0;
		TRY(source_read_fully(source, size, PIPE_STEP, &piece));
		TRY(error_wrap(file_write(copy, piece.bytes, piece.length), "temporary file"));
		size += piece.length;
	} while (piece.length);

	const uint64_t start = source->start;

	source_deinit(source);
	*source = (struct source){ .fd = copy, .seekable = true, .start = start, .end = size };
	copy = -1;
	return NULL;
}

void source_deinit(struct source *source)
{
	file_close(&source->fd);
	strbuf_deinit(&source->kept);
}
