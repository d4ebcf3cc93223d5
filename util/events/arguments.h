/* Parsers for the values of sampling options and event terms. */
#pragma once

#include "util/events/options.h"

MUST_CHECK struct error *parse_period(void *period, const char *text);
MUST_CHECK struct error *parse_frequency(void *frequency, const char *text);
MUST_CHECK struct error *parse_call_graph(void *call_graph, const char *text);
MUST_CHECK struct error *parse_stack_size(void *size, const char *text);
MUST_CHECK struct error *parse_branch_filter(void *filter, const char *text);
MUST_CHECK struct error *parse_clock(void *clock, const char *text);

/* A whole number from 1 to `most`. */
MUST_CHECK struct error *parse_up_to(const char *text, uint64_t most, uint64_t *value);
