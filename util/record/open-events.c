#include "util/record/open-events.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/events/clones.h"
#include "util/events/event-open.h"
#include "util/events/fallback.h"
#include "util/events/filters.h"
#include "util/events/refusal.h"
#include "util/events/system.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define USUAL_RING_SIZE (512 * KIB)
#define BULKY_RING_SIZE (8 * MIB)
#define UNWINDING_RING_SIZE (16 * MIB)
#define BUSY_UNWINDING_RING_SIZE (64 * MIB)
#define BULKY_TOTAL_SIZE (256 * MIB)
#define SHARE_OF_MEMORY 16
#define LARGEST_READING (16 * KIB) /* the kernel refuses a group that needs more */
#define MOST_LOOKS_FOR_THREADS 4
#define NO_CPU "counts on none of the CPUs that are online and chosen"

struct opening {
	struct open_events *events;
	struct requests *requests;
	const struct target *target;
	struct notes *notes;
	size_t first_thread; /* of the target's; those before it have their events */
	int *leaders;	     /* of the current group, for each ring and thread */
	bool starts_over;    /* a request changed after some of its events were opened */
};

static void close_all(struct open_events *events, struct requests *requests)
{
	vector_for_each(event, &events->list)
		close(event->fd);
	events->list.count = 0;
	vector_for_each(ring, &events->rings)
		ring->fd = -1;
	vector_for_each(request, &requests->list)
		request->ids.count = 0;
}

/* How many times each request is opened, at most. */
static size_t places_of(const struct opening *opening)
{
	const struct target *target = opening->target;

	return opening->events->rings.count * (target->is_per_thread ? 1 : target->threads.count);
}

/* Changes the requests for another try, or says why the event cannot be had. */
static struct error *handle_refusal(struct opening *opening, struct request *request, int code,
				    int cpu)
{
	struct requests *requests = opening->requests;
	const struct target *target = opening->target;

	if (fallback_adapt(requests, request, code, target, opening->notes))
		opening->starts_over = request->ids.count;
	else if (fallback_to_timer(requests, request, code, cpu, opening->notes))
		opening->starts_over = true;
	else
		return refusal_explain(request, code, target,
				       requests->list.count * places_of(opening));
	return NULL;
}

/* Leaves `*leader` at -1 if the thread has ended. */
static struct error *open_one(struct opening *opening, struct request *request, struct ring *ring,
			      pid_t tid, int *leader)
{
	int fd;

	while ((fd = request_open(request, tid, ring->cpu, *leader)) < 0) {
		if (errno == ESRCH)
			return NULL;
		TRY(handle_refusal(opening, request, errno, ring->cpu));
		if (opening->starts_over)
			return NULL;
	}
	vector_push(&opening->events->list, (struct open_event){ fd, request, ring });
	if (ring->fd < 0)
		ring->fd = fd;
	if (!request->is_member)
		*leader = fd;
	if (ioctl(fd, PERF_EVENT_IOC_ID, vector_add(&request->ids)))
		return error_os("cannot get the id of %s", request->name);
	return filter_install(request, fd);
}

static struct error *open_request(struct opening *opening, struct request *request)
{
	const struct target *target = opening->target;
	CLEANUP(ranges_deinit) struct ranges served = { 0 };
	int *leader = opening->leaders;
	bool has_cpu = false;

	if (request->cpu_list && *request->cpu_list)
		TRY(ranges_parse(&served, request->cpu_list, LIMIT_CPUS - 1));
	vector_for_each(ring, &opening->events->rings) {
		const uint64_t cpu = (uint64_t)ring->cpu;
		const bool is_served =
			!request->cpu_list || target->is_per_thread || ranges_contain(&served, cpu);
		const size_t first = target->is_per_thread
					     ? (size_t)(ring - opening->events->rings.items)
					     : opening->first_thread;
		const size_t end = target->is_per_thread ? first + 1 : target->threads.count;
		const bool wanted = request->only_tracks ||
				    (is_served && ranges_allow(&target->chosen_cpus, cpu));

		has_cpu |= wanted;
		for (size_t i = first; i < end; i++, leader++) {
			if (!request->is_member)
				*leader = -1;
			if (wanted && (!request->is_member || *leader >= 0))
				TRY(open_one(opening, request, ring, target->threads.items[i].tid,
					     leader));
			if (opening->starts_over)
				return NULL;
		}
	}
	return has_cpu && !request->ids.count ? refusal_explain(request, ESRCH, target, 0) : NULL;
}

/* An event that is split by kind of core needs only one of its parts. */
static struct error *check_cpus(const struct requests *requests, struct notes *notes)
{
	bool has_any = false, has_part = false;

	for (size_t i = requests->list.count; i--;) {
		const struct request *request = &requests->list.items[i];

		has_part |= request->ids.count && !request->only_tracks;
		has_any |= has_part;
		if (request->continues_split)
			continue;
		if (!has_any && !i)
			return error_new(ERR_UNSUPPORTED, "cannot record %s: it " NO_CPU,
					 request->name);
		if (!has_part && !request->only_tracks)
			notes_add(notes, NOTE_WARNING, "%s " NO_CPU, request->name);
		has_part = false;
	}
	return NULL;
}

static struct error *open_threads(struct opening *opening)
{
	struct requests *requests = opening->requests;
	const struct target *target = opening->target;
	AUTO_FREE int *leaders = xcalloc(places_of(opening), sizeof(int));

	opening->leaders = leaders;
	do {
		if (opening->starts_over) {
			close_all(opening->events, requests);
			opening->first_thread = 0;
		}
		opening->starts_over = false;
		for (size_t i = 0; i < requests->list.count && !opening->starts_over; i++)
			TRY(open_request(opening, &requests->list.items[i]));
	} while (opening->starts_over);
	opening->first_thread = target->threads.count;
	return NULL;
}

/*
 * The kernel swaps the events of a parent and a child that has all the same. The child may then
 * end with the original, for which no count is written. An event that is not inherited prevents it.
 */
static void anchor_counts(struct open_events *events, const struct requests *requests,
			  const struct target *target)
{
	vector_for_each(request, &requests->list) {
		struct event_attr attr = request->attr;

		if (!(attr.flags & ATTR_INHERIT_STAT) || request->is_member)
			continue;
		attr.flags &= ~(ATTR_INHERIT | ATTR_INHERIT_STAT | ATTR_ENABLE_ON_EXEC);
		vector_for_each(thread, &target->threads)
			vector_push(&events->anchors, event_open(&attr, thread->tid, -1, -1));
	}
}

static void add_rings(struct open_events *events, const struct target *target)
{
	if (target->is_per_thread) {
		while (events->rings.count < target->threads.count)
			vector_push(&events->rings, (struct ring){ .cpu = -1, .fd = -1 });
		return;
	}
	vector_for_each(range, &target->online_cpus.list) {
		for (uint64_t cpu = range->first; cpu <= range->last; cpu++)
			vector_push(&events->rings, (struct ring){ .cpu = (int)cpu, .fd = -1 });
	}
}

static bool finds_new_threads(struct target *target, struct notes *notes)
{
	if (target->is_per_thread || !target->processes.count)
		return false;
	clones_await(target);
	return target_add_new_threads(target, notes);
}

struct error *open_events_init(struct open_events *events, struct requests *requests,
			       struct target *target, struct notes *notes)
{
	struct opening opening = { events, requests, target, notes, .starts_over = true };

	add_rings(events, target);
	file_raise_open_limit();
	TRY(open_threads(&opening));
	/* Threads that start after a few looks have creators whose events they inherit. */
	for (int i = 0; i < MOST_LOOKS_FOR_THREADS && finds_new_threads(target, notes); i++) {
		events->may_repeat = target->inherit;
		TRY(open_threads(&opening));
	}
	anchor_counts(events, requests, target);
	return check_cpus(requests, notes);
}

struct error *open_events_try(struct requests *requests, const struct target *target,
			      struct notes *notes)
{
	CLEANUP(open_events_deinit) struct open_events events = { 0 };
	struct target_thread self = { 0, 0 };
	struct target trial = *target;

	trial.processes.count = 0;
	trial.with_children = false;
	if (target->kind == TARGET_COMMAND) {
		trial.threads.items = &self;
		trial.threads.count = 1;
	}
	return open_events_init(&events, requests, &trial, notes);
}

static size_t ring_size_for(const struct request *request, bool has_short_copies)
{
	const bool takes_every_event = request->attr.sample_period == 1 && !request->only_tracks;

	if (request->unwinds && !has_short_copies)
		return takes_every_event ? BUSY_UNWINDING_RING_SIZE : UNWINDING_RING_SIZE;
	if (takes_every_event ||
	    request->attr.sample_type & (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_RAW))
		return BULKY_RING_SIZE;
	return USUAL_RING_SIZE;
}

static size_t suitable_ring_size(const struct open_events *events, const struct requests *requests)
{
	size_t size = USUAL_RING_SIZE;

	vector_for_each(request, &requests->list)
		size = MAX(size, ring_size_for(request, requests->ring_factor));
	while (size > USUAL_RING_SIZE && size * events->rings.count > BULKY_TOTAL_SIZE)
		size /= 2;
	return MAX(size, events->least_ring_size);
}

/* Returns 0, or an errno with nothing mapped. */
static int map_rings(struct open_events *events, size_t size)
{
	int code = 0;

	events->ring_size = size;
	vector_for_each(ring, &events->rings) {
		if (!code && ring->fd >= 0 && !ring_map(ring, size))
			code = errno;
	}
	vector_for_each(ring, &events->rings) {
		if (code)
			ring_unmap(ring);
	}
	return code;
}

static struct error *explain_mapping(const struct open_events *events, int code)
{
	struct rlimit limit = { 0 };

	errno = code;
	if (code != EPERM)
		return error_os("cannot map %zu KiB for each CPU (see -m)",
				events->ring_size / KIB);
	getrlimit(RLIMIT_MEMLOCK, &limit);
	return error_new(ERR_UNSUPPORTED,
			 "%zu KiB for each of %zu CPUs passes the locked-memory limit: %" PRId64
			 " KiB a CPU (sysctl kernel.perf_event_mlock_kb) and %ju KiB more (ulimit "
			 "-l); raise one, or use a smaller -m",
			 events->ring_size / KIB, events->rings.count,
			 system_number(0, "/proc/sys/kernel/perf_event_mlock_kb"),
			 (uintmax_t)limit.rlim_cur / KIB);
}

/* So that short copies cost no events, the rings get all the room that those take, or none. */
static int map_with_room_for_copies(struct open_events *events, size_t size, unsigned factor)
{
	const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize();
	const size_t wanted = MAX(size, MIN(size * factor, BULKY_TOTAL_SIZE));

	if (wanted > size && wanted * events->rings.count > memory / SHARE_OF_MEMORY)
		return ENOMEM;
	return map_rings(events, wanted);
}

struct error *open_events_map(struct open_events *events, const struct requests *requests,
			      size_t ring_size, struct notes *notes)
{
	const size_t wanted = ring_size ? ring_size : suitable_ring_size(events, requests);
	const unsigned factor = requests->ring_factor;
	int code = factor ? map_with_room_for_copies(events, wanted, factor)
			  : map_rings(events, wanted);

	while (!ring_size && !factor && (code == EPERM || code == ENOMEM) &&
	       events->ring_size > (size_t)getpagesize())
		code = map_rings(events, events->ring_size / 2);
	if (code)
		return explain_mapping(events, code);
	if (events->ring_size < wanted)
		notes_add(notes, events->ring_size < USUAL_RING_SIZE ? NOTE_WARNING : NOTE_VERBOSE,
			  "the locked-memory limit (ulimit -l) allows buffers of only %zu KiB",
			  events->ring_size / KIB);
	vector_for_each(event, &events->list) {
		if (event->fd != event->ring->fd &&
		    ioctl(event->fd, PERF_EVENT_IOC_SET_OUTPUT, event->ring->fd))
			return error_os("%s cannot share a buffer", event->request->name);
	}
	return NULL;
}

void open_events_deinit(struct open_events *events)
{
	vector_for_each(ring, &events->rings)
		ring_unmap(ring);
	vector_for_each(event, &events->list)
		close(event->fd);
	vector_for_each(fd, &events->anchors)
		file_close(fd);
	vector_deinit(&events->anchors);
	vector_deinit(&events->rings);
	vector_deinit(&events->list);
	duplicates_deinit(&events->duplicates);
	strbuf_deinit(&events->scratch);
	*events = (struct open_events){ 0 };
}

void open_events_visit(struct open_events *events, struct ring *ring, const struct events *layouts,
		       record_visitor *visit, void *context)
{
	struct record record;

	for (const uint8_t *bytes; (bytes = ring_peek(ring, &events->scratch));) {
		if (!record_decode(layouts, bytes, NULL, &record) &&
		    !(events->may_repeat &&
		      duplicates_see(&events->duplicates, &record, ring->cpu)))
			visit(context, &record);
		ring_release(ring, record.size);
	}
}

struct error *open_events_enable(const struct open_events *events, bool tracker)
{
	vector_for_each(event, &events->list) {
		const struct request *request = event->request;

		if (!request->is_member && request->only_tracks == tracker &&
		    ioctl(event->fd, PERF_EVENT_IOC_ENABLE, 0))
			return error_os("cannot start %s", request->name);
	}
	return NULL;
}

void open_events_disable(const struct open_events *events)
{
	vector_for_each(event, &events->list) {
		if (!event->request->is_member)
			ioctl(event->fd, PERF_EVENT_IOC_DISABLE, 0);
	}
}

bool open_events_turn(const struct open_events *events, const char *name, bool on)
{
	bool is_known = false;

	vector_for_each(event, &events->list) {
		const struct request *request = event->request;

		if (request->only_tracks || (name && !text_equal(request->name, name)))
			continue;
		ioctl(event->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
		is_known = true;
	}
	return is_known;
}

struct losses {
	uint64_t id, count;
};

/* A count of 0 before Linux 6.0. */
static struct losses losses_of(const struct open_event *event)
{
	const uint64_t format = event->request->attr.read_format;
	/* A value, a group's size and the times all come before the id and the losses. */
	const size_t id = 1 + (size_t)__builtin_popcountll(
				      format & (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
						PERF_FORMAT_TOTAL_TIME_RUNNING));
	uint64_t words[LARGEST_READING / sizeof(uint64_t)];

	if (!(format & FORMAT_LOST) || request_only_counts(event->request) ||
	    read(event->fd, words, sizeof(words)) <= 0)
		return (struct losses){ 0 };
	return (struct losses){ words[id], words[id + 1] };
}

uint64_t open_events_count_losses(const struct open_events *events)
{
	uint64_t total = 0;

	vector_for_each(event, &events->list)
		total += losses_of(event).count;
	return total;
}

/* perf's count of lost samples is the sum of LOST_SAMPLES records, so those repeat every loss. */
static void report_losses(const struct open_events *events, const struct ring *ring,
			  const struct synthesis *synthesis, uint64_t time, bool repeats)
{
	const bool overflowed = ring->reported_losses || ring->may_have_overflowed;
	/* A total has no time, or a reader would take it for a late loss. */
	struct sample_id at = { .cpu = ring->cpu, .time = overflowed ? 0 : time };
	uint64_t total = 0;

	vector_for_each(event, &events->list) {
		const struct losses losses =
			event->ring == ring ? losses_of(event) : (struct losses){ 0 };

		if (!losses.count)
			continue;
		at.id = losses.id;
		total += losses.count;
		if (repeats || !overflowed)
			synthesize_lost_samples(synthesis, &at, losses.count);
	}
	if (repeats && total < ring->reported_losses)
		synthesize_lost_samples(synthesis, &at, ring->reported_losses - total);
	at.time = time;
	if (overflowed && total > ring->reported_losses)
		synthesize_lost(synthesis, &at, total - ring->reported_losses);
}

void open_events_report_losses(const struct open_events *events, const struct synthesis *synthesis,
			       uint64_t time, bool repeats)
{
	vector_for_each(ring, &events->rings)
		report_losses(events, ring, synthesis, time, repeats);
}
