/* Set where one metric holds several kinds of time. */
#pragma once

enum activity {
	ACTIVITY_ANY,
	ACTIVITY_BLOCKED,
	ACTIVITY_RUNNABLE,
	ACTIVITY_RUNNING,
	ACTIVITY_UNSAMPLED, /* running, but no sample says where */
	ACTIVITY_UNKNOWN,
	ACTIVITIES,
};

static inline const char *activity_name(enum activity activity)
{
	static const char *const names[] = { "N/A",	"asleep",    "runnable",
					     "running", "unsampled", "unknown" };

	return names[activity];
}
