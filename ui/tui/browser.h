/* The full-screen browser: it holds the terminal from before the recording is read to the end. */
#pragma once

#include "ui/cli/reading.h"
#include "util/annotate/options.h"

struct browser;

/* Whether a command that was not told which output to give should open the browser. */
bool browser_is_available(void);

/* Takes over the terminal and reading->progress, which the user can then interrupt. */
MUST_CHECK struct error *browser_open(struct reading *reading, struct browser **browser);

void browser_set_annotate_options(struct browser *browser, const struct annotate_options *options);

/* Call it before the reading's work returns, so that messages land on the ordinary screen. */
void browser_close(struct browser *browser);
DEFINE_CLEANUP(struct browser, browser_close)
