#include "util/record/recorder.h"

#include "util/base/clock.h"
#include "util/data/pack.h"
#include "util/events/system.h"
#include "util/record/kernel-maps.h"
#include "util/record/open-events.h"
#include "util/record/tally.h"
#include "util/record/topology.h"
#include "util/record/workload.h"
#include "util/record/writer.h"
#include "util/symbol/build-id-cache.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>

/*
 * The longest that a record waits in its ring: the most that a kill can cost, and the time in which
 * a mapped file can go away unseen.
 */
#define FLUSH_INTERVAL_MS 20

/* perf's name for the command between its fork and its exec. */
#define LAUNCH_NAME "perf-exec"

struct recorder {
	struct recorder_setup setup;
	char *cache; /* NULL if binaries are not kept */
	struct destination destination;
	struct workload workload;
	struct open_events events;
	struct description description;
	struct writer writer;
	struct record_tally tally;
	struct strbuf records; /* on their way to the writer */
	struct synthesis synthesis;
};

static struct error *write_records(struct recorder *recorder)
{
	AUTO_STRBUF struct strbuf build_ids = { 0 };

	tally_records(&recorder->tally, &recorder->records, &build_ids);
	TRY(writer_add_plain(&recorder->writer, &build_ids));
	TRY(writer_add(&recorder->writer, &recorder->records));
	recorder->records.length = 0;
	return NULL;
}

static struct error *end_round(struct recorder *recorder)
{
	AUTO_STRBUF struct strbuf mark = { 0 };

	pack_empty_record(&mark, RECORD_FINISHED_ROUND);
	return writer_add_plain(&recorder->writer, &mark);
}

static struct error *drain_rings(struct recorder *recorder)
{
	const uint64_t size_before = recorder->writer.size;

	vector_for_each(ring, &recorder->events.rings) {
		const uint64_t losses_before = recorder->tally.lost.records;

		ring_begin_pass(ring);
		while (ring_take(ring, &recorder->records))
			TRY(write_records(recorder));
		ring->reported_losses += recorder->tally.lost.records - losses_before;
	}
	binaries_end_round(&recorder->tally.binaries);
	return recorder->writer.size > size_before ? end_round(recorder) : NULL;
}

static bool samples_kernel(const struct requests *requests)
{
	vector_for_each(request, &requests->list) {
		if (!(request->attr.flags & ATTR_EXCLUDE_KERNEL))
			return true;
	}
	return false;
}

static struct error *write_kernel(struct recorder *recorder)
{
	if (!samples_kernel(recorder->setup.requests))
		return NULL;
	synthesize_kernel(&recorder->synthesis, recorder->cache, recorder->setup.notes);
	return write_records(recorder);
}

static struct error *write_all_processes(struct recorder *recorder)
{
	AUTO_GLOB glob_t processes = system_glob("/proc/[0-9]*");

	for (size_t i = 0; i < processes.gl_pathc; i++) {
		synthesize_process(&recorder->synthesis,
				   (pid_t)path_last_number(processes.gl_pathv[i]));
		TRY(write_records(recorder));
	}
	return NULL;
}

static struct error *write_tasks(struct recorder *recorder)
{
	const struct target *target = recorder->setup.target;

	if (target->kind == TARGET_CPUS)
		return write_all_processes(recorder);
	vector_for_each(thread, &target->threads) {
		if (target->kind == TARGET_COMMAND)
			synthesize_comm(&recorder->synthesis, thread->pid, thread->tid,
					LAUNCH_NAME);
		else if (thread == target->threads.items || thread[-1].pid != thread->pid)
			synthesize_process(&recorder->synthesis, thread->pid);
	}
	return write_records(recorder);
}

static struct error *write_start(struct recorder *recorder)
{
	const struct recorder_setup *setup = &recorder->setup;
	struct description *description = &recorder->description;

	describe_host(description, setup->version);
	describe_topology(description, &setup->target->online_cpus);
	if (requests_sample(setup->requests, PERF_SAMPLE_PHYS_ADDR))
		describe_memory_blocks(description);
	TRY(describe_events(description, setup->requests));
	TRY(writer_begin(&recorder->writer, &recorder->destination, setup->requests, description,
			 setup->options->compression_level));
	recorder->synthesis = (struct synthesis){
		.records = &recorder->records,
		.fields = setup->requests->list.items[0].attr.sample_type,
		.data_maps = requests_tracker(setup->requests)->attr.flags & ATTR_MMAP_DATA,
	};
	return write_kernel(recorder);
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
	struct workload *workload = &recorder->workload;

	*recorder = (struct recorder){ *setup, .destination.file = WHOLE_FILE_INIT,
				       .workload = WORKLOAD_INIT };
	if (!options->build_ids.none && !options->build_ids.no_cache)
		recorder->cache = build_id_cache_folder(options->build_ids.cache);
	TRY(destination_open(&recorder->destination, options->output));
	TRY(workload_prepare(workload, setup->command, recorder->destination.is_stdout));
	TRY(take_priority(options->realtime_priority)); /* after the fork, to spare the command */
	if (setup->target->kind == TARGET_COMMAND)
		vector_push(&setup->target->threads,
			    (struct target_thread){ workload->pid, workload->pid });
	TRY(open_events_init(&recorder->events, setup->requests, setup->target, setup->notes));
	TRY(open_events_map(&recorder->events, setup->requests, options->ring_size, setup->notes));
	TRY(tally_init(&recorder->tally, setup->requests));
	/* What a copied stack passes through is not known until it is unwound. */
	binaries_init(&recorder->tally.binaries, recorder->cache,
		      options->build_ids.all ||
			      requests_sample(setup->requests, PERF_SAMPLE_STACK_USER));
	recorder->tally.follows_binaries = !options->build_ids.none;
	recorder->tally.touches_stacks = setup->target->kind != TARGET_CPUS &&
					 requests_sample(setup->requests, PERF_SAMPLE_STACK_USER);
	return write_start(recorder);
}

/* Tracking starts before running tasks are listed, so that no change falls between the two. */
static struct error *start(struct recorder *recorder)
{
	const struct recorder_setup *setup = &recorder->setup;
	const bool starts_at_exec = setup->target->kind == TARGET_COMMAND;
	const bool has_own_tracker = requests_tracker(setup->requests)->only_tracks;

	if (!starts_at_exec)
		TRY(open_events_enable(&recorder->events, has_own_tracker));
	TRY(write_tasks(recorder));
	if (!starts_at_exec && has_own_tracker && !setup->options->delay_ms)
		TRY(open_events_enable(&recorder->events, false));
	TRY(workload_release(&recorder->workload));
	destination_commit(&recorder->destination);
	return NULL;
}

static int64_t now_ms(void)
{
	return (int64_t)(monotonic_now() / NS_PER_MS);
}

/* The signals come first. Then come the tracker's events, which hang up as their tasks end. */
struct watch {
	VECTOR(struct pollfd) fds;
};

static struct watch watch_create(const struct recorder *recorder)
{
	struct watch watch = { 0 };

	vector_push(&watch.fds, (struct pollfd){ recorder->workload.signals, POLLIN });
	vector_for_each(event, &recorder->events.list) {
		if (event->request == requests_tracker(recorder->setup.requests))
			vector_push(&watch.fds, (struct pollfd){ event->fd, POLLIN });
	}
	return watch;
}

static bool is_over(struct recorder *recorder, struct watch *watch)
{
	for (size_t i = watch->fds.count - 1; i > 0; i--) {
		if (watch->fds.items[i].revents & (POLLHUP | POLLERR))
			watch->fds.items[i] = watch->fds.items[--watch->fds.count];
	}
	if (watch->fds.items[0].revents && workload_is_over(&recorder->workload))
		return true;
	return watch->fds.count == 1 && !recorder->workload.name;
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
	AUTO_VECTOR struct watch watch = watch_create(recorder);
	const int64_t began = now_ms(), delay = recorder->setup.options->delay_ms;
	bool delayed = delay;

	do {
		const int64_t elapsed = now_ms() - began;
		/* Short at first, since a command's maps should be dealt with soon. */
		int64_t wait = MIN(elapsed + 1, FLUSH_INTERVAL_MS);

		if (delayed && elapsed >= delay) {
			TRY(open_events_enable(&recorder->events, false));
			delayed = false;
		}
		if (delayed)
			wait = MIN(wait, delay - elapsed);
		if (poll(watch.fds.items, watch.fds.count, (int)wait) < 0 && errno != EINTR)
			return error_os("cannot wait for samples");
		TRY(drain_rings(recorder));
	} while (!is_over(recorder, &watch) && !is_full(recorder));
	open_events_disable(&recorder->events);
	return drain_rings(recorder);
}

static struct error *finish(struct recorder *recorder)
{
	const struct recorder_setup *setup = &recorder->setup;
	const struct build_id_options *build_ids = &setup->options->build_ids;
	struct record_tally *tally = &recorder->tally;

	open_events_report_losses(&recorder->events, &recorder->synthesis, tally->last_time);
	TRY(write_records(recorder));
	if (tally->samples) {
		struct strbuf *times =
			description_begin(&recorder->description, FEATURE_SAMPLE_TIME);

		pack_u64(times, tally->first_time);
		pack_u64(times, tally->last_time);
	}
	binaries_settle(&tally->binaries, setup->notes);
	if (!build_ids->none)
		binaries_describe(&tally->binaries,
				  description_begin(&recorder->description, FEATURE_BUILD_ID));
	TRY(writer_finish(&recorder->writer, &recorder->description));
	binaries_finish_saving(&tally->binaries, setup->notes);
	if (tally->throttles)
		notes_add(setup->notes, NOTE_WARNING,
			  "the kernel paused sampling %" PRIu64 " times; a lower rate avoids that",
			  tally->throttles);
	return NULL;
}

static struct record_summary summarize(const struct recorder *recorder)
{
	const struct record_tally *tally = &recorder->tally;
	const struct writer *writer = &recorder->writer;
	struct record_summary summary = {
		.samples = tally->samples,
		.lost = lost_counts_total(&tally->lost),
		.size = writer->size,
	};

	if (tally->lost.records)
		summary.better_ring_size =
			tally_sufficient_ring_size(tally, recorder->events.ring_size);
	if (writer->bytes_out)
		summary.compression_ratio = (double)writer->bytes_in / (double)writer->bytes_out;
	return summary;
}

struct error *recorder_run(struct recorder *recorder, struct notes *notes,
			   struct record_summary *summary)
{
	recorder->setup.notes = notes;
	TRY(start(recorder));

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
	open_events_deinit(&recorder->events);
	destination_deinit(&recorder->destination);

	const int status = workload_end(&recorder->workload);

	writer_deinit(&recorder->writer);
	description_deinit(&recorder->description);
	tally_deinit(&recorder->tally);
	strbuf_deinit(&recorder->records);
	free(recorder->cache);
	free(recorder);
	return status;
}
