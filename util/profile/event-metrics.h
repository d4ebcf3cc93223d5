/* Ways of turning a recording's events into a profile's metrics. */
#pragma once

#include "util/profile/profile.h"

/* A metric for each event, with the event's index and group. */
void profile_count_each_event(struct profile *profile);

/* An event that is split by kind of core is one metric. `only` names an event, or is NULL. */
MUST_CHECK struct error *profile_count_whole_events(struct profile *profile, const char *only);

/* Gives the metric the time on the CPU, from the first event that tells it, or from `only`. */
MUST_CHECK struct error *profile_count_cpu_time(struct profile *profile, struct metric *metric,
						const char *only);
