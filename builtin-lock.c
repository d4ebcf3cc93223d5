/* perfscope lock: which locks cost the most, who waits for them, and who holds them. */
#include "builtin.h"
#include "ui/cli/privacy.h"
#include "ui/lock/contention.h"
#include "ui/lock/why.h"
#include "ui/record/record.h"
#include "util/events/lock-preset.h"

#include <limits.h>

/* What both analyses have. It comes first in their options. */
struct lock_command_options {
	struct reading_options reading;
	struct filter_options filter;
	bool json;
	struct error *(*work)(struct reading *reading, const struct filter *filter,
			      const void *options);
};

#define FIELD(member) offsetof(struct lock_command_options, member)
static const struct option_spec common_table[] = {
	{ 'p', "pid", OPTION_TEXT, FIELD(filter.pids), "PIDS",
	  "only the waits of these processes" },
	{ 0, "tid", OPTION_TEXT, FIELD(filter.tids), "TIDS", "only the waits of these threads" },
	{ 0, "comms", OPTION_TEXT, FIELD(filter.comms), "NAMES",
	  "only the waits of threads with these names" },
	{ 'C', "cpu", OPTION_TEXT, FIELD(filter.cpus), "CPUS",
	  "only waits that began on these CPUs" },
	{ 0, "time", OPTION_TEXT, FIELD(filter.time), "START,STOP",
	  "only waits that began in this span, in seconds" },
	{ 0, "json", OPTION_FLAG, FIELD(json), NULL, "write JSON" },
	OPTIONS_OF(reading_option_table, FIELD(reading)),
	{ 0 }
};
#undef FIELD

static struct error *work_with_filter(struct reading *reading, const void *context)
{
	const struct lock_command_options *options = context;
	AUTO_FILTER struct filter filter = { 0 };

	TRY(filter_init(&filter, &options->filter, reading->session));
	TRY(options->work(reading, &filter, options));
	filter_note_idle_names(&filter, reading->notes);
	return NULL;
}

static struct error *run_analysis(const void *context, char *const *operands UNUSED)
{
	const struct lock_command_options *options = context;

	return reading_run(&options->reading, work_with_filter, options);
}

struct contention_command_options {
	struct lock_command_options common;
	struct contention_options analysis;
	struct contention_format format;
	bool by_thread, by_lock;
};

#define FIELD(member) offsetof(struct contention_command_options, member)
static const struct option_spec contention_table[] = {
	{ 'k', "key", OPTION_CUSTOM, FIELD(analysis.key), "FIELD",
	  "sort by this field (default: wait_total)", .parse = contention_parse_field },
	{ 'F', "field", OPTION_CUSTOM, FIELD(format.fields), "FIELDS",
	  "show these of contended, wait_total, wait_max, wait_min and avg_wait",
	  .parse = contention_parse_fields },
	{ 't', "threads", OPTION_FLAG, FIELD(by_thread), NULL, "give each thread a row" },
	{ 'l', "lock-addr", OPTION_FLAG, FIELD(by_lock), NULL, "give each lock a row" },
	{ 'Y', "type-filter", OPTION_TEXT, FIELD(analysis.types), "TYPES",
	  "only these types, such as spinlock,rwsem:W" },
	{ 'L', "lock-filter", OPTION_TEXT, FIELD(analysis.locks), "LOCKS",
	  "only these locks, by address or symbol" },
	{ 'S', "callstack-filter", OPTION_TEXT, FIELD(analysis.stack_names), "NAMES",
	  "only stacks with a function whose name contains one of these" },
	{ 'E', "entries", OPTION_UNSIGNED, FIELD(format.entries), "N", "show the first N rows" },
	{ 'x', "field-separator", OPTION_TEXT, FIELD(format.separator), "TEXT",
	  "write separated values, in nanoseconds" },
	{ 0, "max-stack", OPTION_UNSIGNED, FIELD(analysis.max_stack), "N",
	  "look at the innermost N frames (default: 8)" },
	{ 0, "stack-skip", OPTION_UNSIGNED, FIELD(analysis.stack_skip), "N",
	  "skip N frames before seeking the caller (default: the tracer's own)" },
	OPTIONS_OF(common_table, FIELD(common)),
	OPTIONS_LACKING(
		"-a --all-cpus -b --use-bpf -D --dump-raw-trace -G --cgroup-filter -J --inject-delay -M --map-nr-entries -o --lock-owner --lock-cgroup --output"),
	{ 0 }
};
#undef FIELD

static struct error *show_contention(struct reading *reading, const struct filter *filter,
				     const void *context)
{
	struct contention_command_options options =
		*(const struct contention_command_options *)context;
	CLEANUP(contention_deinit) struct contention contention = { 0 };
	const char *separator = options.format.separator;

	if (options.by_thread && options.by_lock)
		return error_new(ERR_USAGE, "--threads and --lock-addr exclude each other");
	if (separator && (options.common.json || !*separator || strpbrk(separator, ":+.")))
		return error_new(
			ERR_USAGE,
			"--field-separator goes without --json, and can be neither empty nor hold any of ':+.'");
	if (options.by_thread || options.by_lock)
		options.analysis.grouping =
			options.by_lock ? CONTENTION_BY_LOCK : CONTENTION_BY_THREAD;
	contention_fields_add(&options.format.fields, options.analysis.key);
	options.format.quiet = reading->options->quiet;
	options.format.verbose = reading->options->verbose;
	TRY(contention_read(&contention, reading->session, filter, &options.analysis));
	if (!options.by_thread)
		privacy_protect_stdout(reading);
	(options.common.json ? contention_show_json : contention_show_text)(
		&reading->output, &contention, &options.format);
	return NULL;
}

static const struct contention_command_options contention_defaults = {
	.common.work = show_contention,
	.analysis = { .key = CONTENTION_TOTAL, .max_stack = 8, .stack_skip = STACK_SKIP_AUTOMATIC },
	.format = { { { CONTENTION_COUNT, CONTENTION_TOTAL, CONTENTION_MAXIMUM,
			CONTENTION_AVERAGE },
		      4 },
		    .entries = UINT_MAX },
};

struct lock_why_options {
	struct lock_command_options common;
	struct lock_options analysis;
	unsigned count;
};

#define FIELD(member) offsetof(struct lock_why_options, member)
static const struct option_spec why_table[] = {
	{ 'n', "count", OPTION_UNSIGNED, FIELD(count), "N", "explain N locks (default: 10)" },
	{ 0, "max-stack", OPTION_UNSIGNED, FIELD(analysis.most_frames), "N",
	  "tell stacks apart by N frames (default: 6)" },
	{ 0, "inline", OPTION_FLAG, FIELD(analysis.stacks.inlines), NULL,
	  "show inlined functions (the default; --no-inline turns it off)" },
	OPTIONS_OF(unwinding_option_table, FIELD(analysis.stacks)),
	OPTIONS_OF(common_table, FIELD(common)),
	{ 0 }
};
#undef FIELD

static struct error *show_why(struct reading *reading, const struct filter *filter,
			      const void *context)
{
	const struct lock_why_options *options = context;
	CLEANUP(locks_deinit) struct locks locks = { 0 };

	TRY(locks_read(&locks, reading->session, filter, &options->analysis));
	vector_for_each(lock, &locks.ranked.list) {
		if ((*lock)->is_kernel) {
			privacy_protect_stdout(reading);
			break;
		}
	}
	if (options->common.json)
		locks_show_json(&reading->output, &locks, options->count);
	else
		locks_show_text(&reading->output, &locks, options->count,
				reading->options->verbose);
	return NULL;
}

static const struct lock_why_options why_defaults = {
	.common.work = show_why,
	.analysis = { STACK_OPTIONS_DEFAULT, .most_frames = 6 },
	.count = 10,
};

struct lock_record_options {
	struct record_command_options record;
	bool no_holders;
};

static const struct option_spec record_table[] = {
	{ 0, "no-holders", OPTION_FLAG, offsetof(struct lock_record_options, no_holders), NULL,
	  "leave out the switches and timer samples that show what holders do" },
	OPTIONS_OF(record_option_table, offsetof(struct lock_record_options, record)),
	{ 0 }
};

static struct error *select_locks(const void *context, struct requests *requests,
				  struct record_options *options, struct notes *notes)
{
	/* The preset records all that --off-cpu does. */
	const bool with_holders =
		options->off_cpu || !((const struct lock_record_options *)context)->no_holders;

	options->off_cpu = false;
	return preset_locks(requests, &options->sampling, with_holders, notes);
}

static struct error *run_record(const void *context, char *const *command)
{
	const struct lock_record_options *options = context;

	return record_command_run(&options->record,
				  &(const struct record_preset){ select_locks, options }, command);
}

static const struct lock_record_options lock_record_defaults = { 0 };

static const struct command lock_record_command =
	RECORD_COMMAND("Record waits for the locks of programs and of the kernel", record_table,
		       lock_record_defaults, run_record);

static const struct command why_command = {
	.name = "why",
	.summary = "Rank locks by total wait, with who waited and who held them",
	.options = why_table,
	.defaults = &why_defaults,
	.size = sizeof(why_defaults),
	.run = run_analysis,
};

static const struct command contention_command = {
	.name = "contention",
	.summary = "Sum up the waits for kernel locks by caller, thread or lock",
	.options = contention_table,
	.defaults = &contention_defaults,
	.size = sizeof(contention_defaults),
	.run = run_analysis,
};

const struct command lock_command = {
	.name = "lock",
	.summary = "Show which locks cost the most, who waits for them, and who holds them",
	.subcommands =
		(const struct command *const[]){ &why_command, &contention_command,
						 &lock_record_command, &script_command, NULL },
};
