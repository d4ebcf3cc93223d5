/* A pprof Profile message under construction. Its repeated fields are appended as they come. */
#pragma once

#include "ui/export/profile.pb.h"
#include "ui/text/output.h"
#include "util/base/arena.h"
#include "util/base/parallel.h"
#include "util/base/table.h"

#include <zlib.h>

struct pprof_stream {
	struct output *output;
	unsigned jobs;
	struct strbuf encoded;
	struct table strings;
	struct arena arena;

	/* A worker compresses each piece while the next is encoded. */
	struct worker packer;
	struct strbuf piece;
	gzFile file;
	int failure;
};

/* The stream must not move. */
void pprof_stream_init(struct pprof_stream *stream, struct output *output, unsigned jobs);

/* The text's index in the string table, to which it is added if need be. NULL is the empty text. */
int64_t pprof_string(struct pprof_stream *stream, const char *text);

/* `tag` is that of one of Profile's repeated fields, and `fields` describes its message. */
void pprof_append(struct pprof_stream *stream, uint32_t tag, const pb_msgdesc_t *fields,
		  const void *message);

/* The same for a message that the caller has encoded, with the functions below. */
void pprof_append_encoded(struct pprof_stream *stream, uint32_t tag, const struct strbuf *message);

void pprof_encode_number(struct strbuf *out, uint64_t number);
void pprof_encode_field(struct strbuf *out, uint32_t tag, uint64_t number); /* unless it is 0 */
void pprof_encode_bytes(struct strbuf *out, uint32_t tag, const void *bytes, size_t size);
void pprof_encode_message(struct strbuf *out, uint32_t tag, const pb_msgdesc_t *fields,
			  const void *message);

/* Adds the profile's single fields, ends the gzipped output, and frees the stream. */
void pprof_stream_finish(struct pprof_stream *stream, const pprof_Profile *profile);
