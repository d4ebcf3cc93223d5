#include "ui/export/export.h"

#include "ui/cli/privacy.h"
#include "ui/doctor/hint.h"
#include "ui/export/writers.h"

#include <sys/stat.h>
#include <unistd.h>

static void warn_of_other_events(const struct export_samples *samples)
{
	uint64_t left_out = 0;

	vector_for_each(metric, &samples->profile->metrics)
		left_out += *metric == samples->chosen ? 0 : (*metric)->samples;
	if (left_out)
		notes_add(samples->profile->session->notes, NOTE_WARNING,
			  "exported %s, and left out %" PRIu64
			  " samples of other events; choose one with --event",
			  samples->chosen->name, left_out);
}

static bool has_kernel_frames(struct stacks *stacks)
{
	vector_for_each(frame, &stacks_frames(stacks)->list) {
		if ((*frame)->mode == MODE_KERNEL || (*frame)->mode == MODE_GUEST_KERNEL)
			return true;
	}
	return false;
}

static struct export_samples choose_samples(const struct profile *profile,
					    const struct export_options *options)
{
	struct export_samples samples = { profile, profile->metrics.items[0], options->by_count };

	for (size_t i = profile->metrics.count; i--;) {
		if (profile->metrics.items[i]->samples)
			samples.chosen = profile->metrics.items[i];
	}
	/* A cut stack starts at some inner function, which a viewer then shows as a root. */
	doctor_hint(profile, true);
	if (options->format != EXPORT_PPROF)
		warn_of_other_events(&samples);
	return samples;
}

static void draw_profile(const struct export_samples *samples, const struct export_options *options,
			 struct output *output)
{
	CLEANUP(flames_deinit) struct flames flames = { .is_inverted = options->inverted };

	flames_of_profile(&flames, samples);
	export_svg(&flames, options->percent_limit, output);
}

void export_profile(const struct profile *profile, const struct export_options *options,
		    struct export_target *target)
{
	const struct export_samples samples = choose_samples(profile, options);

	target->has_kernel_addresses =
		options->format == EXPORT_PPROF && has_kernel_frames(profile->stacks);
	if (target->has_kernel_addresses && !options->path)
		privacy_protect_stdout(target->reading);

	if (options->format == EXPORT_FOLDED)
		export_folded(&samples, target->output);
	else if (options->format == EXPORT_SVG)
		draw_profile(&samples, options, target->output);
	else if (options->format == EXPORT_PPROF)
		export_pprof(&samples, target->output);
	else if (options->format == EXPORT_FIREFOX)
		export_firefox(&samples, target->output);
	else
		export_speedscope(&samples, target->output);
}

struct error *export_changes_add(struct export_changes *changes, enum side side,
				 const struct profile *profile,
				 const struct export_options *options)
{
	const struct export_samples samples = choose_samples(profile, options);
	const struct recording *recording = profile->session->recording;
	struct stack_diff *stacks = &changes->stacks;
	const struct metric_identity metric = metric_identity_of(samples.chosen, &stacks->arena);

	if (options->path && recording_is_read_from(recording, options->path))
		return error_new(ERR_USAGE, "%s is the recording itself", options->path);
	if (changes->metric.name)
		TRY(metrics_check_comparable(&metric, &changes->metric, recording));
	else
		changes->metric = metric;
	changes->names[side] = arena_strdup(&stacks->arena, recording->name);
	common_functions_begin(&stacks->common);
	vector_for_each(row, &profile->rows)
		stack_diff_add(stacks, side, profile, *row, export_row_activity(*row),
			       export_row_weight(&samples, *row));
	return NULL;
}

void export_changes_write(struct export_changes *changes, const struct export_options *options,
			  struct export_target *target)
{
	CLEANUP(flames_deinit) struct flames flames = { .is_inverted = options->inverted };

	stack_diff_pair_programs(&changes->stacks, target->reading->notes);
	if (options->format == EXPORT_FOLDED) {
		export_folded_changes(&changes->stacks, target->output);
		return;
	}
	flames_of_changes(&flames, &changes->stacks, changes->names, &changes->metric,
			  options->by_count);
	export_svg(&flames, options->percent_limit, target->output);
}

struct error *export_target_open(struct export_target *target, struct reading *reading,
				 const char *path)
{
	*target = (struct export_target){ reading, &reading->output, WHOLE_FILE_INIT };
	if (!path)
		return NULL;
	if (recording_is_read_from(reading->recording, path))
		return error_new(ERR_USAGE, "%s is the recording itself", path);
	if (!access(path, F_OK) && access(path, W_OK))
		return error_os("cannot write to %s", path);
	TRY(whole_file_open(&target->file, path));
	target->output = &target->to_file;
	output_init_fd(target->output, target->file.fd, path);
	target->output->notes = reading->notes;
	return NULL;
}

struct error *export_target_commit(struct export_target *target)
{
	struct whole_file *file = &target->file;

	if (target->output != &target->to_file)
		return NULL;
	TRY(output_finish(target->output));
	TRY(whole_file_share(file,
			     target->has_kernel_addresses
				     ? privacy_permissions(target->reading->recording, file->fd)
				     : ACCESSPERMS));
	if (file->path && fdatasync(file->fd))
		return error_os("cannot write to %s", file->path);
	return whole_file_commit(file);
}
