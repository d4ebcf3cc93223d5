#include "ui/record/record.h"

#include "ui/cli/help.h"
#include "ui/cli/show-notes.h"
#include "ui/record/closing-line.h"
#include "ui/record/remarks.h"
#include "ui/text/output.h"
#include "util/base/text.h"
#include "util/events/cgroup.h"
#include "util/events/event-syntax.h"
#include "util/events/filters.h"
#include "util/events/presets.h"
#include "util/events/sampling.h"
#include "util/record/file-series.h"
#include "util/record/open-events.h"

const struct record_command_options record_defaults = { 0 };
const char record_version[] = "perfscope " PERFSCOPE_VERSION;

static struct error *select_events(struct requests *requests, struct record_options *options,
				   const struct record_preset *preset, struct notes *notes)
{
	if (preset)
		TRY(preset->select(preset->context, requests, options, notes));
	TRY(requests_parse_options(requests, &options->events));
	if (options->exclude_recorder)
		TRY(filters_exclude_self(requests));
	if (options->off_cpu)
		TRY(preset_off_cpu(requests, &options->sampling));
	if (!requests->list.count)
		TRY(preset_default(requests));
	return requests_open_cgroups(requests);
}

static struct error *check_options(const struct record_options *options)
{
	if (options->build_ids.in_maps && options->build_ids.none)
		return error_new(ERR_USAGE, "--buildid-mmap and -B exclude each other");
	if (options->switching.most_files && !options->switching.is_on)
		return error_new(ERR_USAGE, "--switch-max-files needs --switch-output");
	if (options->overwrite && options->switching.size)
		return error_new(ERR_USAGE,
				 "with --overwrite, -m sets the files' size; switch them by "
				 "signal or by time");
	if (options->overwrite && options->max_size && !options->switching.is_on)
		return error_new(ERR_USAGE,
				 "with --overwrite, -m sets the file's size, not --max-size");
	if (options->delay.starts_off && !options->delay.count && !options->control)
		return error_new(ERR_USAGE,
				 "-D -1 needs --control, or nothing would start the events");
	return NULL;
}

struct error *record_plan(struct record_options *options, const struct record_preset *preset,
			  bool has_command, struct requests *requests, struct target *target,
			  struct notes *notes)
{
	TRY(check_options(options));
	TRY(select_events(requests, options, preset, notes));
	options->target.all_cpus |= requests_have_cgroups(requests);
	TRY(target_init(target, &options->target, has_command, notes));
	if (requests_have_cgroups(requests) && target->kind != TARGET_CPUS)
		return error_new(ERR_USAGE, "-G goes with none of -p, -t and -u");
	if (options->latency && target->kind == TARGET_CPUS)
		return error_new(
			ERR_USAGE,
			"--latency is for a command or for running tasks, not for whole CPUs");
	options->sampling.switches |= options->latency;
	options->sampling.may_pause = options->control || options->delay.count;
	return sampling_configure(requests, &options->sampling, target, options->delay.starts_off,
				  notes);
}

static struct error *show_requests(const struct requests *requests)
{
	struct output output;

	output_init_stdout(&output, false);
	vector_for_each(request, &requests->list)
		add_request_line(&output.text, request);
	return output_finish(&output);
}

static struct error *record(const struct record_command_options *options,
			    const struct recorder_setup *setup)
{
	CLEANUP(notes_destroy_cleanup) struct notes *later_notes = notes_create();
	struct record_summary summary = { 0 };
	struct spot_check stacks = { 0 };
	struct recorder *recorder;
	struct error *error = recorder_open(setup, &recorder);

	if (!error) {
		if (!setup->command[0])
			notes_add(setup->notes, NOTE_WARNING, "recording; Ctrl-C finishes");
		show_notes(setup->notes, options->quiet, options->verbose);
		error = recorder_run(recorder, later_notes, &summary);
	}

	AUTO_FREE char *path = summary.last_path ? xstrdup(summary.last_path) : NULL;
	const int status = recorder_close(recorder);

	if (!error && !options->quiet && summary.is_file)
		notes_add_error(later_notes,
				error_wrap(spot_check_run(&stacks, path, summary.last_samples,
							  setup->options->build_ids.cache),
					   "the stacks were not checked"));
	note_unnamed_runtime(later_notes, summary.unnamed_runtime, setup);
	show_notes(later_notes, options->quiet, options->verbose);
	if (error)
		return error;
	if (!options->quiet && summary.files)
		show_finished_file(options, path);
	if (!options->quiet)
		show_closing_line(setup->options, &summary, &stacks);
	return status ? error_exit(status) : NULL;
}

/* With `refusal` the events are tried first, and if the kernel refuses them it only gets why. */
static struct error *select_and_record(const struct record_command_options *options,
				       const struct record_preset *preset, char *const *command,
				       struct notes *notes, struct error **refusal)
{
	CLEANUP(requests_deinit) struct requests requests = { 0 };
	CLEANUP(target_deinit) struct target target = { 0 };
	struct record_options settled = options->record;
	AUTO_FREE char *stamped = NULL;

	settled.switching.is_on |= settled.switching.events != NULL;
	if (!settled.output)
		settled.output = "perf.data";
	/* Switched files have the time in their names already. */
	if (options->stamps_output && !settled.switching.is_on) {
		AUTO_FREE char *prefix = xasprintf("%s.", settled.output);

		if (text_equal(settled.output, "-"))
			return error_new(ERR_USAGE, "--timestamp-filename needs a file");
		stamped = file_series_name(&(struct file_series){ 0 }, prefix, "");
		settled.output = stamped;
	}
	TRY(record_plan(&settled, preset, command[0], &requests, &target, notes));
	if (options->dry_run) {
		show_notes(notes, options->quiet, options->verbose);
		return show_requests(&requests);
	}
	if (refusal && (*refusal = open_events_try(&requests, &target, notes)))
		return NULL;
	return record(options, &(const struct recorder_setup){
				       &settled, &requests, &target, command, record_version, notes,
				       .listener = &(const struct recorder_listener){
					       options, show_finished_file, show_command } });
}

struct error *record_command_run(const struct record_command_options *options,
				 const struct record_preset *preset, char *const *command)
{
	CLEANUP(notes_destroy_cleanup) struct notes *notes = notes_create();
	struct error *refusal = NULL;

	TRY(select_and_record(options, preset, command, notes,
			      preset && preset->fallback ? &refusal : NULL));
	if (!refusal)
		return NULL;

	CLEANUP(notes_destroy_cleanup) struct notes *fallback_notes = notes_create();

	notes_add_error(
		fallback_notes,
		error_wrap(refusal, "recording timer samples, so the report will be an estimate"));
	return select_and_record(options, preset->fallback, command, fallback_notes, NULL);
}

struct error *record_command_parse_and_run(struct record_command_options options,
					   const struct record_preset *preset, char *const *words)
{
	AUTO_VECTOR VECTOR(char *) arguments = { 0 };
	struct parsed_arguments parsed = { 0 };
	char name[] = "record";

	if (!words[0] || words[0][0] != '-')
		return record_command_run(&options, preset, words);
	vector_push(&arguments, name);
	for (; *words; words++)
		vector_push(&arguments, *words);

	struct error *error = options_parse(record_option_table, &options, (int)arguments.count,
					    arguments.items, true, &parsed);

	if (!error && parsed.help)
		error = error_new(ERR_USAGE, "see 'perfscope record --help'");
	if (!error)
		error = record_command_run(&options, preset, parsed.operands.items);
	options_release(record_option_table, &options);
	vector_deinit(&parsed.operands);
	return error;
}
