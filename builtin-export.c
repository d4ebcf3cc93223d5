#include "builtin.h"
#include "ui/cli/filter-options.h"
#include "ui/export/export.h"

#define FIELD(member) offsetof(struct export_options, member)
static const struct option_spec export_option_table[] = {
	{ 'o', "output", OPTION_TEXT, FIELD(path), "FILE",
	  "write here, whole or not at all (default: standard output)" },
	{ 0, "format", OPTION_CHOICE, FIELD(format), EXPORT_FORMAT_NAMES,
	  "what to write (default: as the file's extension says)" },
	{ 'e', "event", OPTION_TEXT, FIELD(event), "NAME",
	  "only this event (default: the first with samples; all for pprof)" },
	{ 0, "samples", OPTION_FLAG, FIELD(by_count), NULL,
	  "weigh stacks by their number of samples, not by period" },
	{ 0, "off-cpu", OPTION_FLAG, FIELD(off_cpu), NULL,
	  "weigh stacks by the time blocked there" },
	{ 0, "wall", OPTION_FLAG, FIELD(wall), NULL, "weigh stacks by time, on and off the CPU" },
	{ 0, "percent-limit", OPTION_DOUBLE, FIELD(percent_limit), "PERCENT",
	  "leave smaller boxes out of an svg (default: 0.01)" },
	OPTIONS_OF(filter_option_table, FIELD(filter)),
	{ 0, "symbol-filter", OPTION_TEXT, FIELD(symbol_filter), "TEXT",
	  "only functions whose names contain this" },
	OPTIONS_OF(stack_option_table, FIELD(stacks)),
	OPTIONS_OF(reading_option_table, FIELD(reading)),
	{ 0 }
};

static const struct export_options defaults = {
	.stacks = STACK_OPTIONS_DEFAULT,
	.format = EXPORT_UNCHOSEN,
	.percent_limit = -1,
};

static struct error *run(const void *given, char *const *operands)
{
	struct export_options options = *(const struct export_options *)given;

	(void)operands;
	TRY(export_settle_options(&options));
	return reading_run(&options.reading, export_run, &options);
}

const struct command export_command = {
	.name = "export",
	.summary = "Write a flame graph, or a profile for pprof, Firefox, speedscope or Perfetto",
	.options = export_option_table,
	.defaults = &defaults,
	.size = sizeof(defaults),
	.run = run,
};
