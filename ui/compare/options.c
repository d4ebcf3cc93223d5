#include "ui/compare/options.h"

#include "util/base/text.h"
#include "util/compare/turns.h"

#define DEFAULT_BUDGET (60 * NS_PER_S)

static struct error *parse_runs(void *runs, const char *text)
{
	uint64_t number;

	if (!text_to_u64(text, 10, &number) || number < FEWEST_RUNS || number > MOST_ROUNDS)
		return error_new(ERR_USAGE, "'%s' is not a number from %d to %d", text, FEWEST_RUNS,
				 MOST_ROUNDS);
	*(unsigned *)runs = (unsigned)number;
	return NULL;
}

static struct error *parse_budget(void *budget, const char *text)
{
	if (text_to_duration(text, NS_PER_S, budget) && *(uint64_t *)budget)
		return NULL;
	return error_new(ERR_USAGE, "'%s' is not a length of time such as 90s", text);
}

static struct error *parse_percent(void *field, const char *text)
{
	double *percent = field;
	char *end;

	*percent = strtod(text, &end);
	if (end != text && (!*end || text_equal(end, "%")) && *percent >= 0 && *percent < 1e9)
		return NULL;
	return error_new(ERR_USAGE, "'%s' is not a percentage such as 2.5", text);
}

#define FIELD(member) offsetof(struct compare_options, member)
const struct option_spec compare_option_table[] = {
	{ 'n', "runs", OPTION_CUSTOM, FIELD(runs), "N",
	  "run each command N times (default: until the answer is clear)", .parse = parse_runs },
	{ 0, "budget", OPTION_CUSTOM, FIELD(budget), "TIME",
	  "without -n, stop after about this long (default: 60s)", .parse = parse_budget },
	{ 0, "warmup", OPTION_UNSIGNED, FIELD(warmup), "N",
	  "first run each command N times without counting (default: 1)" },
	{ 0, "prepare", OPTION_LIST, FIELD(prepare), "COMMAND",
	  "run this before each run; given twice, one for each side" },
	{ 0, "show-output", OPTION_FLAG, FIELD(show_output), NULL,
	  "pass the commands' output to standard error" },
	{ 'o', "output", OPTION_TEXT, FIELD(folder), "DIR",
	  "keep the recordings, in DIR/before and DIR/after" },
	{ 0, "before", OPTION_LIST, FIELD(files[BEFORE]), "FILE...",
	  "in place of commands: the baseline's recordings, or their folder" },
	{ 0, "after", OPTION_LIST, FIELD(files[AFTER]), "FILE...", "those to compare with them" },
	{ 0, "same-speed", OPTION_FLAG, FIELD(same_speed), NULL,
	  "the machine was equally fast for both sets of recordings" },
	{ 0, "check", OPTION_CUSTOM, FIELD(check_percent), "PERCENT",
	  "end with status 3 on a regression above this share of the total (default: 0)",
	  .implied = "0", .attached = true, .parse = parse_percent },
	{ 0, "limit", OPTION_UNSIGNED, FIELD(limit), "N",
	  "list at most N functions; 0 for all (default: 6)" },
	{ 0, "markdown", OPTION_FLAG, FIELD(markdown), NULL, "print Markdown" },
	{ 0, "json", OPTION_FLAG, FIELD(json), NULL, "print JSON" },
	{ 0, "symfs", OPTION_TEXT, FIELD(reading.session.symbols.symfs), "DIR",
	  "look for binaries under this directory" },
	{ 0, "kallsyms", OPTION_TEXT, FIELD(reading.session.symbols.kallsyms), "FILE",
	  "take kernel symbols from this copy of /proc/kallsyms" },
	{ 0, "no-pager", OPTION_FLAG, FIELD(reading.no_pager), NULL, "do not use a pager" },
	OPTIONS_OF(record_option_table, FIELD(recording)),
	{ 0 }
};

const struct compare_options compare_defaults = { .warmup = 1, .limit = 6, .check_percent = -1 };

static bool is_zero(const void *bytes, size_t size)
{
	return !*(const char *)bytes && !memcmp(bytes, (const char *)bytes + 1, size - 1);
}

/* -e and --buildid-dir serve for reading too. */
static bool has_running_options(const struct compare_options *options)
{
	struct record_options record;

	memcpy(&record, &options->recording.record, sizeof(record));
	memset(&record.events, 0, sizeof(record.events));
	record.build_ids.cache = NULL;
	return !is_zero(&record, sizeof(record)) || options->recording.dry_run || options->runs ||
	       options->budget || options->warmup != compare_defaults.warmup || options->folder ||
	       options->prepare.values.count || options->show_output;
}

static struct error *check_stored(const struct compare_options *options, char *const *operands)
{
	if (!options->files[BEFORE].values.count || !options->files[AFTER].values.count)
		return error_new(ERR_USAGE, "--before and --after go together");
	if (operands[0])
		return error_new(ERR_USAGE, "give two commands, or --before and --after; not both");
	if (has_running_options(options) || options->recording.record.events.values.count > 1)
		return error_new(
			ERR_USAGE,
			"--before and --after take no options for running or recording, but for one -e");
	return NULL;
}

struct error *compare_settle_options(struct compare_options *options, char *const *operands)
{
	struct record_options *record = &options->recording.record;

	options->reading.quiet = options->recording.quiet;
	options->reading.verbose = options->recording.verbose;
	options->reading.session.symbols.build_id_cache = record->build_ids.cache;
	if (options->json && options->markdown)
		return error_new(ERR_USAGE, "--json and --markdown exclude each other");
	if (options->files[BEFORE].values.count || options->files[AFTER].values.count)
		return check_stored(options, operands);
	if (!operands[0] || !operands[1] || operands[2])
		return error_new(
			ERR_USAGE,
			"give two commands, each in quotes, as in: perfscope compare './old input' './new input'");
	if (record->switching.is_on || record->overwrite)
		return error_new(ERR_USAGE, "each run is compared whole, so --switch-output and "
					    "--overwrite do not apply");
	if (options->runs && options->budget)
		return error_new(ERR_USAGE, "--runs and --budget exclude each other");
	if (options->prepare.values.count > SIDES)
		return error_new(ERR_USAGE, "give --prepare once, or once for each command");
	options->commands[BEFORE] = operands[0];
	options->commands[AFTER] = operands[1];
	options->budget = options->budget ?: DEFAULT_BUDGET;
	record->sampling.wants_stacks |= record->sampling.call_graph.mode == STACKS_UNSET;
	return NULL;
}
