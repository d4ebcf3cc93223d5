#include "ui/export/pprof-stream.h"

#include "util/base/alloc.h"
#include "util/base/text.h"

#include <errno.h>
#include <pb_encode.h>
#include <unistd.h>

#define PIECE_SIZE (256 * KIB)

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
static pb_ostream_t encoder_for(struct strbuf *out)
{
	return (pb_ostream_t){ .callback = take_bytes, .state = out, .max_size = SIZE_MAX };
}

void pprof_encode_number(struct strbuf *out, uint64_t number)
{
	pb_ostream_t encoder = encoder_for(out);

	pb_encode_varint(&encoder, number);
}

void pprof_encode_field(struct strbuf *out, uint32_t tag, uint64_t number)
{
	pb_ostream_t encoder = encoder_for(out);

	if (!number)
		return;
	pb_encode_tag(&encoder, PB_WT_VARINT, tag);
	pb_encode_varint(&encoder, number);
}

void pprof_encode_bytes(struct strbuf *out, uint32_t tag, const void *bytes, size_t size)
{
	pb_ostream_t encoder = encoder_for(out);

	pb_encode_tag(&encoder, PB_WT_STRING, tag);
	pb_encode_string(&encoder, bytes, size);
}

void pprof_encode_message(struct strbuf *out, uint32_t tag, const pb_msgdesc_t *fields,
			  const void *message)
{
	pb_ostream_t encoder = encoder_for(out);

	pb_encode_tag(&encoder, PB_WT_STRING, tag);
	pb_encode_submessage(&encoder, fields, message);
}

void pprof_stream_init(struct pprof_stream *stream, struct output *output, unsigned jobs)
{
	*stream = (struct pprof_stream){ output, jobs };
	errno = 0;
	/* The quickest level, as Go's own profiles have. */
	stream->file = gzdopen(dup(output->fd), "wb1");
	if (!stream->file)
		stream->failure = errno ?: EIO;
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
		string = ARENA_NEW(&stream->arena, struct table_string);
		string->text = arena_strdup(&stream->arena, text);
		string->index = (int64_t)stream->strings.count;
		table_add(&stream->strings, hash, string);
		pprof_encode_bytes(&stream->encoded, pprof_Profile_string_table_tag, text, length);
	}
	return string->index;
}

static void pack_piece(void *context)
{
	struct pprof_stream *stream = context;
	struct strbuf *piece = &stream->piece;

	errno = 0;
	if (!stream->failure &&
	    gzfwrite(piece->bytes, 1, piece->length, stream->file) != piece->length)
		stream->failure = errno ?: EIO;
	piece->length = 0;
}

static void hand_over(struct pprof_stream *stream)
{
	worker_wait(&stream->packer);

	const struct strbuf spare = stream->piece;

	stream->piece = stream->encoded;
	stream->encoded = spare;
	if (stream->jobs < 2 || !worker_start(&stream->packer, pack_piece, stream))
		pack_piece(stream);
}

void pprof_append(struct pprof_stream *stream, uint32_t tag, const pb_msgdesc_t *fields,
		  const void *message)
{
	pprof_encode_message(&stream->encoded, tag, fields, message);
}

void pprof_append_encoded(struct pprof_stream *stream, uint32_t tag, const struct strbuf *message)
{
	pprof_encode_bytes(&stream->encoded, tag, message->bytes, message->length);
	if (stream->encoded.length >= PIECE_SIZE)
		hand_over(stream);
}

void pprof_stream_finish(struct pprof_stream *stream, const pprof_Profile *profile)
{
	pb_ostream_t encoder = encoder_for(&stream->encoded);

	pb_encode(&encoder, pprof_Profile_fields, profile);
	hand_over(stream);
	worker_wait(&stream->packer);
	errno = 0;
	if (stream->file && gzclose(stream->file) != Z_OK && !stream->failure)
		stream->failure = errno ?: EIO;
	if (stream->failure)
		stream->output->failure = stream->failure;
	strbuf_deinit(&stream->encoded);
	strbuf_deinit(&stream->piece);
	table_deinit(&stream->strings);
	arena_deinit(&stream->arena);
}
