/* A profile in the browser: its report, and from there its flame graph and source lines. */
#pragma once

#include "ui/tui/browser.h"
#include "util/report/layout.h"

/* Returns when the user leaves. The layout is the one that the profile was read for. */
MUST_CHECK struct error *browse_report(struct browser *browser, const struct profile *profile,
				       const struct layout *layout);
