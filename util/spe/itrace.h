/* --itrace: which events to make of a trace's records. Each record is a sample of all that fit. */
#pragma once

#include "util/base/options.h"
#include "util/data/recording.h"
#include "util/spe/packets.h"

/* In the order in which one record's samples come. */
enum itrace_event {
	ITRACE_L1_MISS,
	ITRACE_L1_ACCESS,
	ITRACE_LLC_MISS,
	ITRACE_LLC_ACCESS,
	ITRACE_TLB_MISS,
	ITRACE_TLB_ACCESS,
	ITRACE_BRANCH,
	ITRACE_REMOTE,
	ITRACE_MEMORY,
	ITRACE_INSTRUCTIONS,
	ITRACE_EVENT_COUNT,
};

#define ITRACE_ALL (BIT(ITRACE_EVENT_COUNT) - 1)
#define ITRACE_MOST_BRANCHES 2

/* Zeroed, it makes one sample of each record: `instructions`. */
struct itrace_options {
	bool is_off;
	uint32_t events;   /* a bit for each */
	uint64_t period;   /* keep one record in so many; 0 for all */
	unsigned branches; /* the most entries of a branch stack */
};

/* --itrace and --no-itrace. */
extern const struct option_spec itrace_option_table[];

/* Appends the chosen events to the recording's. The others become NULL. */
MUST_CHECK struct error *itrace_add_events(struct recording *recording,
					   const struct itrace_options *options,
					   const struct event *events[ITRACE_EVENT_COUNT]);

/* A bit for each event that the record is a sample of. */
uint32_t itrace_events_of(const struct spe_record *record);
