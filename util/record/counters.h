/* The open events: one for each request, CPU and thread, all those of a CPU sharing its ring. */
#pragma once

#include "util/record/request.h"
#include "util/record/ring.h"
#include "util/record/target.h"

struct counter {
	int fd;
	const struct request *request;
	const struct ring *ring;
};

/* A zeroed one is closed. */
struct counters {
	VECTOR(struct counter) list;
	VECTOR(struct ring) rings;
	size_t ring_size;
};

/* Adapts the requests to what the kernel allows, and gives them their ids. */
MUST_CHECK struct error *counters_open(struct counters *counters, struct requests *requests,
				       const struct target *target, struct notes *notes);

/* A size of 0 takes what suits the requests, or as much of that as may be locked. */
MUST_CHECK struct error *counters_map(struct counters *counters, const struct requests *requests,
				      size_t ring_size, struct notes *notes);
void counters_deinit(struct counters *counters);

/* Starts either the event that only tracks, or all the others. */
MUST_CHECK struct error *counters_enable(const struct counters *counters, bool tracker);
void counters_disable(const struct counters *counters);

/* The records that did not fit in a ring, by the kernel's own count; 0 before Linux 6.0. */
uint64_t counters_losses(const struct counters *counters, const struct ring *ring);
