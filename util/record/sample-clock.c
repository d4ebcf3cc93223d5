#include "util/record/sample-clock.h"

#include "util/base/clock.h"
#include "util/events/event-open.h"

#include <sys/prctl.h>
#include <unistd.h>

/* The two clocks drift apart by some microseconds a second. */
#define MEASURE_EVERY NS_PER_S
#define MEASURE_WITHIN (100 * NS_PER_US)
#define MOST_TRIES 4

/* Renaming the thread, to the name that it has, makes a COMM record that ends in its time. */
static bool measure(struct sample_clock *clock)
{
	AUTO_STRBUF struct strbuf records = { 0 };
	char name[16] = "";
	uint64_t before, after, time;
	int tries = 0;

	prctl(PR_GET_NAME, name);
	do {
		before = clock_now(CLOCK_MONOTONIC_RAW);
		prctl(PR_SET_NAME, name);
		after = clock_now(CLOCK_MONOTONIC_RAW);
	} while (after - before > MEASURE_WITHIN && ++tries < MOST_TRIES);
	ring_begin_pass(&clock->ring);
	if (!ring_take(&clock->ring, &records))
		return false;
	memcpy(&time, records.bytes + records.length - sizeof(time), sizeof(time));
	clock->offset = time - (before + (after - before) / 2);
	clock->measured_at = after;
	return true;
}

bool sample_clock_open(struct sample_clock *clock, const struct event_attr *attr)
{
	const struct event_attr own = {
		.type = PERF_TYPE_SOFTWARE,
		.size = attr->size,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_TIME,
		.flags = ATTR_COMM | ATTR_SAMPLE_ID_ALL | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV |
			 (attr->flags & ATTR_USE_CLOCKID),
		.clockid = attr->clockid,
	};

	clock->ring.fd = event_open(&own, 0, -1, -1);
	if (clock->ring.fd < 0)
		return false;
	if (ring_map(&clock->ring, (size_t)getpagesize()) && measure(clock))
		return true;
	ring_unmap(&clock->ring);
	close(clock->ring.fd);
	return false;
}

void sample_clock_close(struct sample_clock *clock)
{
	if (!clock->ring.control)
		return;
	ring_unmap(&clock->ring);
	close(clock->ring.fd);
}

uint64_t sample_clock_now(struct sample_clock *clock)
{
	if (clock_now(CLOCK_MONOTONIC_RAW) - clock->measured_at > MEASURE_EVERY)
		measure(clock);
	return clock_now(CLOCK_MONOTONIC_RAW) + clock->offset;
}
