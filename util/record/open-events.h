/* The open events: one for each request, CPU and thread, all those of a CPU sharing its ring. */
#pragma once

#include "util/events/request.h"
#include "util/events/target.h"
#include "util/record/duplicates.h"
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
	VECTOR(int) anchors; /* events that keep a thread from trading its own for a child's */
	size_t ring_size;
	size_t least_ring_size; /* for the owner to set: it raises the size that suits */
	bool may_repeat; /* some thread may have an event twice: read with open_events_visit() */
	struct duplicates duplicates;
	struct strbuf scratch;
};

/* Adapts the requests to what the kernel allows, and gives them their ids. Adds to the target the
 * threads that start meanwhile. */
MUST_CHECK struct error *open_events_init(struct open_events *events, struct requests *requests,
					  struct target *target, struct notes *notes);

/* The same, closing them again. This thread stands in for a command, which need not be forked. */
MUST_CHECK struct error *open_events_try(struct requests *requests, const struct target *target,
					 struct notes *notes);

/* A size of 0 takes what suits the requests, or as much of that as may be locked. */
MUST_CHECK struct error *open_events_map(struct open_events *events,
					 const struct requests *requests, size_t ring_size,
					 struct notes *notes);
void open_events_deinit(struct open_events *events);

/* The record lasts until the call returns. */
typedef void record_visitor(void *context, const struct record *record);

/* Takes the records of a ring's pass out one by one, without those that repeat others. */
void open_events_visit(struct open_events *events, struct ring *ring, const struct events *layouts,
		       record_visitor *visit, void *context);

/* Starts either the event that only tracks, or all the others. */
MUST_CHECK struct error *open_events_enable(const struct open_events *events, bool tracker);
void open_events_disable(const struct open_events *events);

/* Turns the events of this name, or with NULL all that sample, on or off. False if there is none.
 */
bool open_events_turn(const struct open_events *events, const char *name, bool on);

/*
 * Makes records of the losses that only show in the kernel's totals: an overflow that no later
 * record followed, and samples that it gave up for other reasons. With `repeats`, the
 * overflows are added up again, which is right only for a file that holds the whole recording.
 */
void open_events_report_losses(const struct open_events *events, const struct synthesis *synthesis,
			       uint64_t time, bool repeats);

/* The kernel's total of lost records; 0 before Linux 6.0. */
uint64_t open_events_count_losses(const struct open_events *events);
