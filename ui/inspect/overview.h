/* The views of a recording as a whole, which report shows in place of a profile. */
#pragma once

#include "ui/inspect/header.h"
#include "util/session/user-data-report.h"

enum stats_kind {
	STATS_NONE,
	STATS_RECORDS,
	STATS_USER_DATA,
};

struct overview_options {
	struct header_options header;
	enum stats_kind stats;
	bool dump, tasks, mmaps;
};

/* --header, --header-only, -I, --stats, -D, --tasks and --mmaps. */
extern const struct option_spec overview_option_table[];

/* Whether the options ask for something other than a profile. */
static inline bool overview_is_wanted(const struct overview_options *options)
{
	return options->header.only || options->stats || options->dump || options->tasks ||
	       options->mmaps;
}

/* What comes before the recording is read, and what comes after. */
void overview_begin(struct reading *reading, const struct overview_options *options, bool json);
void overview_show(struct reading *reading, const struct overview_options *options,
		   const struct user_data_report *user_data, bool json);
