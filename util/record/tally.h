/* What the recorder learns from the records on their way to the file. */
#pragma once

#include "util/data/lost.h"
#include "util/events/request.h"
#include "util/record/binaries.h"
#include "util/record/runtimes.h"
#include "util/record/task-watch.h"

/* A zeroed one is empty. */
struct record_tally {
	struct events events, converted_events;
	struct binaries binaries;
	struct task_watch tasks;
	struct runtimes runtimes;
	bool follows_binaries, touches_stacks, skips_runtimes;
	bool has_trimmed_copies; /* which took their whole size in the ring */

	uint64_t samples, sample_bytes, throttles;
	uint64_t first_time, last_time; /* of the samples */
	struct lost_counts lost;
	uint64_t largest_overflow; /* the most records that found their ring full at one time */
};

MUST_CHECK struct error *tally_init(struct record_tally *tally, const struct requests *requests,
				    const struct requests *converted);
void tally_deinit(struct record_tally *tally);

/* For `announcements`, and how `records` may change, see binaries_see_record(). */
void tally_records(struct record_tally *tally, struct strbuf *records,
		   struct strbuf *announcements);

/* For the same records once they are unwound, when their callers show. */
void tally_converted(struct record_tally *tally, const struct strbuf *records);

/* An estimate of the ring that would have held the worst burst. */
size_t tally_sufficient_ring_size(const struct record_tally *tally, size_t ring_size);
