#include "builtin.h"
#include "ui/cli/privacy.h"
#include "ui/export/export.h"
#include "ui/export/perf-json.h"
#include "util/base/text.h"

#include <sys/stat.h>

struct convert_options {
	struct reading_options reading;
	struct filter_options filter;
	const char *json;
};

#define FIELD(member) offsetof(struct convert_options, member)
static const struct option_spec convert_option_table[] = {
	{ 0, "to-json", OPTION_TEXT, FIELD(json), "FILE",
	  "write perf's JSON here, or to - ; -f replaces a file" },
	{ 0, "time", OPTION_TEXT, FIELD(filter.time), "START,STOP",
	  "only samples in these spans of time" },
	OPTIONS_OF(reading_option_table, FIELD(reading)),
	OPTIONS_LACKING("--all --to-ctf --tod"),
	{ 0 }
};
#undef FIELD

static struct error *convert(struct reading *reading, const void *context)
{
	const struct convert_options *options = context;
	const char *path = text_equal(options->json, "-") ? NULL : options->json;
	const struct stack_options stack_options = { DEFAULT_MAX_STACK, .is_transient = true };
	CLEANUP(stacks_destroy_cleanup)
	struct stacks *stacks = stacks_create(reading->session, &stack_options);
	CLEANUP(export_target_deinit) struct export_target target;
	AUTO_FILTER struct filter filter = { 0 };
	struct stat old;

	TRY(export_target_open(&target, reading, path));
	if (!path)
		privacy_protect_raw_view(reading);
	else if (!options->reading.force && !stat(path, &old) && S_ISREG(old.st_mode))
		return error_new(ERR_UNSUPPORTED, "%s exists; -f replaces it", path);
	TRY(filter_init(&filter, &options->filter, reading->session));

	struct perf_json json = { { target.output }, stacks, &filter };
	const struct tool tool = perf_json_begin(&json, reading->recording);
	struct error *error = session_run(reading->session, &tool);

	perf_json_end(&json);
	target.has_kernel_addresses = json.has_kernel_addresses;
	if (error && path)
		error_free(output_finish(target.output));
	return error ?: export_target_commit(&target);
}

static struct error *run_convert(const void *values, char *const *operands UNUSED)
{
	const struct convert_options *options = values;

	if (!options->json)
		return error_new(ERR_USAGE, "--to-json FILE is missing");
	return reading_run(&options->reading, convert, options);
}

static const struct command convert_command = {
	.name = "convert",
	.summary = "Write a recording's samples as perf's JSON",
	.options = convert_option_table,
	.defaults = &(const struct convert_options){ .json = NULL },
	.size = sizeof(struct convert_options),
	.run = run_convert,
};

const struct command data_command = {
	.name = "data",
	.summary = "Convert a recording to perf's JSON",
	.subcommands = (const struct command *const[]){ &convert_command, NULL },
};
