/* perf's language for choosing events: "{cycles,instructions}:u,sched:*,cpu/event=0x3c/pp". */
#pragma once

#include "util/record/request.h"

/* Appends the events that the text selects. */
MUST_CHECK struct error *requests_parse(struct requests *requests, const char *text);
