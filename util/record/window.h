/* The latest rounds of a feed, kept in memory, and the prologue that stands for all before them. */
#pragma once

#include "util/record/feed.h"
#include "util/record/prologue.h"
#include "util/record/writer.h"

struct kept_round {
	uint64_t began, ended; /* monotonic: none of its records is later than its end */
	size_t holders;
	struct strbuf announcements, records; /* both lie in the round's own allocation */
};

/* A zeroed one may be given to window_deinit(). */
struct round_window {
	struct prologue prologue;
	VECTOR(struct kept_round *) rounds;   /* the oldest first */
	size_t size;			      /* of their records */
	struct strbuf announcements, records; /* of the round that has not ended */
	uint64_t last_end;
};

void window_init(struct round_window *window, const struct feed *feed);
void window_deinit(struct round_window *window);

/* As the callbacks of a record_consumer. The last returns the size of the round. */
void window_announce(struct round_window *window, const struct strbuf *records);
void window_take(struct round_window *window, const struct strbuf *records);
size_t window_end_round(struct round_window *window);

/* Folds the rounds that ended by then into the prologue. */
void window_drop_until(struct round_window *window, uint64_t time);

/* The time up to which to drop, so that `size` bytes are left, or one round. 0 if all fits. */
uint64_t window_limit(const struct round_window *window, size_t size);

/* A window as it was at one moment. Any thread may write it, and only the window's may end it. */
struct excerpt {
	const struct events *layouts;
	struct strbuf announcements, records; /* the prologue */
	VECTOR(struct kept_round *) rounds;
};

struct excerpt window_excerpt(const struct round_window *window);
void excerpt_deinit(struct excerpt *excerpt);

struct sample_span {
	uint64_t samples, first_time, last_time;
};

void sample_span_add(struct sample_span *span, const struct events *layouts,
		     const struct strbuf *records);
void describe_sample_span(struct description *description, const struct sample_span *span);

/* Between writer_begin() and writer_finish(). Adds its samples to `span`, unless that is NULL. */
MUST_CHECK struct error *excerpt_write(const struct excerpt *excerpt, struct writer *writer,
				       struct sample_span *span);
