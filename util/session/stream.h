/*
 * One pass over a recording's records in time order, a batch at a time. Reading, decompression and
 * ordering run on another core, ahead of the caller, and digesting on any. The batches do not
 * depend on the number of jobs.
 */
#pragma once

#include "util/base/progress.h"
#include "util/base/strbuf.h"
#include "util/data/recording.h"
#include "util/session/reduce.h"

#define BATCH_RECORDS 4096 /* at most */

struct batch_record {
	const uint8_t *bytes; /* sound: record_decode() accepts them */
	uint64_t offset;
};

struct batch {
	const struct batch_record *records;
	size_t count;
	uint64_t number;   /* from 1 */
	size_t usual_size; /* of its records: the mean */
	const struct reduction *reduction;
	struct strbuf *digest; /* NULL unless the batch was admitted */
};

/* Work on a batch of samples before the caller gets it. See struct pipeline_stages for the rules.
 */
struct digester {
	bool (*admits)(void *context, const struct reduction *reduction);
	void (*digest)(void *context, const struct batch *batch, unsigned worker);
	void *context;
	enum sample_likeness likeness;
};

/* How long the caller takes over a record, beside the time that it takes to read one. */
enum pace {
	PACE_USUAL,
	PACE_SLOW,  /* reading far ahead would only cost memory */
	PACE_QUICK, /* it would wait for the reader, unless that has a long lead and maps once */
};

struct stream_options {
	unsigned jobs;
	bool strict; /* stop at the first damage */
	const struct progress *progress;
	const char *title;
	const bool *ignored; /* by event index: its samples are left out. May be NULL */
	enum pace pace;
	bool keeps_file_order;
	struct digester digester; /* zeroed for none */
};

/* What a pass met on its way. */
struct stream_totals {
	struct damages damages;
	uint64_t late_records, aux_bytes, ignored_samples;
};

enum stream_state {
	STREAM_READY,	/* there may be more at once */
	STREAM_WAITING, /* for a live source to be fed */
	STREAM_ENDED,
};

/* A batch's records last until it returns. */
typedef struct error *batch_visitor(void *context, const struct batch *batch);

struct stream;

struct stream *stream_open(struct recording *recording, const struct stream_options *options);
void stream_close(struct stream *stream);
DEFINE_CLEANUP(struct stream, stream_close)

/* Visits the next batch, which may be empty. */
MUST_CHECK struct error *stream_step(struct stream *stream, batch_visitor *visit, void *context,
				     enum stream_state *state);

/* Only once it has ended. */
const struct stream_totals *stream_totals(const struct stream *stream);

/* A whole pass ahead of the session's own. A pipe is first copied into a temporary file. */
MUST_CHECK struct error *stream_visit_all(struct recording *recording,
					  const struct stream_options *options,
					  batch_visitor *visit, void *context);

#define RECORDS_FETCHED_AHEAD 24

/* Another core read the record's bytes, and perhaps long ago. */
static inline void batch_prefetch(const struct batch *batch, size_t index)
{
	prefetch_bytes(batch->records[index].bytes, MIN(batch->usual_size, 6 * CACHE_LINE_SIZE));
}

/* Decodes one of a batch's records. `record` is zeroed, or holds an earlier one. */
static inline void batch_decode_one(const struct batch *batch, size_t index,
				    const struct events *events, struct swap_space *space,
				    struct record *record)
{
	record_decode_over(events, batch->records[index].bytes, space, record);
	record->offset = batch->records[index].offset;
}

/* The same, for a pass over all of them. */
static inline void batch_decode(const struct batch *batch, size_t index,
				const struct events *events, struct swap_space *space,
				struct record *record)
{
	batch_prefetch(batch, MIN(index + RECORDS_FETCHED_AHEAD, batch->count - 1));
	batch_decode_one(batch, index, events, space, record);
}
