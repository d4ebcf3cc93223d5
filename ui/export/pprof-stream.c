#include "ui/export/pprof-stream.h"

#include "util/base/alloc.h"
#include "util/base/text.h"

#include <errno.h>
#include <pb_encode.h>
#include <unistd.h>
#include <zlib.h>

struct table_string {
	const char *text;
	int64_t index;
};

static bool take_bytes(pb_ostream_t *encoder, const pb_byte_t *bytes, size_t size)
{
	strbuf_add(encoder->state, bytes, size);
	return true;
}

/* It writes to memory, so encoding cannot fail. */
static pb_ostream_t encoder_for(struct pprof_stream *stream)
{
	return (pb_ostream_t){ .callback = take_bytes,
			       .state = &stream->encoded,
			       .max_size = SIZE_MAX };
}

void pprof_stream_init(struct pprof_stream *stream)
{
	*stream = (struct pprof_stream){ 0 };
	pprof_string(stream, "");
}

static bool has_text(const void *string, const void *text)
{
	return text_equal(((const struct table_string *)string)->text, text);
}

int64_t pprof_string(struct pprof_stream *stream, const char *text)
{
	if (!text)
		return 0;

	const size_t length = strlen(text);
	const uint64_t hash = hash_bytes(text, length);
	struct table_string *string = table_find(&stream->strings, hash, has_text, text);

	if (!string) {
		pb_ostream_t encoder = encoder_for(stream);

		string = ARENA_NEW(&stream->arena, struct table_string);
		string->text = arena_strdup(&stream->arena, text);
		string->index = (int64_t)stream->strings.count;
		table_add(&stream->strings, hash, string);
		pb_encode_tag(&encoder, PB_WT_STRING, pprof_Profile_string_table_tag);
		pb_encode_string(&encoder, (const pb_byte_t *)text, length);
	}
	return string->index;
}

void pprof_append(struct pprof_stream *stream, uint32_t tag, const pb_msgdesc_t *fields,
		  const void *message)
{
	pb_ostream_t encoder = encoder_for(stream);

	pb_encode_tag(&encoder, PB_WT_STRING, tag);
	pb_encode_submessage(&encoder, fields, message);
}

static bool write_gzipped(int fd, const struct strbuf *bytes)
{
	gzFile file = gzdopen(dup(fd), "wb");

	if (!file)
		return false;

	const bool written = gzfwrite(bytes->bytes, 1, bytes->length, file) == bytes->length;

	return gzclose(file) == Z_OK && written;
}

void pprof_stream_finish(struct pprof_stream *stream, const pprof_Profile *profile,
			 struct output *output)
{
	pb_ostream_t encoder = encoder_for(stream);

	pb_encode(&encoder, pprof_Profile_fields, profile);
	errno = 0;
	if (!write_gzipped(output->fd, &stream->encoded))
		output->failure = errno ? errno : EIO;
	strbuf_deinit(&stream->encoded);
	table_deinit(&stream->strings);
	arena_deinit(&stream->arena);
}
