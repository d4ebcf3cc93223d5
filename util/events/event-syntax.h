/* perf's language for choosing events: "{cycles,instructions}:u,sched:*,cpu/event=0x3c/pp". */
#pragma once

#include "util/events/request.h"

/* Appends the events that the text selects. */
MUST_CHECK struct error *requests_parse(struct requests *requests, const char *text);

/* Adds the events of each -e, with the filters that follow it. */
MUST_CHECK struct error *requests_parse_options(struct requests *requests,
						const struct option_list *events);

/* For an option table: puts a --filter in the list of -e, since their order matters. */
MUST_CHECK struct error *parse_filter(void *events, const char *text);

/* The same for -G. See requests_open_cgroups(). */
MUST_CHECK struct error *parse_cgroups(void *events, const char *text);

/* Whether that list holds any -e. */
bool events_were_chosen(const struct option_list *events);
