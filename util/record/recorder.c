#include "util/record/recorder.h"

#include "util/base/clock.h"
#include "util/record/file-output.h"
#include "util/record/trigger.h"
#include "util/record/workload.h"

#include <errno.h>
#include <sched.h>

/*
 * The longest that a record waits in its ring: the most that a kill can cost, and the time in which
 * a mapped file can go away unseen.
 */
#define FLUSH_INTERVAL_MS 20

/* The places in the poll list. The rings follow. */
enum {
	POLL_SIGNALS,
	POLL_CONTROL,
	POLL_RINGS
};

struct recorder {
	struct recorder_setup setup;
	struct workload workload;
	struct control_channel control;
	struct feed feed;
	struct trigger trigger;
	struct file_output files; /* unused if the setup has an output */
	size_t moments_passed;	  /* of the delay's */
	bool is_stopped;	  /* by a command */
};

static struct error *take_priority(unsigned priority)
{
	if (priority && sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ (int)priority }))
		return error_os("cannot take real-time priority %u (it needs root, or 'ulimit -r')",
				priority);
	return NULL;
}

struct error *recorder_open(const struct recorder_setup *setup, struct recorder **result)
{
	const struct record_options *options = setup->options;
	const struct record_output *output = setup->output;
	struct recorder *recorder = *result = NEW(struct recorder);
	struct workload *workload = &recorder->workload;
	struct file_output *files = &recorder->files;
	struct feed *feed = &recorder->feed;

	*recorder = (struct recorder){ *setup, WORKLOAD_INIT, CONTROL_INIT };
	if (options->control)
		TRY(error_wrap(control_open(&recorder->control, options->control),
			       "option --control"));
	if (!output)
		TRY(file_output_open(files, options));
	if (options->runtimes)
		workload->prepare_child = runtimes_set_environment;
	workload->takes_switches = options->switching.is_on;
	TRY(workload_prepare(workload, setup->command, files->destination.is_stdout));
	TRY(take_priority(options->realtime_priority)); /* after the fork, to spare the command */
	setup->target->command = workload->pid;
	if (setup->target->kind == TARGET_COMMAND)
		vector_push(&setup->target->threads,
			    (struct target_thread){ workload->pid, workload->pid });
	TRY(feed_open(
		feed,
		&(struct feed_setup){ options, setup->requests, setup->target, setup->version,
				      output ? output->consumer : file_output_consumer(files) },
		setup->notes));
	if (options->switching.events)
		TRY(error_wrap(trigger_open(&recorder->trigger, options->switching.events,
					    setup->target, setup->notes),
			       "option --switch-output-event"));
	TRY(output ? output->begin(output->consumer.context, feed)
		   : file_output_begin(files, feed));
	return feed_add_kernel(feed, setup->notes);
}

static int64_t now_ms(void)
{
	return (int64_t)(monotonic_now() / NS_PER_MS);
}

static bool is_over(struct recorder *recorder, struct poll_list *watch)
{
	for (size_t i = watch->fds.count - 1; i >= POLL_RINGS; i--) {
		if (watch->fds.items[i].revents & (POLLHUP | POLLERR))
			watch->fds.items[i] = watch->fds.items[--watch->fds.count];
	}
	if (recorder->is_stopped ||
	    (watch->fds.items[POLL_SIGNALS].revents && workload_is_over(&recorder->workload)))
		return true;
	return !recorder->workload.name &&
	       (watch->fds.count == POLL_RINGS || task_watch_is_over(&recorder->feed.tally.tasks));
}

static bool is_full(const struct recorder *recorder)
{
	const uint64_t most = recorder->setup.options->max_size;

	if (!most || recorder->files.size + recorder->files.writer.size < most)
		return false;
	notes_add(recorder->setup.notes, NOTE_WARNING, "stopped, having reached --max-size");
	return true;
}

static void ask_runtimes(struct recorder *recorder)
{
	if (recorder->setup.options->runtimes)
		runtimes_ask_for_maps(&recorder->feed.tally.runtimes, recorder->setup.notes);
}

static struct error *switch_files(struct recorder *recorder)
{
	const struct recorder_listener *listener = recorder->setup.listener;

	recorder->workload.asked_to_switch = false;
	TRY(feed_catch_up(&recorder->feed));
	ask_runtimes(recorder);
	TRY(file_output_finish(&recorder->files, false, recorder->setup.notes));
	if (listener)
		listener->switched(listener->context, recorder->files.last_path);
	return NULL;
}

static struct error *obey(struct recorder *recorder, const struct control_command *command,
			  bool *is_obeyed)
{
	const enum control_verb verb = command->verb;

	if (verb == CONTROL_ENABLE || verb == CONTROL_DISABLE)
		return feed_turn(&recorder->feed, command->argument, verb == CONTROL_ENABLE,
				 is_obeyed);
	*is_obeyed = verb == CONTROL_SNAPSHOT ? recorder->setup.options->switching.is_on
					      : verb != CONTROL_UNKNOWN;
	recorder->is_stopped |= verb == CONTROL_STOP;
	return *is_obeyed && verb == CONTROL_SNAPSHOT ? switch_files(recorder) : NULL;
}

static struct error *take_commands(struct recorder *recorder)
{
	const struct recorder_listener *listener = recorder->setup.listener;
	struct control_command command;
	bool is_obeyed;

	control_read(&recorder->control);
	while (control_next(&recorder->control, &command)) {
		TRY(obey(recorder, &command, &is_obeyed));
		if (listener)
			listener->commanded(listener->context, &command, is_obeyed,
					    &recorder->feed.stored);
		control_acknowledge(&recorder->control);
	}
	return NULL;
}

/* Shortens `wait` to the delay's next moment. */
static struct error *follow_delay(struct recorder *recorder, int64_t elapsed, int64_t *wait)
{
	const struct sampling_delay *delay = &recorder->setup.options->delay;
	size_t *passed = &recorder->moments_passed;
	bool is_known;

	for (; *passed < delay->count && delay->moments[*passed] <= elapsed; ++*passed)
		TRY(feed_turn(&recorder->feed, NULL, delay->starts_off == !(*passed % 2),
			      &is_known));
	if (*passed < delay->count)
		*wait = MIN(*wait, delay->moments[*passed] - elapsed);
	return NULL;
}

static struct error *follow(struct recorder *recorder)
{
	AUTO_VECTOR struct poll_list watch = { 0 };
	const int64_t began = now_ms();

	vector_push(&watch.fds, (struct pollfd){ recorder->workload.signals, POLLIN });
	vector_push(&watch.fds, (struct pollfd){ -1, POLLIN });
	feed_add_descriptors(&recorder->feed, &watch);
	do {
		const int64_t elapsed = now_ms() - began;
		/* Short at first, since a command's maps should be dealt with soon. */
		int64_t wait = MIN(elapsed + 1, FLUSH_INTERVAL_MS);

		TRY(follow_delay(recorder, elapsed, &wait));
		if (recorder->setup.options->switching.is_on &&
		    (trigger_has_fired(&recorder->trigger) || recorder->workload.asked_to_switch ||
		     file_output_is_due(&recorder->files)))
			TRY(switch_files(recorder));
		watch.fds.items[POLL_CONTROL] = (struct pollfd){ recorder->control.fd, POLLIN };
		if (poll(watch.fds.items, watch.fds.count, (int)wait) < 0 && errno != EINTR)
			return error_os("cannot wait for samples");
		if (watch.fds.items[POLL_CONTROL].revents)
			TRY(take_commands(recorder));
		TRY(feed_drain(&recorder->feed));
	} while (!is_over(recorder, &watch) && !is_full(recorder));
	return feed_finish(&recorder->feed, recorder->setup.notes);
}

static struct error *finish(struct recorder *recorder)
{
	const struct record_output *output = recorder->setup.output;
	struct binaries *binaries = &recorder->feed.tally.binaries;
	struct notes *notes = recorder->setup.notes;

	ask_runtimes(recorder);
	binaries_settle(binaries, notes);

	struct error *error = output ? output->finish(output->consumer.context)
				     : file_output_finish(&recorder->files, true, notes);

	binaries_finish_saving(binaries, notes);
	return error;
}

static struct record_summary summarize(const struct recorder *recorder)
{
	const struct record_tally *tally = &recorder->feed.tally;
	const struct file_output *files = &recorder->files;
	struct record_summary summary = {
		.samples = files->samples,
		.rounds = recorder->feed.rounds,
		.lost = lost_counts_total(&tally->lost),
		.size = files->size,
		.overwritten =
			recorder->setup.options->overwrite ? tally->samples - files->samples : 0,
		.files = files->series.count,
		.kept_files = files->series.most ? files->series.kept.count : files->series.count,
		.last_path = files->last_path,
		.last_samples = files->span.samples,
		.elapsed = recorder->workload.elapsed,
		.is_file = !files->destination.is_stream,
	};

	if (tally->follows_binaries)
		summary.unnamed_runtime = runtimes_find_unnamed(
			&tally->runtimes, &tally->binaries.jit_files, tally->samples);
	if (tally->lost.records)
		summary.better_ring_size =
			tally_sufficient_ring_size(tally, recorder->feed.events.ring_size);
	if (files->bytes_out)
		summary.compression_ratio = (double)files->bytes_in / (double)files->bytes_out;
	return summary;
}

struct error *recorder_run(struct recorder *recorder, struct notes *notes,
			   struct record_summary *summary)
{
	struct file_output *files = &recorder->files;

	recorder->setup.notes = notes;
	TRY(feed_start(&recorder->feed));
	TRY(workload_release(&recorder->workload));
	destination_commit(&files->destination);

	struct error *error = follow(recorder) ?: finish(recorder);

	if (error && file_output_is_unfinished(files))
		notes_add(notes, NOTE_WARNING,
			  "%s is unfinished, but perfscope can read what it holds",
			  files->destination.file.name);
	*summary = summarize(recorder);
	return error;
}

int recorder_close(struct recorder *recorder)
{
	file_output_deinit(&recorder->files);
	trigger_deinit(&recorder->trigger);
	feed_deinit(&recorder->feed);
	control_close(&recorder->control);

	const int status = workload_end(&recorder->workload);

	free(recorder);
	return status;
}
