/* The time by the clock that stamps samples, which no system call reads. */
#pragma once

#include "util/data/attr.h"
#include "util/record/ring.h"

/* A zeroed one is closed. */
struct sample_clock {
	struct ring ring;
	uint64_t offset, measured_at; /* against CLOCK_MONOTONIC_RAW */
};

/* The clock of this event. False if the kernel refuses. */
bool sample_clock_open(struct sample_clock *clock, const struct event_attr *attr);
void sample_clock_close(struct sample_clock *clock);

uint64_t sample_clock_now(struct sample_clock *clock);
