#include "builtin.h"
#include "ui/cli/privacy.h"
#include "util/base/text.h"
#include "util/inject/chains.h"

struct inject_options {
	struct reading_options reading;
	const char *output;
	bool convert_callchain;
	enum unwinder unwinder;
};

#define FIELD(member) offsetof(struct inject_options, member)
static const struct option_spec inject_option_table[] = {
	{ 'o', "output", OPTION_TEXT, FIELD(output), "FILE",
	  "where to write (default: -, standard output)" },
	{ 0, "convert-callchain", OPTION_FLAG, FIELD(convert_callchain), NULL,
	  "turn DWARF stack copies into call chains, and drop them" },
	{ 0, "unwinder", OPTION_CHOICE, FIELD(unwinder), "libdw|libunwind",
	  "how to unwind them (default: libdw)" },
	OPTIONS_OF(reading_option_table, FIELD(reading)),
	OPTIONS_LACKING("-b --build-ids -B --mmap2-buildids -j --jit -s --sched-stat --buildid-all "
			"--guest-data --guestmount --ignore-vmlinux --itrace --known-build-ids "
			"--mmap2-buildid-all --strip --vm-time-correlation"),
	{ 0 }
};
#undef FIELD

static struct error *inject(struct reading *reading, const void *context)
{
	const struct inject_options *options = context;
	CLEANUP(chain_conversion_deinit)
	struct chain_conversion conversion = { reading->session, options->unwinder };
	AUTO_VECTOR VECTOR(struct rewrite_step) steps = { 0 };

	if (options->convert_callchain)
		vector_push(&steps, chain_conversion_step(&conversion));
	if (text_equal(options->output, "-"))
		privacy_protect_stdout(reading);
	return rewrite_recording(reading->session, options->output, steps.items, steps.count);
}

static struct error *run_inject(const void *values, char *const *operands UNUSED)
{
	struct inject_options options = *(const struct inject_options *)values;

	options.reading.no_pager = true;
	return reading_run(&options.reading, inject, &options);
}

const struct command inject_command = {
	.name = "inject",
	.summary = "Rewrite a recording, such as to turn its stack copies into call chains",
	.options = inject_option_table,
	.defaults = &(const struct inject_options){ .output = "-" },
	.size = sizeof(struct inject_options),
	.run = run_inject,
};
