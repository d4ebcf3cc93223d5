#pragma once

#include "ui/cli/reading.h"
#include "ui/record/record.h"
#include "util/diff/side.h"

struct compare_options {
	struct record_command_options recording;
	struct reading_options reading;
	struct option_list files[SIDES], prepare;
	const char *commands[SIDES]; /* NULL if recordings are given */
	const char *folder;
	unsigned runs, warmup, limit; /* `runs` is 0 unless given */
	uint64_t budget;
	double check_percent; /* negative unless given */
	bool show_output, same_speed, json, markdown;
};

extern const struct option_spec compare_option_table[];
extern const struct compare_options compare_defaults;

/* Takes in the operands, refuses what does not go together, and fills in the defaults. */
MUST_CHECK struct error *compare_settle_options(struct compare_options *options,
						char *const *operands);
