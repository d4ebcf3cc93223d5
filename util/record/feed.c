#include "util/record/feed.h"

#include "util/data/sample-pack.h"
#include "util/events/clones.h"
#include "util/events/system.h"
#include "util/record/kernel-maps.h"
#include "util/record/priority.h"
#include "util/record/stack-pages.h"

/* With so much of a ring waiting, or so little room in the unwinder, the recorder is behind. */
#define WORRYING_SHARE 16
#define WORRYING_ROOM (24 * MIB)

/* Putting records in order holds them back for so many rounds. */
#define UNWINDER_LAG_ROUNDS 3
#define UNWINDER_PAUSE_MS 5

static struct error *pass_on_records(struct feed *feed)
{
	const struct record_consumer *consumer = &feed->setup.consumer;
	AUTO_STRBUF struct strbuf build_ids = { 0 };

	tally_records(&feed->tally, &feed->records, &build_ids);
	if (build_ids.length)
		TRY(consumer->announce(consumer->context, &build_ids));
	if (feed->unwinder) {
		live_unwinder_add(feed->unwinder, &build_ids, false);
		live_unwinder_add(feed->unwinder, &feed->records, false);
	} else if (feed->records.length) {
		TRY(consumer->take(consumer->context, &feed->records));
		feed->records.length = 0;
	}
	return NULL;
}

static struct error *pass_on_task_notes(struct feed *feed, void (*add)(struct task_watch *watch,
								       struct strbuf *records))
{
	const struct record_consumer *consumer = &feed->setup.consumer;
	AUTO_STRBUF struct strbuf notes = { 0 };

	add(&feed->tally.tasks, &notes);
	return notes.length ? consumer->announce(consumer->context, &notes) : NULL;
}

static struct error *pass_on_converted(struct feed *feed)
{
	const struct record_consumer *consumer = &feed->setup.consumer;

	feed->converted.length = 0;
	TRY(live_unwinder_take(feed->unwinder, &feed->converted));
	tally_converted(&feed->tally, &feed->converted);
	return feed->converted.length ? consumer->take(consumer->context, &feed->converted) : NULL;
}

/* The reading of one CPU's records, one by one. */
struct ring_reader {
	struct feed *feed;
	size_t ring;
	size_t room; /* in the unwinder */
};

static void add_record(void *context, const struct record *record)
{
	const struct ring_reader *reader = context;
	struct feed *feed = reader->feed;
	const struct request *request = record->type == PERF_RECORD_SAMPLE && record->event
						? &feed->given.list.items[record->event->index]
						: NULL;

	if (!request || !request->unwinds) {
		strbuf_add(&feed->records, record->bytes, record->size);
		return;
	}

	struct sample_edit edit = sample_edit_of(&record->sample, &request->attr);

	edit.keeps_copy = feed->records.length < reader->room &&
			  event_samples(record->event, PERF_SAMPLE_STACK_USER);
	feed->fallbacks += !edit.keeps_copy;
	sample_pack(&feed->records, record, &edit);
}

static void add_if_needed(void *context, const struct record *record)
{
	const struct ring_reader *reader = context;
	struct feed *feed = reader->feed;

	if (record->type == PERF_RECORD_SAMPLE && feed->copies.gaps.count &&
	    !copy_events_lack(&feed->copies, reader->ring, record->at.time))
		return;
	if (record->type == PERF_RECORD_MMAP2 && (record->misc & PERF_RECORD_MISC_MMAP_DATA) &&
	    !feed->synthesis.data_maps && !map_is_main_stack(&record->mmap))
		return;
	add_record(context, record);
}

static struct error *drain_ring(struct feed *feed, size_t index)
{
	struct ring *ring = &feed->events.rings.items[index];
	struct ring_reader reader = { feed, index,
				      feed->unwinder ? live_unwinder_room(feed->unwinder) : 0 };

	ring_begin_pass(ring);
	if (!feed->unwinder && !feed->events.may_repeat) {
		while (ring_take(ring, &feed->records))
			TRY(pass_on_records(feed));
		return NULL;
	}
	/* Copies take CPU time that a crowded machine would not grant, and there are no spares. */
	if (requests_unwind(feed->setup.requests) &&
	    (ring_backlog(ring) > ring->size / WORRYING_SHARE || reader.room < WORRYING_ROOM))
		priority_raise();
	if (feed->copies.gaps.count)
		copy_events_drain(&feed->copies, index, add_record, &reader);
	open_events_visit(&feed->events, ring, &feed->ring_events, add_if_needed, &reader);
	return pass_on_records(feed);
}

struct error *feed_drain(struct feed *feed)
{
	feed->rounds++;
	for (size_t i = 0; i < feed->events.rings.count; i++) {
		const uint64_t losses_before = feed->tally.lost.records;

		TRY(drain_ring(feed, i));
		feed->events.rings.items[i].reported_losses +=
			feed->tally.lost.records - losses_before;
	}
	if (feed->unwinder) {
		live_unwinder_add(feed->unwinder, &feed->records, true);
		TRY(pass_on_converted(feed));
		lent_files_close_old(&feed->lent);
	}
	binaries_end_round(&feed->tally.binaries);
	TRY(pass_on_task_notes(feed, task_watch_look));
	return feed->setup.consumer.end_round(feed->setup.consumer.context);
}

struct error *feed_catch_up(struct feed *feed)
{
	for (int i = 0; feed->unwinder && i < UNWINDER_LAG_ROUNDS; i++) {
		TRY(feed_drain(feed));
		poll(NULL, 0, UNWINDER_PAUSE_MS);
	}
	return feed_drain(feed);
}

void feed_describe_binaries(struct feed *feed, struct description *description)
{
	if (feed->tally.follows_binaries)
		binaries_describe(&feed->tally.binaries,
				  description_begin(description, FEATURE_BUILD_ID));
}

struct error *feed_add_kernel(struct feed *feed, struct notes *notes)
{
	vector_for_each(request, &feed->stored.list) {
		if (!(request->attr.flags & ATTR_EXCLUDE_KERNEL)) {
			synthesize_kernel(&feed->synthesis, feed->cache, notes);
			return pass_on_records(feed);
		}
	}
	return NULL;
}

static struct error *add_all_processes(struct feed *feed)
{
	AUTO_GLOB glob_t processes = system_glob("/proc/[0-9]*");
	const struct target *target = feed->setup.target;

	for (size_t i = 0; i < processes.gl_pathc; i++) {
		synthesize_process(&feed->synthesis,
				   (pid_t)path_last_number(processes.gl_pathv[i]));
		TRY(pass_on_records(feed));
	}
	/* This name marks the workload, unless that is the threads that were asked for. */
	if (target->command && !target->subjects.count)
		synthesize_comm(&feed->synthesis, target->command, target->command, LAUNCH_NAME);
	return pass_on_records(feed);
}

static struct error *add_tasks(struct feed *feed)
{
	const struct target *target = feed->setup.target;
	CLEANUP(table_deinit) struct table listed = { 0 };

	if (feed->setup.options->sampling.cgroups && !feed->setup.options->synthesis.no_cgroups)
		TRY(synthesize_cgroups(&feed->synthesis));
	if (target->kind == TARGET_CPUS)
		return add_all_processes(feed);
	vector_for_each(thread, &target->threads) {
		if (table_get(&listed, (uint32_t)thread->pid))
			continue;
		table_add(&listed, (uint32_t)thread->pid, thread);
		if (target->kind == TARGET_COMMAND) {
			synthesize_comm(&feed->synthesis, thread->pid, thread->tid, LAUNCH_NAME);
			synthesize_namespaces(&feed->synthesis, thread->pid, thread->tid);
		} else {
			synthesize_process(&feed->synthesis, thread->pid);
		}
	}
	return pass_on_records(feed);
}

/* Starts the events that sample, or the one that only tracks. */
static struct error *enable(struct feed *feed, bool tracker)
{
	TRY(open_events_enable(&feed->events, tracker));
	return tracker ? NULL : open_events_enable(&feed->copies.open, false);
}

static struct error *start_sampling(struct feed *feed)
{
	feed->has_sampled = true;
	TRY(enable(feed, false));
	return pass_on_task_notes(feed, task_watch_start);
}

static bool turn(struct feed *feed, const char *name, bool on)
{
	const bool is_known = open_events_turn(&feed->events, name, on);

	open_events_turn(&feed->copies.open, name, on);
	return is_known;
}

struct error *feed_turn(struct feed *feed, const char *name, bool on, bool *is_known)
{
	*is_known = turn(feed, name, on);
	if (*is_known && clones_await(feed->setup.target))
		turn(feed, name, on);
	if (!on || !*is_known || feed->has_sampled)
		return NULL;
	feed->has_sampled = true;
	return pass_on_task_notes(feed, task_watch_start);
}

/* Tracking starts before running tasks are listed, so that no change falls between the two. */
struct error *feed_start(struct feed *feed)
{
	const bool has_own_tracker = requests_tracker(feed->setup.requests)->only_tracks;

	if (!feed->setup.is_watched)
		task_watch_init(&feed->tally.tasks, feed->setup.requests, feed->setup.target);
	if (feed->setup.target->kind == TARGET_COMMAND)
		return add_tasks(feed);
	TRY(has_own_tracker ? enable(feed, true) : start_sampling(feed));
	TRY(add_tasks(feed));
	if (has_own_tracker && !feed->setup.options->delay.starts_off)
		TRY(start_sampling(feed));
	if (!clones_await(feed->setup.target))
		return NULL;
	TRY(enable(feed, true));
	return feed->has_sampled ? enable(feed, false) : NULL;
}

void feed_add_descriptors(const struct feed *feed, struct poll_list *list)
{
	vector_for_each(event, &feed->events.list) {
		if (event->request == requests_tracker(feed->setup.requests))
			vector_push(&list->fds, (struct pollfd){ event->fd, POLLIN });
	}
	vector_for_each(event, &feed->copies.open.list)
		vector_push(&list->fds, (struct pollfd){ event->fd, POLLIN });
}

struct error *feed_finish(struct feed *feed, struct notes *notes)
{
	TRY(pass_on_task_notes(feed, task_watch_end));
	open_events_disable(&feed->events);
	open_events_disable(&feed->copies.open);
	TRY(feed_drain(feed));
	open_events_report_losses(&feed->events, &feed->synthesis, feed->tally.last_time,
				  !feed->setup.options->overwrite &&
					  !feed->setup.options->switching.is_on);
	TRY(pass_on_records(feed));
	if (feed->unwinder) {
		live_unwinder_finish(feed->unwinder, &feed->records);
		TRY(pass_on_converted(feed));
	}
	if (feed->fallbacks)
		notes_add(notes, NOTE_WARNING,
			  "unwinding could not keep up: %" PRIu64
			  " samples (%.1f%%) fell back to frame pointers",
			  feed->fallbacks, percent_of(feed->fallbacks, feed->tally.samples));
	if (feed->tally.throttles)
		notes_add(notes, NOTE_WARNING,
			  "the kernel paused sampling %" PRIu64 " times; a lower rate avoids that",
			  feed->tally.throttles);
	return NULL;
}
