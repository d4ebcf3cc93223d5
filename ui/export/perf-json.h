/* A recording in the form of 'perf data convert --to-json'. */
#pragma once

#include "ui/text/json.h"
#include "util/callchain/stacks.h"
#include "util/profile/filter.h"

struct perf_json {
	struct json_writer writer;
	struct stacks *stacks;
	const struct filter *filter;
	bool has_kernel_addresses;
};

/* Writes the headers. The tool writes the samples. */
struct tool perf_json_begin(struct perf_json *json, const struct recording *recording);
void perf_json_end(struct perf_json *json);
