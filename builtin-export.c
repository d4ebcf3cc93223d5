#include "builtin.h"
#include "ui/cli/filter-options.h"
#include "ui/export/export.h"
#include "ui/export/trace.h"
#include "util/path/rows.h"
#include "util/profile/event-metrics.h"
#include "util/profile/selection.h"
#include "util/sched/offcpu.h"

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
	{ 0, "critical-path", OPTION_FLAG, FIELD(critical_path), NULL,
	  "weigh stacks by their time on the critical path; --tid or --pid says whose" },
	{ 0, "wall", OPTION_FLAG, FIELD(wall), NULL, "weigh stacks by time, on and off the CPU" },
	{ 0, "base", OPTION_TEXT, FIELD(base), "FILE",
	  "show the change from this older recording, as svg or folded" },
	{ 0, "inverted", OPTION_FLAG, FIELD(inverted), NULL,
	  "start an svg's stacks at the sampled function, and hang them from the top" },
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

static struct error *read_profile(struct profile *profile, const struct export_options *options,
				  struct scheduler **scheduler)
{
	if (!options->wall && !options->off_cpu) {
		TRY(profile_count_whole_events(profile, options->event));
		if (!profile->metrics.count)
			profile_add_metric(profile, &(struct metric){ "none" });
		return profile_read(profile);
	}

	struct metric *time = profile_add_metric(
		profile, &(struct metric){ options->wall ? "wall" : "off-cpu", true });

	TRY(offcpu_create_scheduler(profile->session, scheduler));
	if (options->wall)
		TRY(profile_count_cpu_time(profile, time, options->event));
	return offcpu_read(profile, *scheduler, time, options->wall ? time : NULL);
}

/* Writes the open recording's stacks, or with --base adds them to one side of the changes. */
static struct error *export_stacks(struct reading *reading, const struct export_options *options,
				   const struct filter *filter, struct export_target *target,
				   struct export_changes *changes, enum side side)
{
	const bool has_tracks =
		options->format == EXPORT_FIREFOX || options->format == EXPORT_SPEEDSCOPE;
	const struct profile_options needs = {
		.detail = options->format == EXPORT_PPROF ? FRAME_LINES
			  : options->stacks.inlines	  ? FRAME_INLINES
							  : FRAME_NAMES,
		.times = has_tracks ? TIMES_OF_MOMENTS : TIMES_OF_ENDS,
		.are_durations = (options->wall || options->off_cpu || options->critical_path) &&
				 !options->by_count,
		.only = &(struct selection){ options->symbol_filter },
	};
	CLEANUP(scheduler_destroy_cleanup) struct scheduler *scheduler = NULL;
	CLEANUP(stacks_destroy_cleanup) struct stacks *stacks = NULL;
	AUTO_TIMELINE struct timeline timeline = { 0 };
	AUTO_CRITICAL_PATH struct critical_path path = { 0 };
	const struct filter rows = options->critical_path ? path_row_filter(filter) : *filter;
	AUTO_PROFILE struct profile profile = { 0 };

	if (options->critical_path) {
		TRY(critical_path_read(&path, &timeline, reading->session, &options->stacks,
				       filter));
		profile_init(&profile, reading->session, timeline.stacks, &rows, &needs);
		TRY(path_fill_profile(&path, &profile));
	} else {
		stacks = stacks_create(reading->session, &options->stacks);
		profile_init(&profile, reading->session, stacks, &rows, &needs);
		TRY(read_profile(&profile, options, &scheduler));
	}
	progress_finish(&reading->progress);
	if (!profile.rows.count) {
		notes_add(reading->notes, NOTE_WARNING, "%s: no samples to export",
			  reading->recording->name);
		filter_note_no_match(&rows, options->symbol_filter ? "--symbol-filter" : NULL, "",
				     reading->notes);
	}
	if (options->base)
		return export_changes_add(changes, side, &profile, options);
	export_profile(&profile, options, target);
	return NULL;
}

static struct error *export_with_base(struct reading *reading, const void *context)
{
	const struct export_options *options = context;
	CLEANUP(export_target_deinit) struct export_target target;
	CLEANUP(export_changes_deinit) struct export_changes changes = { 0 };

	TRY(export_target_open(&target, reading, options->path));
	for (enum side side = SIDES; side--;) {
		AUTO_FILTER struct filter filter = { 0 };

		if (side == BEFORE)
			TRY(reading_open(reading, options->base));
		TRY(filter_init(&filter, &options->filter, reading->session));
		TRY(export_stacks(reading, options, &filter, &target, &changes, side));
	}
	export_changes_write(&changes, options, &target);
	return export_target_commit(&target);
}

static struct error *export_schedule(struct reading *reading, const struct export_options *options,
				     const struct filter *filter, struct output *output)
{
	const struct filter shown = options->critical_path ? path_row_filter(filter) : *filter;
	AUTO_TIMELINE struct timeline timeline = { 0 };
	AUTO_CRITICAL_PATH struct critical_path path = { 0 };

	if (options->critical_path) {
		TRY(critical_path_read(&path, &timeline, reading->session, &options->stacks,
				       filter));
	} else {
		TRY(timeline_read(&timeline, reading->session, &options->stacks));
		critical_path_of_command(&path, &timeline);
	}
	progress_finish(&reading->progress);
	export_trace(&timeline, &path, &shown, output);
	return NULL;
}

/* Nothing is written before the last step that can fail. */
static struct error *export(struct reading *reading, const void *context)
{
	const struct export_options *options = context;
	CLEANUP(export_target_deinit) struct export_target target;
	AUTO_FILTER struct filter filter = { 0 };

	TRY(export_target_open(&target, reading, options->path));
	TRY(filter_init(&filter, &options->filter, reading->session));
	if (options->format == EXPORT_TRACE)
		TRY(export_schedule(reading, options, &filter, target.output));
	else
		TRY(export_stacks(reading, options, &filter, &target, NULL, AFTER));
	if (!target.output->failure)
		filter_note_idle_names(&filter, reading->notes);
	return export_target_commit(&target);
}

static struct error *run(const void *given, char *const *operands UNUSED)
{
	struct export_options options = *(const struct export_options *)given;

	TRY(export_settle_options(&options));
	return reading_run(&options.reading, options.base ? export_with_base : export, &options);
}

const struct command export_command = {
	.name = "export",
	.summary = "Write a flame graph, or a profile for pprof, Firefox, speedscope or Perfetto",
	.options = export_option_table,
	.defaults = &defaults,
	.size = sizeof(defaults),
	.run = run,
};
