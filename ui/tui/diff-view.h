/* A diff in the browser. */
#pragma once

#include "ui/diff/columns.h"
#include "ui/tui/browser.h"

/* Returns when the user leaves. Some table of the diff is compared. */
void browse_diff(struct browser *browser, struct diff *diff, const struct diff_view *view);
