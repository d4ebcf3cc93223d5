#include "builtin.h"
#include "ui/cli/features.h"
#include "ui/text/output.h"

struct version_options {
	bool build_options;
};

static const struct option_spec version_option_table[] = {
	{ 0, "build-options", OPTION_FLAG, offsetof(struct version_options, build_options), NULL,
	  "also say which of perf's optional features there are" },
	{ 0 }
};

static struct error *run_version(const void *values, char *const *operands UNUSED)
{
	const struct version_options *options = values;
	struct output output;

	output_init_stdout(&output, false);
	version_add_line(&output.text);
	if (options->build_options)
		build_features_add_lines(&output.text);
	return output_finish(&output);
}

const struct command version_command = {
	.name = "version",
	.summary = "Show the version",
	.options = version_option_table,
	.defaults = &(const struct version_options){ .build_options = false },
	.size = sizeof(struct version_options),
	.run = run_version,
};
