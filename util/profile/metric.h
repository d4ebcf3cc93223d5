/* What a profile's weights measure: an event's period, or a kind of time. */
#pragma once

#include "util/data/event.h"

struct profile_row;

/* One addition to a row. */
struct moment {
	uint64_t time, weight;
	const struct profile_row *row;
};

/* One thread's moments; in order of time once the profile is finished. */
struct time_track {
	VECTOR(struct moment) moments;
};

struct metric {
	const char *name;
	bool is_time;		   /* in nanoseconds; otherwise a count */
	const struct event *event; /* the first whose samples it takes, or NULL */
	uint32_t group_size;	   /* in a group's leader: its members, which are consecutive */
	const char *group_name;	   /* may be NULL */

	uint32_t index;
	uint64_t samples, weight;	  /* of all rows */
	VECTOR(struct time_track) tracks; /* by thread index, with TIMES_OF_MOMENTS */
};
