#include "builtin.h"
#include "ui/cli/reading.h"
#include "util/base/text.h"
#include "util/callchain/dso-hits.h"
#include "util/inject/stripped-copy.h"
#include "util/symbol/archive.h"
#include "util/symbol/paths.h"

struct archive_options {
	struct reading_options reading;
	const char *output;
	bool keep_stack_copies;
};

static const struct option_spec archive_option_table[] = {
	{ 'o', "output", OPTION_TEXT, offsetof(struct archive_options, output), "FILE",
	  "the archive to write (default: the recording's name, then .tar.gz)" },
	{ 0, "keep-stack-copies", OPTION_FLAG, offsetof(struct archive_options, keep_stack_copies),
	  NULL, "pack DWARF samples with their stack memory, instead of as call chains" },
	OPTIONS_OF(reading_option_table, offsetof(struct archive_options, reading)),
	OPTIONS_LACKING("--all --unpack"),
	{ 0 }
};

static void show_contents(struct strbuf *out, const struct archive_summary *summary)
{
	vector_for_each(name, &summary->names) {
		text_add_printable(out, *name, SIZE_MAX);
		strbuf_add_char(out, '\n');
	}
}

static void show_summary(struct strbuf *out, const char *output,
			 const struct archive_summary *summary)
{
	strbuf_add_text(out, "Wrote ");
	text_add_printable(out, output, SIZE_MAX);
	strbuf_add_text(out, " (");
	strbuf_add_size(out, summary->size);
	strbuf_addf(out, "): the recording and %zu file%s with its symbols.\n", summary->files,
		    summary->files == 1 ? "" : "s");
	strbuf_add_text(out,
			"Unpack it anywhere with 'tar xf', and read the recording as usual.\n");
}

static struct error *archive(struct reading *reading, const void *context)
{
	const struct archive_options *options = context;

	if (!reading->recording->path)
		return error_new(ERR_UNSUPPORTED,
				 "standard input: not a file; save the recording first");

	AUTO_FREE char *input = path_trim(reading->recording->path);
	AUTO_FREE char *output =
		options->output ? xstrdup(options->output) : xasprintf("%s.tar.gz", input);
	AUTO_VECTOR struct dso_list hits = { 0 };
	CLEANUP(archive_summary_deinit) struct archive_summary summary = { 0 };
	CLEANUP(stripped_copy_deinit) struct stripped_copy copy = { 0 };
	const bool strips = !options->keep_stack_copies &&
			    recording_samples(reading->recording, PERF_SAMPLE_STACK_USER);

	if (recording_is_read_from(reading->recording, output))
		return error_new(ERR_USAGE, "%s: the archive would replace the recording", output);
	if (strips)
		TRY(error_wrap(stripped_copy_begin(&copy, reading->session),
			       "cannot leave out the stack memory (--keep-stack-copies packs it)"));
	TRY(dso_hits_collect(reading->session, HITS_EVERY_ADDRESS, &hits));
	if (strips)
		TRY(stripped_copy_finish(&copy));
	TRY(progress_update(&reading->progress, "Packing", 0, 0));
	TRY(archive_write(output, copy.recording ?: reading->recording, hits.dsos.items,
			  hits.dsos.count, reading->notes, &summary));
	if (options->reading.verbose)
		show_contents(&reading->output.text, &summary);
	if (options->reading.quiet)
		return NULL;
	show_summary(&reading->output.text, output, &summary);
	if (strips)
		strbuf_add_text(
			&reading->output.text,
			"Its stack copies became call chains; --keep-stack-copies keeps them.\n");
	return NULL;
}

static struct error *run_archive(const void *values, char *const *operands)
{
	struct archive_options options = *(const struct archive_options *)values;

	if (operands[0] && (operands[1] || options.reading.input))
		return error_new(ERR_USAGE, "archive takes one recording");
	if (options.output && text_equal(options.output, "-"))
		return error_new(ERR_USAGE, "archive writes a file, not standard output");
	options.reading.input = operands[0] ?: options.reading.input;
	options.reading.no_pager = true;
	return reading_run(&options.reading, archive, &options);
}

const struct command archive_command = {
	.name = "archive",
	.summary = "Pack a recording with the binaries and symbols that it needs",
	.operands = "[RECORDING]",
	.options = archive_option_table,
	.defaults = &(const struct archive_options){ .output = NULL },
	.size = sizeof(struct archive_options),
	.run = run_archive,
};
