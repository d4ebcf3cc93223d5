/* --switch-on and --switch-off: the samples of two events open and close a gate for the rest. */
#pragma once

#include "util/data/recording.h"

struct event_switch_options {
	const char *on, *off; /* names of events, or NULL */
	bool shows_switches;
};

/* A zeroed switch lets everything pass. */
struct event_switch {
	const struct event *on, *off;
	bool shows_switches, is_off;
};

MUST_CHECK struct error *event_switch_init(struct event_switch *gate,
					   const struct event_switch_options *options,
					   const struct recording *recording);

/* Call it once for each sample, in time order. */
static inline bool event_switch_passes(struct event_switch *gate, const struct event *event)
{
	if (LIKELY(event != (gate->is_off ? gate->on : gate->off)))
		return !gate->is_off;
	gate->is_off = !gate->is_off;
	return gate->shows_switches;
}

struct profile;

/* As profile_read(), for the samples that pass. */
MUST_CHECK struct error *event_switch_read_profile(struct event_switch *gate,
						   struct profile *profile);

/* The option to blame if nothing passed, or NULL. */
static inline const char *event_switch_option(const struct event_switch *gate)
{
	return gate->on ? "--switch-on" : gate->off ? "--switch-off" : NULL;
}
