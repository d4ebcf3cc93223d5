/* What stat prints, and where: intervals as they come, then the totals with their times. */
#pragma once

#include "ui/stat/rows.h"
#include "ui/text/output.h"

#include <locale.h>

struct stat_view {
	const struct stat_view_options *options;
	struct output output;
	int own_fd;
	locale_t numbers; /* the user's, or 0 */

	/* For the owner to set before stat_view_begin(). */
	struct strbuf subject; /* "'make'", "process id '812'" */
	bool has_intervals, hides_idle;
	unsigned runs; /* wanted; with 0, each is printed alone */

	struct count_places places;
	struct count_sheet interval, total;
	struct figures figures;
	unsigned intervals;
	VECTOR(uint64_t) times; /* of the runs */
};

#define STAT_VIEW_INIT       \
	{                    \
		.own_fd = -1 \
	}

/* Checks the options, and opens the output. */
MUST_CHECK struct error *stat_view_open(struct stat_view *view,
					const struct stat_view_options *options,
					struct notes *notes);

/* Once the events are final. For the last two, see count_places_find(). */
MUST_CHECK struct error *stat_view_begin(struct stat_view *view, const struct counts *counts,
					 const struct sheet_options *options,
					 const struct features *machine,
					 const struct ranges *online);
MUST_CHECK struct error *stat_view_add(struct stat_view *view, const struct count_round *round);

/* Prints the totals of the runs that are complete, also after an error, which it passes on. */
MUST_CHECK struct error *stat_view_finish(struct stat_view *view, struct error *error);
void stat_view_deinit(struct stat_view *view);
