#include "builtin.h"
#include "ui/cli/privacy.h"
#include "util/base/text.h"
#include "util/inject/build-ids.h"
#include "util/inject/chains.h"
#include "util/inject/jit.h"

struct inject_options {
	struct reading_options reading;
	const char *output;
	struct id_injection_options ids;
	bool jit, convert_callchain;
	enum unwinder unwinder;
};

#define FIELD(member) offsetof(struct inject_options, member)
static const struct option_spec inject_option_table[] = {
	{ 'o', "output", OPTION_TEXT, FIELD(output), "FILE",
	  "where to write (default: -, standard output)" },
	{ 'b', "build-ids", OPTION_FLAG, FIELD(ids.of_hits), NULL,
	  "list the build ids of the binaries that samples hit" },
	{ 0, "buildid-all", OPTION_FLAG, FIELD(ids.of_all), NULL,
	  "list the build ids of all mapped binaries" },
	{ 'B', "mmap2-buildids", OPTION_FLAG, FIELD(ids.in_hit_maps), NULL,
	  "put build ids into map records, and drop the maps of binaries that no sample hits" },
	{ 0, "mmap2-buildid-all", OPTION_FLAG, FIELD(ids.in_all_maps), NULL,
	  "put build ids into map records, and keep them all" },
	{ 0, "known-build-ids", OPTION_TEXT, FIELD(ids.known), "'ID PATH',...",
	  "use these ids for these paths; file://LIST reads them from a file" },
	{ 'j', "jit", OPTION_FLAG, FIELD(jit), NULL,
	  "write an ELF file for each sampled function of a jitdump, and map it" },
	{ 0, "convert-callchain", OPTION_FLAG, FIELD(convert_callchain), NULL,
	  "turn DWARF stack copies into call chains, and drop them" },
	{ 0, "unwinder", OPTION_CHOICE, FIELD(unwinder), "libdw|libunwind",
	  "how to unwind them (default: libdw)" },
	{ 0, "unwind-style", OPTION_CHOICE, FIELD(unwinder), "libdw|libunwind",
	  "perf's name for --unwinder" },
	OPTIONS_OF(reading_option_table, FIELD(reading)),
	OPTIONS_LACKING("-s --sched-stat --aslr --guest-data --guestmount --itrace --strip "
			"--vm-time-correlation"),
	{ 0 }
};
#undef FIELD

static bool adds_ids(const struct id_injection_options *ids)
{
	return ids->of_hits || ids->of_all || ids->in_hit_maps || ids->in_all_maps;
}

static struct error *inject(struct reading *reading, const void *context)
{
	const struct inject_options *options = context;
	CLEANUP(chain_conversion_deinit)
	struct chain_conversion conversion = { reading->session, options->unwinder };
	const struct hit_maps hits = { reading->session, options->unwinder };
	CLEANUP(jit_injection_deinit) struct jit_injection jit = { hits };
	CLEANUP(id_injection_deinit) struct id_injection ids = { options->ids, hits };
	AUTO_VECTOR VECTOR(struct rewrite_step) steps = { 0 };

	if (adds_ids(&options->ids))
		vector_push(&steps, id_injection_step(&ids));
	if (options->jit)
		vector_push(&steps, jit_injection_step(&jit));
	if (options->convert_callchain)
		vector_push(&steps, chain_conversion_step(&conversion));
	if (text_equal(options->output, "-"))
		privacy_protect_stdout(reading);
	return rewrite_recording(reading->session, options->output, steps.items, steps.count);
}

static struct error *run_inject(const void *values, char *const *operands UNUSED)
{
	struct inject_options options = *(const struct inject_options *)values;

	if (options.ids.known && !adds_ids(&options.ids))
		return error_new(ERR_USAGE, "--known-build-ids needs -b or -B");
	options.reading.no_pager = true;
	options.reading.session.symbols.only_stacks = !options.convert_callchain;
	return reading_run(&options.reading, inject, &options);
}

const struct command inject_command = {
	.name = "inject",
	.summary =
		"Rewrite a recording: add build ids or JIT code, or turn stack copies into chains",
	.options = inject_option_table,
	.defaults = &(const struct inject_options){ .output = "-",
						    .reading.session.itrace.is_off = true },
	.size = sizeof(struct inject_options),
	.run = run_inject,
};
