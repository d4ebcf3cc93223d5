/* The parts of opening a recording. Only recording.c needs them. */
#pragma once

#include "util/data/recording.h"

#define MAGIC_SIZE 8
/* Enough of a foreign file to say what it is. */
#define BYTES_TO_RECOGNISE 512

/* Whether these bytes, however few, agree with a recording's magic. */
bool header_may_start_with(const struct strbuf *start);

/* Says what a file is, if its first bytes are not a recording's. */
MUST_CHECK struct error *header_check_magic(const char *path, struct strbuf *start);

/* Reads the header, events and features of a file, and narrows its source to the records. */
MUST_CHECK struct error *header_read_file(struct recording *recording, struct source *source);

/* Takes in one feature. A damaged one costs only itself. */
void header_add_feature(struct recording *recording, unsigned feature, struct cursor contents,
			uint64_t offset);

/* Applies the records that describe a recording ahead of its first sample, as a pipe has them. */
MUST_CHECK struct error *header_read_preamble(struct recording *recording, struct source *source);

/* Gives tracepoint events their formats: the recorded ones, or else the running kernel's. */
MUST_CHECK struct error *header_find_tracepoints(struct recording *recording);
