/* A profile in the browser: its report, and from there its flame graph and source lines. */
#pragma once

#include "ui/tui/browser.h"
#include "ui/tui/report-rows.h"

/* Returns when the user leaves. The layout is the one that the profile was read for. */
MUST_CHECK struct error *browse_report(struct browser *browser, const struct profile *profile,
				       const struct layout *layout);

/* The same in steps, for a view that builds on it. After a failure there is nothing to free. */
MUST_CHECK struct error *report_view_init(struct report_view *report, const struct profile *profile,
					  const struct layout *layout);
void report_view_deinit(struct report_view *report);
