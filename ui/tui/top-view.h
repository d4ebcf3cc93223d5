/* The report view on a profile that keeps changing. */
#pragma once

#include "ui/tui/browser.h"
#include "util/top/top.h"

/* Returns when the user leaves, or sampling fails. */
MUST_CHECK struct error *browse_top(struct browser *browser, struct top *top);
