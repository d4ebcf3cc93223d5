/* The command table, and the way from a command line to a builtin and back to an exit status. */
#include "builtin.h"
#include "ui/cli/fatal.h"
#include "ui/cli/help.h"
#include "util/base/text.h"

#include <fcntl.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define HEAP_STEP (256 * KIB)
#define LARGEST_IN_HEAP (1 * MIB)
#define MOST_UNUSED_HEAP (16 * MIB)
#define EXIT_USAGE 2

static const struct command *const commands[] = {
	&stat_command,
	&record_command,
	&report_command,
	&top_command,
	&annotate_command,
	&script_command,
	&sched_command,
	&lock_command,
	&c2c_command,
	&mem_command,
	&doctor_command,
	&diff_command,
	&compare_command,
	&export_command,
	&archive_command,
	&inject_command,
	&list_command,
	&evlist_command,
	&buildid_list_command,
	&buildid_cache_command,
	&kallsyms_command,
	&data_command,
	&version_command,
	&check_command,
	NULL,
};

static const struct command perfscope = {
	.name = "perfscope",
	.summary =
		"Find where the time goes, why tasks wait, and which cache lines threads fight over",
	.subcommands = commands,
};

/* The words that perf takes after a command's name, and that perfscope lacks. */
static const struct {
	const char *after, *words;
} lacking[] = {
	{ "perfscope", "bench config daemon ftrace iostat "
		       "kmem kvm kwork probe test timechart trace" },
	{ "perfscope",
	  "--debug --debugfs-dir --exec-path --html-path --list-cmds --list-opts -p --paginate" },
	{ "perfscope sched", "replay stats" },
	{ "perfscope lock", "info report" },
	{ "perfscope script", "record report" },
};

/* A command line on its way down the tree of commands. */
struct invocation {
	const struct command *command;
	struct strbuf name; /* "perfscope sched timehist" */
	int argc;
	char **argv;
	bool help;
};

/* As in perf, three letters are enough for a subcommand: "sched lat". */
static const struct command *find_subcommand(const struct command *parent, const char *name)
{
	const bool may_be_short = parent != &perfscope && strlen(name) >= 3;

	for (const struct command *const *command = parent->subcommands; *command; command++) {
		if (may_be_short ? text_starts_with((*command)->name, name)
				 : text_equal((*command)->name, name))
			return *command;
	}
	return NULL;
}

static struct error *refuse_if_lacking(struct invocation *call, const char *word)
{
	AUTO_FREE char *name = xstrndup(word, strcspn(word, "="));
	AUTO_STRBUF struct strbuf item = { 0 };
	const char *parent = strbuf_text(&call->name);

	for (size_t i = 0; i < ARRAY_SIZE(lacking); i++) {
		const char *rest = text_equal(lacking[i].after, parent) ? lacking[i].words : NULL;

		while (text_next_item(&rest, ' ', &item)) {
			if (text_equal(strbuf_text(&item), name))
				return error_new(
					ERR_USAGE,
					"'%s' is unsupported: perf has this %s, %s does not", name,
					*name == '-' ? "option" : "command", parent);
		}
	}
	return NULL;
}

static struct error *unknown_command(struct invocation *call, const char *name)
{
	const char *parent = strbuf_text(&call->name), *closest = NULL;
	size_t distance = 3;

	TRY(refuse_if_lacking(call, name));
	for (const struct command *const *command = call->command->subcommands; *command;
	     command++) {
		const char *candidate = (*command)->name;
		const size_t edits = *name && text_starts_with(candidate, name)
					     ? 0
					     : text_distance(candidate, name);

		if (edits < distance) {
			distance = edits;
			closest = candidate;
		}
	}
	if (closest)
		return error_new(ERR_USAGE, "'%s' is not a command; did you mean '%s %s'?", name,
				 parent, closest);
	return error_new(ERR_USAGE, "'%s' is not a command; see '%s --help'", name, parent);
}

/* The options that perf lets precede a command's name, and that have a value. */
static bool takes_value(const struct command *command, const char *word)
{
	if (command == &mem_command && (text_equal(word, "-t") || text_equal(word, "--type")))
		return true;
	return text_equal(word, "-i") || text_equal(word, "--input") ||
	       text_equal(word, "--buildid-dir");
}

static struct error *find_first_operand(struct invocation *call, int *at)
{
	for (*at = 1; *at < call->argc && call->argv[*at][0] == '-';
	     *at += takes_value(call->command, call->argv[*at]) ? 2 : 1)
		TRY(refuse_if_lacking(call, call->argv[*at]));
	return NULL;
}

static void remove_word(struct invocation *call, int at)
{
	memmove(&call->argv[at], &call->argv[at + 1], (size_t)(call->argc-- - at) * sizeof(char *));
}

/* Takes command names out of the command line until a builtin is reached, or none is left. */
static struct error *descend(struct invocation *call)
{
	while (!call->command->run) {
		int at;

		TRY(find_first_operand(call, &at));
		if (at >= call->argc)
			break;

		const char *name = call->argv[at];

		if (text_equal(name, "help")) {
			call->help = true;
		} else {
			const struct command *command = find_subcommand(call->command, name);

			if (!command)
				return unknown_command(call, name);
			call->command = command;
			strbuf_addf(&call->name, " %s", command->name);
		}
		remove_word(call, at);
	}
	return NULL;
}

/* Ends the suggested pipeline with the command that the user ran. */
static struct error *complete_pipeline(struct invocation *call, struct error *error)
{
	AUTO_FREE char *message = error_message(error);

	error_free(error);
	return error_new(ERR_UNSUPPORTED, "%s | %s -i -", message, strbuf_text(&call->name));
}

static struct error *run_builtin(struct invocation *call)
{
	const struct command *command = call->command;
	AUTO_FREE void *options = xmemdup(command->defaults, command->size);
	struct parsed_arguments parsed = { 0 };

	/* perf takes this before any command, and those that record have no pager. */
	if (command->runs_program && call->argc > 1 && text_equal(call->argv[1], "--no-pager"))
		remove_word(call, 1);

	struct error *error = options_parse(command->options, options, call->argc, call->argv,
					    command->runs_program, &parsed);
	/* What follows a lacking subcommand is its own, so this says more. */
	struct error *unsupported =
		parsed.operands.count ? refuse_if_lacking(call, parsed.operands.items[0]) : NULL;

	if (unsupported) {
		error_free(error);
		error = unsupported;
	}
	if (!error && (call->help || parsed.help))
		error = help_show(command, strbuf_text(&call->name));
	else if (!error && parsed.operands.count && !command->operands)
		error = error_new(ERR_USAGE, "unexpected argument '%s'; see '%s --help'",
				  parsed.operands.items[0], strbuf_text(&call->name));
	else if (!error)
		error = command->run(options, parsed.operands.items);
	options_release(command->options, options);
	vector_deinit(&parsed.operands);
	return error && error->kind == ERR_COMPRESSED ? complete_pipeline(call, error) : error;
}

static struct error *run_without_builtin(struct invocation *call)
{
	const char *name = strbuf_text(&call->name), *word = call->argc > 1 ? call->argv[1] : NULL;

	if (call->help || (word && (text_equal(word, "-h") || text_equal(word, "--help"))))
		return help_show(call->command, name);
	if (word)
		return error_new(ERR_USAGE, "a command is missing; see '%s --help'", name);
	TRY(help_show(call->command, name));
	return error_exit(EXIT_USAGE);
}

static struct error *dispatch(int argc, char **argv)
{
	struct invocation call = { .command = &perfscope, .argc = argc, .argv = argv };

	strbuf_add_text(&call.name, perfscope.name);
	if (argc > 1 &&
	    (text_equal(argv[1], "--version") || (argc == 2 && text_equal(argv[1], "-v")))) {
		call.command = &version_command;
		strbuf_add_text(&call.name, " version");
		remove_word(&call, 1);
	}

	struct error *error = descend(&call);

	if (!error)
		error = call.command->run ? run_builtin(&call) : run_without_builtin(&call);
	strbuf_deinit(&call.name);
	return error;
}

static int exit_status(const struct error *error)
{
	if (!error || error->kind == ERR_STOPPED)
		return EXIT_SUCCESS;
	if (error->kind == ERR_EXIT)
		return error->code;

	AUTO_FREE char *message = error_message(error);

	fprintf(stderr, "perfscope: %s\n", message);
	return error->kind == ERR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}

/*
 * A file that got the number of a closed standard error would have the notes written into it.
 * Writes to the stand-ins still fail, and a recorded command finds them closed.
 */
static void occupy_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDONLY | O_CLOEXEC);
	}
}

int main(int argc, char **argv)
{
	/* Names are UTF-8 whatever the user's locale, so that output is the same everywhere. */
	setlocale(LC_CTYPE, "C.UTF-8");
	/* A closed pipe and a file-size limit are reported by write(). */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* Each further arena would reserve 64 MiB of address space. */
	if (memory_is_limited())
		mallopt(M_ARENA_MAX, 1);
	/* By default, a thread's heap grows a page at a time, and gives pages back only to refault.
	 */
	mallopt(M_TOP_PAD, HEAP_STEP);
	mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
	mallopt(M_TRIM_THRESHOLD, MOST_UNUSED_HEAP);
	fatal_catch_faults();
	occupy_standard_descriptors();

	struct error *error = dispatch(argc, argv);
	const int status = exit_status(error);

	error_free(error);
	return status;
}
