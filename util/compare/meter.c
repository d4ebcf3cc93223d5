#include "util/compare/meter.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/events/event-open.h"
#include "util/stat/counter.h"

#include <sys/resource.h>

static const struct {
	enum total total;
	uint64_t config;
} counters[METER_COUNTERS] = {
	{ TOTAL_INSTRUCTIONS, PERF_COUNT_HW_INSTRUCTIONS },
	{ TOTAL_CYCLES, PERF_COUNT_HW_CPU_CYCLES },
	{ TOTAL_BRANCH_MISSES, PERF_COUNT_HW_BRANCH_MISSES },
};

/* The counters start at an exec, which only the command will make. */
void meter_start(struct meter *meter)
{
	for (size_t i = 0; i < METER_COUNTERS; i++) {
		const struct event_attr attr = {
			PERF_TYPE_HARDWARE,
			sizeof(attr),
			counters[i].config,
			.read_format = COUNTER_READ_FORMAT,
			.flags = ATTR_DISABLED | ATTR_INHERIT | ATTR_ENABLE_ON_EXEC |
				 ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV,
		};

		meter->counters[i] = event_open(&attr, 0, -1, -1);
	}
}

void meter_stop(struct meter *meter, struct run_totals *totals)
{
	struct rusage usage;

	for (size_t i = 0; i < METER_COUNTERS; i++) {
		struct counter_state reading;

		/* One that had to share the PMU would be an estimate. */
		if (counter_read(meter->counters[i], &reading) && reading.running &&
		    reading.running == reading.enabled)
			run_totals_set(totals, counters[i].total, reading.count);
		file_close(&meter->counters[i]);
	}
	if (getrusage(RUSAGE_CHILDREN, &usage))
		return;
	run_totals_set(totals, TOTAL_CPU,
		       timeval_to_ns(usage.ru_utime) + timeval_to_ns(usage.ru_stime));
	run_totals_set(totals, TOTAL_MEMORY, (uint64_t)usage.ru_maxrss * KIB);
	run_totals_set(totals, TOTAL_FAULTS, (uint64_t)(usage.ru_minflt + usage.ru_majflt));
	run_totals_set(totals, TOTAL_SWITCHES, (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw));
}
