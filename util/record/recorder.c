#include "util/record/recorder.h"

#include "util/base/clock.h"
#include "util/data/pack.h"
#include "util/record/feed.h"
#include "util/record/workload.h"
#include "util/record/writer.h"

#include <errno.h>
#include <sched.h>

/*
 * The longest that a record waits in its ring: the most that a kill can cost, and the time in which
 * a mapped file can go away unseen.
 */
#define FLUSH_INTERVAL_MS 20

struct recorder {
	struct recorder_setup setup;
	struct destination destination;
	struct workload workload;
	struct feed feed;
	struct writer writer;
};

static struct error *write_announcements(void *writer, const struct strbuf *records)
{
	return writer_add_plain(writer, records);
}

static struct error *write_records(void *writer, const struct strbuf *records)
{
	return writer_add(writer, records);
}

static struct error *write_round_end(void *writer)
{
	return writer_end_round(writer);
}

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
	struct recorder *recorder = *result = NEW(struct recorder);
	const struct record_consumer file = { &recorder->writer, write_announcements, write_records,
					      write_round_end };
	struct workload *workload = &recorder->workload;
	struct feed *feed = &recorder->feed;

	*recorder = (struct recorder){ *setup, .destination.file = WHOLE_FILE_INIT,
				       .workload = WORKLOAD_INIT };
	TRY(destination_open(&recorder->destination, options->output));
	if (options->runtimes)
		workload->prepare_child = runtimes_set_environment;
	TRY(workload_prepare(workload, setup->command, recorder->destination.is_stdout));
	TRY(take_priority(options->realtime_priority)); /* after the fork, to spare the command */
	setup->target->command = workload->pid;
	if (setup->target->kind == TARGET_COMMAND)
		vector_push(&setup->target->threads,
			    (struct target_thread){ workload->pid, workload->pid });
	TRY(feed_open(feed,
		      &(struct feed_setup){ options, setup->requests, setup->target, setup->version,
					    file },
		      setup->notes));
	TRY(writer_begin(&recorder->writer, &recorder->destination, &feed->stored,
			 &feed->description, options->compression_level));
	return feed_add_kernel(feed, setup->notes);
}

static int64_t now_ms(void)
{
	return (int64_t)(monotonic_now() / NS_PER_MS);
}

/* The signals come first in the list. */
static bool is_over(struct recorder *recorder, struct poll_list *watch)
{
	for (size_t i = watch->fds.count - 1; i > 0; i--) {
		if (watch->fds.items[i].revents & (POLLHUP | POLLERR))
			watch->fds.items[i] = watch->fds.items[--watch->fds.count];
	}
	if (watch->fds.items[0].revents && workload_is_over(&recorder->workload))
		return true;
	return !recorder->workload.name &&
	       (watch->fds.count == 1 || task_watch_is_over(&recorder->feed.tally.tasks));
}

static bool is_full(const struct recorder *recorder)
{
	const uint64_t most = recorder->setup.options->max_size;

	if (!most || recorder->writer.size < most)
		return false;
	notes_add(recorder->setup.notes, NOTE_WARNING, "stopped, having reached --max-size");
	return true;
}

static struct error *follow(struct recorder *recorder)
{
	AUTO_VECTOR struct poll_list watch = { 0 };
	const int64_t began = now_ms(), delay = recorder->setup.options->delay_ms;
	bool delayed = delay;

	vector_push(&watch.fds, (struct pollfd){ recorder->workload.signals, POLLIN });
	feed_add_descriptors(&recorder->feed, &watch);
	do {
		const int64_t elapsed = now_ms() - began;
		/* Short at first, since a command's maps should be dealt with soon. */
		int64_t wait = MIN(elapsed + 1, FLUSH_INTERVAL_MS);

		if (delayed && elapsed >= delay) {
			TRY(feed_start_sampling(&recorder->feed));
			delayed = false;
		}
		if (delayed)
			wait = MIN(wait, delay - elapsed);
		if (poll(watch.fds.items, watch.fds.count, (int)wait) < 0 && errno != EINTR)
			return error_os("cannot wait for samples");
		TRY(feed_drain(&recorder->feed));
	} while (!is_over(recorder, &watch) && !is_full(recorder));
	return feed_finish(&recorder->feed, recorder->setup.notes);
}

static struct error *finish(struct recorder *recorder)
{
	const struct recorder_setup *setup = &recorder->setup;
	struct description *description = &recorder->feed.description;
	struct record_tally *tally = &recorder->feed.tally;

	if (tally->samples) {
		struct strbuf *times = description_begin(description, FEATURE_SAMPLE_TIME);

		pack_u64(times, tally->first_time);
		pack_u64(times, tally->last_time);
	}
	if (setup->options->runtimes)
		runtimes_ask_for_maps(&tally->runtimes, setup->notes);
	binaries_settle(&tally->binaries, setup->notes);
	if (!setup->options->build_ids.none)
		binaries_describe(&tally->binaries,
				  description_begin(description, FEATURE_BUILD_ID));
	TRY(writer_finish(&recorder->writer, description));
	binaries_finish_saving(&tally->binaries, setup->notes);
	return NULL;
}

static struct record_summary summarize(const struct recorder *recorder)
{
	const struct record_tally *tally = &recorder->feed.tally;
	const struct writer *writer = &recorder->writer;
	struct record_summary summary = {
		.samples = tally->samples,
		.rounds = recorder->feed.rounds,
		.lost = lost_counts_total(&tally->lost),
		.size = writer->size,
		.elapsed = recorder->workload.elapsed,
		.is_file = !recorder->destination.is_stream,
	};

	if (tally->follows_binaries)
		summary.unnamed_runtime = runtimes_find_unnamed(
			&tally->runtimes, &tally->binaries.jit_files, tally->samples);
	if (tally->lost.records)
		summary.better_ring_size =
			tally_sufficient_ring_size(tally, recorder->feed.events.ring_size);
	if (writer->bytes_out)
		summary.compression_ratio = (double)writer->bytes_in / (double)writer->bytes_out;
	return summary;
}

struct error *recorder_run(struct recorder *recorder, struct notes *notes,
			   struct record_summary *summary)
{
	recorder->setup.notes = notes;
	TRY(feed_start(&recorder->feed));
	TRY(workload_release(&recorder->workload));
	destination_commit(&recorder->destination);

	struct error *error = follow(recorder);

	if (!error)
		error = finish(recorder);
	if (error && !recorder->destination.is_stream)
		notes_add(recorder->setup.notes, NOTE_WARNING,
			  "%s is unfinished, but perfscope can read what it holds",
			  recorder->destination.file.name);
	*summary = summarize(recorder);
	return error ?: destination_finish(&recorder->destination, notes);
}

int recorder_close(struct recorder *recorder)
{
	destination_deinit(&recorder->destination);
	feed_deinit(&recorder->feed);

	const int status = workload_end(&recorder->workload);

	writer_deinit(&recorder->writer);
	free(recorder);
	return status;
}
