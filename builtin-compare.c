#include "builtin.h"
#include "ui/compare/launcher.h"
#include "ui/compare/options.h"
#include "ui/compare/views.h"
#include "ui/doctor/hint.h"
#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/leftovers.h"
#include "util/base/text.h"
#include "util/compare/run-files.h"
#include "util/events/event-syntax.h"

#include <unistd.h>

#define CLEAR_PERCENT 1.0 /* of the total: a change too small to wait for */
#define EXIT_CHECK_FAILED 3

static const char *const side_names[] = { "before", "after" };

struct compare_job {
	const struct compare_options *options;
	struct reading *reading;
	struct launcher launcher;
	const char *folder;
	struct progress progress; /* over all the runs; a single recording shows none */
	struct sampled_runs runs;
	struct run_comparison comparison;
	struct compare_result result;
};

static void compare_job_deinit(struct compare_job *job)
{
	launcher_stop(&job->launcher);
	comparison_deinit(&job->comparison);
	runs_deinit(&job->runs);
}

static struct error *read_run(struct compare_job *job, enum side side, const char *path,
			      const char *event, struct run_totals totals)
{
	TRY(reading_open(job->reading, path));

	struct session *session = job->reading->session;
	CLEANUP(stacks_destroy_cleanup)
	struct stacks *stacks =
		stacks_create(session, &(struct stack_options)STACK_OPTIONS_DEFAULT);
	const struct profile_options needs = { .detail = FRAME_INLINES, .times = TIMES_OF_ENDS };
	AUTO_PROFILE struct profile profile;

	profile_init(&profile, session, stacks, NULL, &needs);
	TRY(runs_read(&job->runs, &profile, side, event, totals));
	if (side == AFTER && job->runs.counts[AFTER] == 1)
		doctor_hint(&profile, false);
	return NULL;
}

static struct error *compare_stored(struct compare_job *job)
{
	const struct compare_options *options = job->options;
	const struct option_list *events = &options->recording.record.events;

	for (enum side side = BEFORE; side < SIDES; side++) {
		CLEANUP(run_files_deinit) struct run_files files = { 0 };
		const struct option_list *words = &options->files[side];
		AUTO_FREE char *name = xasprintf(words->values.count > 1 ? "%s ..." : "%s",
						 words->values.items[0]);

		job->result.names[side] = text_printable(&job->runs.arena, name, SIZE_MAX);
		TRY(run_files_find(&files, words));
		if (files.paths.count < FEWEST_RUNS)
			return error_new(
				ERR_USAGE,
				"--%s needs two recordings or more to see the noise; for single ones, use 'perfscope diff'",
				side_names[side]);
		for (size_t i = 0; i < files.paths.count; i++) {
			TRY(progress_update(&job->progress, "Reading", side * files.paths.count + i,
					    SIDES * files.paths.count));
			TRY(read_run(job, side, files.paths.items[i],
				     events->values.count ? events->values.items[0] : NULL,
				     (struct run_totals){ 0 }));
		}
	}
	comparison_init(&job->comparison, &job->runs,
			options->same_speed || runs_are_interleaved(&job->runs),
			FALSE_ALARM_CHANCE);
	return NULL;
}

static struct error *run_once(struct compare_job *job, enum side side, bool counts)
{
	AUTO_FREE char *path = xasprintf("%s/%s/%03zu.data", job->folder, side_names[side],
					 counts ? job->runs.counts[side] + 1 : 0);
	struct run_totals totals;
	struct error *error =
		launcher_run(&job->launcher, side, path, &totals, job->reading->notes);

	if (!error && counts)
		error = read_run(job, side, path, NULL, totals);
	if (error || !counts || !job->options->folder)
		unlink(path);
	return error;
}

/* Under --check, a gain in one function is no reason to stop looking for a loss in another. */
static bool is_clear(const struct compare_job *job)
{
	const double allowed = job->options->check_percent;
	const double enough = allowed > 0 ? allowed : CLEAR_PERCENT;

	if (allowed >= 0 && !compare_check_fails(&job->result) &&
	    comparison_hidden_percent(&job->comparison) > enough)
		return false;
	return comparison_is_clear(&job->comparison, enough);
}

/* Leaves the comparison made, if it is the last. */
static bool is_last_round(struct compare_job *job, uint64_t elapsed)
{
	const struct compare_options *options = job->options;
	const size_t rounds = job->runs.counts[AFTER];
	const bool is_over = options->runs ? rounds == options->runs
					   : rounds == MOST_ROUNDS || (rounds >= FIRST_LOOK &&
								       elapsed >= options->budget);
	const double chance = options->runs ? FALSE_ALARM_CHANCE * is_over
			      : is_over	    ? LAST_LOOK_CHANCE
					    : look_chance(rounds);

	if (chance == 0)
		return false;
	comparison_deinit(&job->comparison);
	comparison_init(&job->comparison, &job->runs, true, chance);
	if (!options->runs)
		job->result.stop = is_clear(job) ? STOPPED_WHEN_CLEAR : STOPPED_AT_BUDGET;
	return is_over || job->result.stop == STOPPED_WHEN_CLEAR;
}

static struct error *take_turns(struct compare_job *job)
{
	const struct compare_options *options = job->options;
	const uint64_t start = monotonic_now(), warmups = (uint64_t)SIDES * options->warmup;

	for (size_t turn = 0; turn < warmups; turn++) {
		TRY(progress_update(&job->progress, "Warming up", turn, warmups));
		TRY(run_once(job, side_of_turn(turn), false));
	}
	for (size_t turn = 0;; turn++) {
		AUTO_FREE char *title = xasprintf("Round %zu", turn / SIDES + 1);

		TRY(progress_update(
			&job->progress, title, options->runs ? turn : monotonic_now() - start,
			options->runs ? (uint64_t)SIDES * options->runs : options->budget));
		TRY(run_once(job, side_of_turn(turn), true));
		if (turn % SIDES && is_last_round(job, monotonic_now() - start))
			return NULL;
	}
}

static struct error *compare_commands(struct compare_job *job, const struct record_options *record)
{
	const struct compare_options *options = job->options;
	const struct option_list *prepare = &options->prepare;
	struct launch_options launch = { *record, .show_output = options->show_output };
	CLEANUP(leftover_remove) char *temporary = NULL;

	for (enum side side = BEFORE; side < SIDES; side++) {
		launch.commands[side] = options->commands[side];
		if (prepare->values.count)
			launch.prepare[side] = prepare->values.items[side % prepare->values.count];
		job->result.names[side] =
			text_printable(&job->runs.arena, options->commands[side], SIZE_MAX);
	}
	TRY(launcher_start(&job->launcher, &launch));
	if (!options->folder) {
		temporary = leftover_add(xasprintf("%s/perfscope-XXXXXX", file_temporary_folder()));
		if (!mkdtemp(temporary))
			return error_os("cannot make a folder in %s", file_temporary_folder());
	}
	job->folder = options->folder ?: temporary;
	for (enum side side = BEFORE; side < SIDES; side++) {
		AUTO_FREE char *path = xasprintf("%s/%s", job->folder, side_names[side]);

		TRY(run_folder_create(path));
	}
	return take_turns(job);
}

/* A failed check is no interruption of the result, so it is passed on beside the error. */
struct compare_call {
	const struct compare_options *options;
	bool *has_failed_check;
};

static struct error *compare(struct reading *reading, const void *context)
{
	const struct compare_call *call = context;
	const struct compare_options *options = call->options;
	CLEANUP(compare_job_deinit)
	struct compare_job job = { options, reading, LAUNCHER_INIT, .progress = reading->progress };

	job.result = (struct compare_result){ &job.comparison, .limit = options->limit,
					      .check_percent = options->check_percent };
	reading->progress = (struct progress){ 0 };

	struct error *error = options->commands[BEFORE]
				      ? compare_commands(&job, &options->recording.record)
				      : compare_stored(&job);

	progress_finish(&job.progress);
	TRY(error);
	if (options->json)
		compare_write_json(&reading->output, &job.result);
	else if (options->markdown)
		compare_write_markdown(&reading->output, &job.result);
	else
		compare_show_text(&reading->output, &job.result);
	*call->has_failed_check = compare_check_fails(&job.result);
	return NULL;
}

static struct error *run_compare(const void *context, char *const *operands)
{
	struct compare_options options;
	struct record_options *record = &options.recording.record;
	const char *clock = "cpu-clock"; /* its periods are time */
	bool has_failed_check = false;

	memcpy(&options, context, sizeof(options));
	TRY(compare_settle_options(&options, operands));
	if (options.commands[BEFORE] && !events_were_chosen(&record->events))
		record->events = (struct option_list){ { &clock, 1 } };
	if (options.recording.dry_run)
		return record_command_run(&options.recording, NULL, operands);

	struct error *error = reading_run_several(
		&options.reading, compare, &(struct compare_call){ &options, &has_failed_check });

	/* The verdict also counts if the reader of the output has left. */
	if (!has_failed_check || (error && error->kind != ERR_STOPPED))
		return error;
	error_free(error);
	return error_exit(EXIT_CHECK_FAILED);
}

const struct command compare_command = {
	.name = "compare",
	.summary = "Run two commands in turn, and tell a change from noise, function by function",
	.operands = "['BEFORE' 'AFTER']",
	.options = compare_option_table,
	.defaults = &compare_defaults,
	.size = sizeof(compare_defaults),
	.run = run_compare,
};
