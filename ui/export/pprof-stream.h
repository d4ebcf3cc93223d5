/* A pprof Profile message under construction. Its repeated fields are appended as they come. */
#pragma once

#include "ui/export/profile.pb.h"
#include "ui/text/output.h"
#include "util/base/arena.h"
#include "util/base/table.h"

struct pprof_stream {
	struct strbuf encoded;
	struct table strings;
	struct arena arena;
};

void pprof_stream_init(struct pprof_stream *stream);

/* The text's index in the string table, to which it is added if need be. NULL is the empty text. */
int64_t pprof_string(struct pprof_stream *stream, const char *text);

/* `tag` is that of one of Profile's repeated fields, and `fields` describes its message. */
void pprof_append(struct pprof_stream *stream, uint32_t tag, const pb_msgdesc_t *fields,
		  const void *message);

/* Adds the profile's single fields, writes everything gzipped, and frees the stream. */
void pprof_stream_finish(struct pprof_stream *stream, const pprof_Profile *profile,
			 struct output *output);
