/* An open recording: its sources of records, and everything that describes those. */
#pragma once

#include "util/base/notes.h"
#include "util/data/damage.h"
#include "util/data/features.h"
#include "util/data/record.h"
#include "util/data/source.h"

struct feature_place {
	uint64_t offset, size; /* in the first source; an offset of 0 if not known */
};

struct recording {
	const char *path; /* NULL for standard input */
	const char *name; /* for messages: the path made printable, or "standard input" */
	struct events events;
	struct features features;
	struct feature_place feature_places[FEATURE_BITS];
	struct tracing *tracing; /* NULL without tracepoint formats */

	bool is_pipe;	    /* in pipe format, even if saved in a file */
	bool is_unfinished; /* its recorder was killed, or is still writing */
	bool has_spe_trace; /* it describes a trace of Arm's Statistical Profiling Extension */
	unsigned version;   /* 1 or 2 */
	uint64_t data_offset, data_size, features_offset; /* from a file's header */
	int64_t modified;				  /* seconds since 1970 */

	uint64_t preamble_end; /* the describing records before this offset have been applied */

	struct damages damages;	       /* in the header; a session adds what it meets in the data */
	VECTOR(struct source) sources; /* of records: one, or a directory's files */
	struct notes *notes;
};

/* "-" is standard input. An error names the file. */
MUST_CHECK struct error *recording_open(const char *path, struct notes *notes,
					struct recording **recording);
void recording_close(struct recording *recording);
DEFINE_CLEANUP(struct recording, recording_close)

/*
 * A live recording, whose records the caller hands over from memory. `header` is the start of the
 * pipe format: its magic, and the records that describe the events and features.
 */
MUST_CHECK struct error *recording_open_live(const char *name, const void *header, size_t size,
					     struct notes *notes, struct recording **recording);

/* Copies records in, in pieces of any size. Each round ends on a whole record. */
void recording_feed(struct recording *recording, const void *bytes, size_t size);

/*
 * Call it after each turn over all the rings, even an empty one. Another ring may still hold older
 * records, so a round's records are delivered once the next round has ended.
 */
void recording_end_round(struct recording *recording);

/* Nothing more will be fed, so that the session can deliver the rest and end. */
void recording_end_feed(struct recording *recording);

/* Copies a pipe into a temporary file, so that it can be read more than once. */
MUST_CHECK struct error *recording_make_rereadable(struct recording *recording);

/* Appends a feature's contents as they were recorded. For a pipe, before its records are read. */
MUST_CHECK struct error *recording_read_feature(struct recording *recording, unsigned feature,
						struct strbuf *out);

/* Whether this is its file, by any name, or one of its directory's. */
bool recording_is_read_from(const struct recording *recording, const char *path);

/* Whether any event samples all these PERF_SAMPLE_* fields. */
bool recording_samples(const struct recording *recording, uint64_t fields);
bool recording_has_stacks(const struct recording *recording);

/* Up to the end of its records; 0 if that is not known, as for a pipe. */
uint64_t recording_size(const struct recording *recording);
