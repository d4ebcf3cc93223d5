/* The options of stat and its subcommands. */
#pragma once

#include "util/stat/run.h"
#include "util/stat/sheet.h"

struct stat_view_options {
	const char *separator; /* for CSV, or NULL */
	bool json, big_numbers, figures_only, hide_zeros;
	bool summary, no_csv_summary, clear, table, quiet;
	struct aggregation aggregation;
	enum toggle scale;
	bool merge_cores;

	const char *output; /* NULL for none */
	bool append;
	unsigned log_fd; /* 0 for none */
};

struct stat_options {
	struct count_choice choice;
	struct target_options target;
	struct stat_timing timing;
	struct stat_view_options view;
	unsigned verbose;
	const char *recording; /* that record writes, or report reads */
};

extern const struct stat_options stat_defaults;
extern const struct option_spec stat_option_table[], stat_record_option_table[],
	stat_report_option_table[];
