#include "ui/cli/reading.h"

#include "ui/cli/show-notes.h"
#include "util/base/parallel.h"
#include "util/base/text.h"
#include "util/data/default-input.h"
#include "util/session/losses.h"

#include <sys/stat.h>
#include <unistd.h>

#define MOST_JOBS 256

/* An empty path stands for no image at all. */
static struct error *ignore_vmlinux(void *path, const char *argument UNUSED)
{
	*(const char **)path = "";
	return NULL;
}

#define FIELD(member) offsetof(struct reading_options, member)
const struct option_spec reading_option_table[] = {
	{ 'i', "input", OPTION_TEXT, FIELD(input), "FILE",
	  "the recording to read: a file, a directory or - (default: one that is piped in, or perf.data)" },
	{ 'f', "force", OPTION_FLAG, FIELD(force), NULL,
	  "do not warn of a recording that another user owns" },
	{ 'q', "quiet", OPTION_FLAG, FIELD(quiet), NULL, "leave out warnings and comments" },
	{ 'v', "verbose", OPTION_COUNT, FIELD(verbose), NULL, "say more" },
	{ 0, "symfs", OPTION_TEXT, FIELD(session.symbols.symfs), "DIR",
	  "look for binaries under this directory" },
	{ 0, "kallsyms", OPTION_TEXT, FIELD(session.symbols.kallsyms), "FILE",
	  "take kernel symbols from this copy of /proc/kallsyms" },
	{ 'k', "vmlinux", OPTION_TEXT, FIELD(session.symbols.vmlinux), "FILE",
	  "take kernel symbols from this kernel image" },
	{ 0, "ignore-vmlinux", OPTION_CUSTOM, FIELD(session.symbols.vmlinux), NULL,
	  "use no kernel image, even if one is found", .parse = ignore_vmlinux },
	{ 0, "buildid-dir", OPTION_TEXT, FIELD(session.symbols.build_id_cache), "DIR",
	  "the build-id cache (default: ~/.debug)" },
	{ 0, "no-demangle", OPTION_FLAG, FIELD(session.symbols.no_demangle), NULL,
	  "show C++ and Rust names as they are in the binary" },
	{ 0, "jobs", OPTION_UNSIGNED, FIELD(session.jobs), "N",
	  "use N threads (default: one for each CPU)" },
	{ 0, "strict", OPTION_FLAG, FIELD(session.strict), NULL,
	  "fail on a damaged recording, instead of recovering what is whole" },
	{ 0, "no-pager", OPTION_FLAG, FIELD(no_pager), NULL, "do not use a pager" },
	{ 0 }
};
#undef FIELD

/* perf tries the unwinders of a list in turn. Both are always there, so the first is the one. */
static struct error *parse_unwind_style(void *field, const char *list)
{
	AUTO_FREE char *first = xstrndup(list, strcspn(list, ","));
	const bool is_libunwind = text_equal(first, "libunwind");

	if (!is_libunwind && !text_equal(first, "libdw"))
		return error_new(ERR_USAGE, "'%s' is not one of libdw|libunwind", first);
	*(enum unwinder *)field = is_libunwind ? UNWINDER_LIBUNWIND : UNWINDER_RULES;
	return NULL;
}

#define FIELD(member) offsetof(struct stack_options, member)
const struct option_spec unwinding_option_table[] = {
	{ 0, "unwinder", OPTION_CHOICE, FIELD(unwinder), "libdw|libunwind",
	  "how to unwind DWARF samples (default: libdw)" },
	{ 0, "unwind-style", OPTION_CUSTOM, FIELD(unwinder), "UNWINDER",
	  "the same, as perf spells it", .parse = parse_unwind_style },
	{ 0, "stitch-lbr", OPTION_FLAG, FIELD(stitch_lbr), NULL,
	  "lengthen LBR call stacks from the thread's previous sample" },
	{ 0 }
};

const struct option_spec stack_option_table[] = {
	{ 0, "max-stack", OPTION_UNSIGNED, FIELD(max_stack), "N",
	  "keep at most N frames of each stack (default: all)" },
	{ 0, "inline", OPTION_FLAG, FIELD(inlines), NULL,
	  "show inlined functions (the default; --no-inline turns it off)" },
	{ 0, "hide-runtime", OPTION_FLAG, FIELD(hide_runtime), NULL,
	  "leave out an interpreter's own frames between its program's" },
	OPTIONS_OF(unwinding_option_table, 0),
	{ 0 }
};

static void check_owner(const struct reading *reading, const char *path)
{
	struct stat status;

	if (!reading->options->force && !stat(path, &status) && status.st_uid &&
	    status.st_uid != geteuid())
		notes_add(reading->notes, NOTE_WARNING,
			  "%s belongs to another user (-f silences this)", path);
}

static struct error *check_symfs(const char *symfs)
{
	if (symfs && (text_ends_with(symfs, ",flat") || text_ends_with(symfs, ",hierarchy")) &&
	    access(symfs, F_OK))
		return error_new(
			ERR_USAGE,
			"option --symfs: a layout is unsupported; binaries are looked for by their whole paths");
	return NULL;
}

/* A session that ran to its end has added these notes itself. */
static void note_losses(const struct reading *reading)
{
	if (reading->session && reading->session->state != STREAM_ENDED)
		losses_add_notes(reading->session);
}

static void close_session(struct reading *reading)
{
	session_destroy_cleanup(&reading->session);
	recording_close_cleanup(&reading->recording);
	reading->session = NULL;
	reading->recording = NULL;
}

struct error *reading_open(struct reading *reading, const char *path)
{
	struct session_options options = reading->options->session;

	TRY(check_symfs(options.symbols.symfs));
	note_losses(reading);
	close_session(reading);
	options.jobs = MIN(options.jobs ? options.jobs : parallel_default_jobs(), MOST_JOBS);
	if (!path)
		TRY(default_input_choose(reading->notes, &path));
	TRY(recording_open(path, reading->notes, &reading->recording));
	check_owner(reading, path);
	if (options.strict)
		TRY(error_wrap(damages_error(&reading->recording->damages), "%s",
			       reading->recording->name));
	reading->session = session_create(reading->recording, &options, &reading->progress);
	return NULL;
}

static struct error *run(const struct reading_options *options, bool opens_input,
			 reading_work *work, const void *context)
{
	struct reading reading = { .options = options, .notes = notes_create() };

	output_init_stdout(&reading.output, !options->no_pager);
	reading.output.notes = reading.notes;
	if (!options->quiet)
		reading.progress = progress_bar_init(&reading.bar, &reading.output);

	struct error *error = opens_input ? reading_open(&reading, options->input) : NULL;

	if (!error)
		error = work(&reading, context);
	if (!error)
		note_losses(&reading);
	else if (reading.session)
		losses_note_counts(reading.session);
	progress_finish(&reading.progress);
	reading.output.interruption = error;

	struct error *output_error = output_finish(&reading.output);

	if (!error)
		error = TAKE(output_error);
	error_free(output_error);
	close_session(&reading);
	if (!error || error->kind != ERR_USAGE)
		show_notes(reading.notes, options->quiet, options->verbose);
	notes_destroy(reading.notes);
	return error;
}

struct error *reading_run(const struct reading_options *options, reading_work *work,
			  const void *context)
{
	return run(options, true, work, context);
}

struct error *reading_run_several(const struct reading_options *options, reading_work *work,
				  const void *context)
{
	return run(options, false, work, context);
}
