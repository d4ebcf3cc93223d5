/*
 * When a recording was made, by the clock that dates files: nanoseconds since 1970. Samples are
 * timed from the boot, by a clock that drifts, so the recording's own file sets the bounds.
 */
#pragma once

#include "util/base/compiler.h"

struct recording;

/* A zeroed one dates nothing. */
struct period {
	uint64_t offset; /* from a sample's time */
	bool is_exact;
	bool is_of_this_boot;	   /* so its devices and inodes are ours */
	uint64_t earliest, latest; /* that any record can be */
	uint64_t began, ended;
};

struct period period_of(const struct recording *recording);

/* A record's likely date. Those of time 0 describe the start. */
uint64_t period_date(const struct period *period, uint64_t time);

/* A date that surely is not after the record's. */
uint64_t period_date_at_least(const struct period *period, uint64_t time);
