/* Ways of turning a recording's events into a profile's metrics. */
#pragma once

#include "util/base/options.h"
#include "util/profile/profile.h"

/* A metric for each event, with the event's index and group. */
void profile_count_each_event(struct profile *profile);

/* How many metrics, from this one on, are shown side by side. `group` is --group. */
uint32_t profile_group_size(const struct profile *profile, const struct metric *metric,
			    enum toggle group);

/* An event that is split by kind of core is one metric. `only` names an event, or is NULL. */
MUST_CHECK struct error *profile_count_whole_events(struct profile *profile, const char *only);

/* Gives the metric the time on the CPU, from the first event that tells it, or from `only`. */
MUST_CHECK struct error *profile_count_cpu_time(struct profile *profile, struct metric *metric,
						const char *only);
