#include "ui/export/export.h"

#include "ui/cli/privacy.h"
#include "ui/doctor/hint.h"
#include "ui/export/collect.h"
#include "ui/export/trace.h"
#include "ui/export/writers.h"
#include "util/base/whole-file.h"
#include "util/doctor/tally.h"

#include <sys/stat.h>
#include <unistd.h>

static void warn_of_other_events(const struct export_samples *samples)
{
	const struct metric *chosen = &samples->metrics.items[samples->chosen];
	uint64_t left_out = 0;

	vector_for_each(metric, &samples->metrics)
		left_out += metric == chosen ? 0 : metric->samples;
	if (left_out)
		notes_add(samples->reading->notes, NOTE_WARNING,
			  "exported %s, and left out %" PRIu64
			  " samples of other events; choose one with --event",
			  chosen->name, left_out);
}

/* A cut stack starts at some inner function, which a viewer then shows as a root. */
static void warn_of_cut_stacks(const struct export_samples *samples, const struct stacks *stacks)
{
	CLEANUP(checkup_deinit)
	struct checkup checkup = { samples->reading->session, stacks_options(stacks),
				   .ignores_max_stack = true };

	vector_for_each(row, &samples->rows) {
		const struct event *event = samples->metrics.items[(*row)->metric].event;

		if (event && (*row)->activity == ACTIVITY_ANY)
			checkup_add_stack(&checkup, (*row)->stack, event, ORIGIN_OTHER,
					  (*row)->samples);
	}
	checkup_finish(&checkup);
	doctor_hint_at_cut_stacks(&checkup);
}

static struct error *read_samples(const struct export_options *options, struct stacks *stacks,
				  const struct filter *filter, struct export_samples *samples)
{
	struct reading *reading = samples->reading;
	struct collection collection = { samples,      stacks,	       filter,
					 WEIGH_EVENTS, options->event, options->symbol_filter };

	if (options->off_cpu || options->wall)
		collection.weighing = options->wall ? WEIGH_WALL : WEIGH_OFF_CPU;
	samples->inlines = options->stacks.inlines;
	samples->by_count = options->by_count;
	samples->are_durations = collection.weighing != WEIGH_EVENTS && !options->by_count;
	samples->keeps_moments =
		options->format == EXPORT_FIREFOX || options->format == EXPORT_SPEEDSCOPE;
	TRY(export_collect(&collection));
	if (!samples->rows.count) {
		notes_add(reading->notes, NOTE_WARNING, "%s: no samples to export",
			  reading->recording->name);
		filter_note_no_match(filter, options->symbol_filter ? "--symbol-filter" : NULL, "",
				     reading->notes);
	}
	export_samples_finish(samples);
	return frames_resolve(stacks_frames(stacks),
			      samples->inlines || options->format == EXPORT_PPROF,
			      reading->session->options.jobs, &reading->progress);
}

static bool has_kernel_frames(struct stacks *stacks)
{
	vector_for_each(frame, &stacks_frames(stacks)->list) {
		if ((*frame)->mode == MODE_KERNEL || (*frame)->mode == MODE_GUEST_KERNEL)
			return true;
	}
	return false;
}

static struct error *write_stacks(struct reading *reading, const struct export_options *options,
				  const struct filter *filter, struct output *output,
				  bool *has_kernel_addresses)
{
	CLEANUP(stacks_destroy_cleanup)
	struct stacks *stacks = stacks_create(reading->session, &options->stacks);
	CLEANUP(export_samples_deinit) struct export_samples samples = { .reading = reading };

	TRY(read_samples(options, stacks, filter, &samples));
	progress_finish(&reading->progress);
	warn_of_cut_stacks(&samples, stacks);
	if (options->format != EXPORT_PPROF)
		warn_of_other_events(&samples);
	*has_kernel_addresses = options->format == EXPORT_PPROF && has_kernel_frames(stacks);
	if (*has_kernel_addresses && !options->path)
		privacy_protect_stdout(reading);

	if (options->format == EXPORT_FOLDED)
		export_folded(&samples, output);
	else if (options->format == EXPORT_SVG)
		export_svg(&samples, options->percent_limit, output);
	else if (options->format == EXPORT_PPROF)
		export_pprof(&samples, output);
	else if (options->format == EXPORT_FIREFOX)
		export_firefox(&samples, output);
	else
		export_speedscope(&samples, output);
	return NULL;
}

static struct error *write_export(struct reading *reading, const struct export_options *options,
				  struct output *output, bool *has_kernel_addresses)
{
	AUTO_FILTER struct filter filter = { 0 };
	AUTO_TIMELINE struct timeline timeline = { 0 };

	TRY(filter_init(&filter, &options->filter, reading->session));
	if (options->format == EXPORT_TRACE) {
		TRY(timeline_read(&timeline, reading->session, &options->stacks));
		progress_finish(&reading->progress);
		export_trace(&timeline, &filter, output);
	} else {
		TRY(write_stacks(reading, options, &filter, output, has_kernel_addresses));
	}
	if (!output->failure)
		filter_note_idle_names(&filter, reading->notes);
	return NULL;
}

struct error *export_run(struct reading *reading, const void *context)
{
	const struct export_options *options = context;
	AUTO_WHOLE_FILE struct whole_file file = WHOLE_FILE_INIT;
	bool has_kernel_addresses = false;
	struct output output;

	if (!options->path)
		return write_export(reading, options, &reading->output, &has_kernel_addresses);
	if (recording_is_read_from(reading->recording, options->path))
		return error_new(ERR_USAGE, "%s is the recording itself", options->path);
	if (!access(options->path, F_OK) && access(options->path, W_OK))
		return error_os("cannot write to %s", options->path);
	TRY(whole_file_open(&file, options->path));
	output_init_fd(&output, file.fd, options->path);
	output.notes = reading->notes;

	/* Nothing is written before the last step that can fail. */
	TRY(write_export(reading, options, &output, &has_kernel_addresses));
	TRY(output_finish(&output));
	TRY(whole_file_share(&file, has_kernel_addresses
					    ? privacy_permissions(reading->recording, file.fd)
					    : ACCESSPERMS));
	if (file.path && fdatasync(file.fd))
		return error_os("cannot write to %s", options->path);
	return whole_file_commit(&file);
}
