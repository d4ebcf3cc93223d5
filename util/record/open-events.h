/* The open events: one for each request, CPU and thread, all those of a CPU sharing its ring. */
#pragma once

#include "util/events/request.h"
#include "util/events/target.h"
#include "util/record/ring.h"
#include "util/record/synthesis.h"

struct open_event {
	int fd;
	const struct request *request;
	const struct ring *ring;
};

/* A zeroed one is closed. */
struct open_events {
	VECTOR(struct open_event) list;
	VECTOR(struct ring) rings;
	size_t ring_size;
};

/* Adapts the requests to what the kernel allows, and gives them their ids. */
MUST_CHECK struct error *open_events_init(struct open_events *events, struct requests *requests,
					  const struct target *target, struct notes *notes);

/* The same, closing them again. This thread stands in for a command, which need not be forked. */
MUST_CHECK struct error *open_events_try(struct requests *requests, const struct target *target,
					 struct notes *notes);

/* A size of 0 takes what suits the requests, or as much of that as may be locked. */
MUST_CHECK struct error *open_events_map(struct open_events *events,
					 const struct requests *requests, size_t ring_size,
					 struct notes *notes);
void open_events_deinit(struct open_events *events);

/* Starts either the event that only tracks, or all the others. */
MUST_CHECK struct error *open_events_enable(const struct open_events *events, bool tracker);
void open_events_disable(const struct open_events *events);

/*
 * Makes records of the losses that only show in the kernel's totals: an overflow that no later
 * record followed, and samples that it gave up for other reasons.
 */
void open_events_report_losses(const struct open_events *events, const struct synthesis *synthesis,
			       uint64_t time);
