/* The events that show memory accesses: the PMU's, or timer samples where it has none. */
#pragma once

#include "util/base/notes.h"
#include "util/events/request.h"

#define DEFAULT_LOAD_LATENCY 30

struct memory_options {
	struct option_list kinds; /* lists of names such as "ldlat-loads"; none means all */
	unsigned load_latency;
	unsigned operations; /* enum data_src_operation; 0 for loads and stores */
	bool software, physical_addresses;
};

/* Appends the events, and asks `sampling` for the fields that they need. */
MUST_CHECK struct error *memory_events_select(const struct memory_options *options,
					      struct requests *requests,
					      struct sampling_options *sampling,
					      struct notes *notes);

/* Whether the hardware's events are selected without the user having named any. */
bool memory_events_are_default(const struct memory_options *options);

/* A line for each kind of event, with what it is on this machine. */
void memory_events_list(const struct memory_options *options, struct strbuf *out);
