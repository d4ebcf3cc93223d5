/* Which events stat counts: those named, or its default set. */
#pragma once

#include "util/events/request.h"
#include "util/events/target.h"

struct count_choice {
	struct option_list events; /* with their filters */
	unsigned detail;	   /* how many of the sets of cache events to add */
	bool nothing;
	bool all_user, all_kernel;
	const char *pmu; /* of events that several PMUs have, only this one's; or NULL */
};

/*
 * Makes requests that count. A tool count becomes a dummy event of its name. Those from place
 * `*named` on were not named by the user.
 */
MUST_CHECK struct error *count_choice_select(const struct count_choice *choice,
					     const struct target *target, struct requests *requests,
					     size_t *named);
