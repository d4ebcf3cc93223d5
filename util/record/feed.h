/*
 * The way from the kernel's rings to a consumer of records, such as a file's writer or a live
 * session. On it, records are tallied, their binaries identified and their stacks unwound.
 */
#pragma once

#include "util/record/copy-events.h"
#include "util/record/live-unwinder.h"
#include "util/record/options.h"
#include "util/record/tally.h"

#include <poll.h>

/* Buffers hold whole records, and last until the call returns. */
struct record_consumer {
	void *context;
	/* BUILD_ID records, ahead of the maps that they are about, and notes on tasks. */
	struct error *(*announce)(void *context, const struct strbuf *records);
	struct error *(*take)(void *context, const struct strbuf *records);
	/* After each pass over the rings, even an empty one. */
	struct error *(*end_round)(void *context);
};

/* All of it outlives the feed. */
struct feed_setup {
	const struct record_options *options;
	struct requests *requests; /* configured for the target */
	struct target *target;	   /* with its command's thread */
	const char *version;
	struct record_consumer consumer;
	bool is_watched; /* nothing is stored, so runtimes, JIT files and waits are not followed */
};

/* A zeroed one may be given to feed_deinit(). */
struct feed {
	/* For the consumer, from feed_open() on. */
	struct requests stored; /* the events as its records have them */
	struct description description;
	struct record_tally tally;

	struct feed_setup setup;
	char *cache; /* NULL if binaries are not kept */
	struct open_events events;
	struct events ring_events;
	struct synthesis synthesis;
	struct strbuf records, converted;

	struct live_unwinder *unwinder; /* NULL unless stacks are unwound */
	struct requests given;		/* to the unwinder */
	struct lent_files lent;
	struct copy_events copies;
	bool has_sampled;
	uint64_t fallbacks; /* samples that kept their frame pointers, for want of time or room */
	uint64_t rounds;    /* how often the rings were emptied */
};

/* Opens the events. The consumer is not yet called. */
MUST_CHECK struct error *feed_open(struct feed *feed, const struct feed_setup *setup,
				   struct notes *notes);
void feed_deinit(struct feed *feed);

/* Passes on the kernel's maps. */
MUST_CHECK struct error *feed_add_kernel(struct feed *feed, struct notes *notes);

/* Passes on the running tasks, and starts the events that wait for neither an exec nor a delay. */
MUST_CHECK struct error *feed_start(struct feed *feed);

/* Turns the events of this name, or with NULL all, on or off. `is_known` says whether there are
 * any. */
MUST_CHECK struct error *feed_turn(struct feed *feed, const char *name, bool on, bool *is_known);

/* The descriptors that are readable when a ring is half full, and hang up as their tasks end. */
struct poll_list {
	VECTOR(struct pollfd) fds;
};

void feed_add_descriptors(const struct feed *feed, struct poll_list *list);

/* One pass over the rings. */
MUST_CHECK struct error *feed_drain(struct feed *feed);

/* Passes over the rings until the unwinder, if it is keeping up, has given out what they held. */
MUST_CHECK struct error *feed_catch_up(struct feed *feed);

/* Lists the binaries that were hit so far. */
void feed_describe_binaries(struct feed *feed, struct description *description);

/* Stops the events, and passes on all that is left. */
MUST_CHECK struct error *feed_finish(struct feed *feed, struct notes *notes);
