/* Parsers for the values of record's options. Each is fit to be an option's parse(). */
#pragma once

#include "util/events/options.h"

#define LARGEST_RING_SIZE (1024 * MIB)

MUST_CHECK struct error *parse_period(void *period, const char *text);
MUST_CHECK struct error *parse_frequency(void *frequency, const char *text);
MUST_CHECK struct error *parse_call_graph(void *call_graph, const char *text);
MUST_CHECK struct error *parse_stack_size(void *size, const char *text);
MUST_CHECK struct error *parse_branch_filter(void *filter, const char *text);
MUST_CHECK struct error *parse_clock(void *clock, const char *text);
MUST_CHECK struct error *parse_compression_level(void *level, const char *text);
MUST_CHECK struct error *parse_file_size(void *size, const char *text);
MUST_CHECK struct error *parse_priority(void *priority, const char *text);

/* Pages, or bytes with a unit. Rounds up to a power of two. */
MUST_CHECK struct error *parse_ring_size(void *size, const char *text);
