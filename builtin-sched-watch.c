/* perfscope sched watch: a flight recorder that saves the seconds around each stall. */
#include "builtin.h"
#include "ui/cli/reading.h"
#include "ui/cli/show-notes.h"
#include "ui/record/record.h"
#include "ui/sched/watch.h"
#include "util/base/text.h"
#include "util/events/arguments.h"
#include "util/events/presets.h"

#define SMALLEST_WINDOW MIB

/* Every copy takes its whole size in a ring, and there is one for each switch and wake-up. */
#define STACK_COPY_SIZE 8192

struct watch_options {
	struct record_options record;
	struct filter_options filter;
	struct watch_view view;
	unsigned most_files;
	uint64_t most_size;
};

static struct error *parse_min(void *least, const char *text)
{
	if (text_to_duration(text, NS_PER_MS, least) && *(const uint64_t *)least)
		return NULL;
	return error_new(ERR_USAGE, "'%s' is not a length of time such as 100ms or 2s", text);
}

#define FIELD(member) offsetof(struct watch_options, member)
static const struct option_spec watch_table[] = {
	{ 0, "min", OPTION_CUSTOM, FIELD(view.least), "TIME",
	  "save contention that lasts this long, such as 100ms (required)", .parse = parse_min },
	{ 0, "comms", OPTION_TEXT, FIELD(filter.comms), "NAMES",
	  "only stalls of threads with these names or globs" },
	{ 'p', "pid", OPTION_TEXT, FIELD(record.target.pids), "PIDS",
	  "only stalls of these processes and their descendants" },
	{ 'o', "output", OPTION_TEXT, FIELD(view.folder), "DIR",
	  "where to save (default: perf.stalls)" },
	{ 'n', "count", OPTION_UNSIGNED, FIELD(view.count), "N",
	  "explain N causes for each recording (default: 3)" },
	{ 0, "max-files", OPTION_CUSTOM, FIELD(most_files), "N",
	  "keep the latest N recordings (default: 10)", .parse = parse_file_count },
	{ 0, "max-size", OPTION_CUSTOM, FIELD(most_size), "SIZE",
	  "keep this much of the latest events, in memory and in a recording (default: 128M)",
	  .parse = parse_file_size },
	{ 0, "call-graph", OPTION_CUSTOM, FIELD(record.sampling.call_graph), "MODE",
	  "record stacks by fp or unwind[,SIZE], instead of as sched record -g does",
	  .parse = parse_call_graph },
	{ 0, "runtimes", OPTION_FLAG, FIELD(record.runtimes), NULL,
	  "have the command's node and Python name their programs' functions" },
	{ 'm', "mmap-pages", OPTION_CUSTOM, FIELD(record.ring_size), "SIZE",
	  "each CPU's buffer, in pages or with a unit such as 8M", .parse = parse_ring_size },
	{ 'r', "realtime", OPTION_CUSTOM, FIELD(record.realtime_priority), "PRIORITY",
	  "watch at this real-time priority", .parse = parse_priority },
	{ 'N', "no-buildid-cache", OPTION_FLAG, FIELD(record.build_ids.no_cache), NULL,
	  "do not keep binaries in the build-id cache" },
	{ 0, "buildid-dir", OPTION_TEXT, FIELD(record.build_ids.cache), "DIR",
	  "the build-id cache (default: ~/.debug)" },
	{ 'q', "quiet", OPTION_FLAG, FIELD(view.quiet), NULL,
	  "leave out notes and the closing line" },
	{ 'v', "verbose", OPTION_COUNT, FIELD(view.verbose), NULL, "say more" },
	{ 0 }
};
#undef FIELD

static struct error *select_waits(const void *context UNUSED, struct requests *requests,
				  struct record_options *options, struct notes *notes UNUSED)
{
	struct stack_sampling *stacks = &options->sampling.call_graph;

	if (stacks->defer ||
	    (stacks->mode && stacks->mode != STACKS_UNWIND && stacks->mode != STACKS_FP))
		return error_new(ERR_USAGE, "a watch takes its stacks by unwind or by fp");
	if (stacks->mode == STACKS_UNWIND && !stacks->stack_size)
		stacks->stack_size = STACK_COPY_SIZE;
	options->target.whole_machine = options->sampling.switches = true;
	return preset_scheduler_waits(requests);
}

static struct error *check_options(const struct watch_options *options)
{
	if (!options->view.least)
		return error_new(ERR_USAGE,
				 "say with --min how long a stall is, as in --min 100ms");
	if (options->most_size < SMALLEST_WINDOW)
		return error_new(ERR_USAGE, "--max-size must be 1M or more");
	return NULL;
}

static struct error *record_and_watch(const struct watch_setup *setup,
				      struct recorder_setup *recording)
{
	CLEANUP(notes_destroy_cleanup) struct notes *notes = notes_create();
	const struct watch_view *view = setup->context;
	struct record_summary recorded = { 0 };
	struct watch *watch = watch_create(setup);
	const struct record_output output = watch_output(watch);
	struct recorder *recorder;

	recording->output = &output;

	struct error *error = recorder_open(recording, &recorder);

	if (!error) {
		show_notes(recording->notes, view->quiet, view->verbose);
		error = recorder_run(recorder, notes, &recorded);
	}

	const struct watch_summary summary = watch_end(watch);
	const int status = recorder_close(recorder);

	recording->output = NULL;
	TRY(error);
	if (!summary.saw_tasks)
		filter_note_no_match(setup->filter, NULL, ", so nothing was judged", notes);
	filter_note_idle_names(setup->filter, notes);
	watch_note_blind_spots(view, &summary, notes);
	show_notes(notes, view->quiet, view->verbose);
	if (!view->quiet)
		watch_show_closing_line(view, &summary);
	return status ? error_exit(status) : NULL;
}

static struct error *run_watch(const void *context, char *const *command)
{
	static const struct stack_options stacks = STACK_OPTIONS_DEFAULT;
	struct watch_options options = *(const struct watch_options *)context;
	CLEANUP(notes_destroy_cleanup) struct notes *notes = notes_create();
	CLEANUP(requests_deinit) struct requests requests = { 0 };
	CLEANUP(target_deinit) struct target target = { 0 };
	AUTO_FILTER struct filter filter = { 0 };

	TRY(check_options(&options));
	options.view.owes_greeting = !command[0] && !options.view.quiet;
	options.filter.workload =
		options.record.target.pids || (command[0] && !options.filter.comms);
	/* Without CPUs or times to look up, a filter asks nothing of its session. */
	TRY(filter_init(&filter, &options.filter, &(struct session){ 0 }));
	TRY(record_plan(&options.record, &(const struct record_preset){ select_waits }, command[0],
			&requests, &target, notes));
	preset_empty_stacks(&requests);
	return record_and_watch(
		&(const struct watch_setup){ options.view.least, &filter, &stacks,
					     options.view.folder, options.record.build_ids.cache,
					     options.most_files, options.most_size,
					     watch_show_stalls, watch_show_news, &options.view },
		&(struct recorder_setup){ &options.record, &requests, &target, command,
					  record_version, notes });
}

static const struct watch_options watch_defaults = {
	.record.sampling.wants_stacks = true,
	.view = { .folder = "perf.stalls", .count = 3 },
	.most_files = 10,
	.most_size = 128 * MIB,
};

const struct command sched_watch_command = {
	.name = "watch",
	.summary = "Wait for stalls, and save and explain the seconds around each",
	.operands = "[COMMAND...]",
	.runs_program = true,
	.options = watch_table,
	.defaults = &watch_defaults,
	.size = sizeof(watch_defaults),
	.run = run_watch,
};
