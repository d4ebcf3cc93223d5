#include "util/record/counters.h"

#include "util/record/refusal.h"
#include "util/record/system.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define USUAL_RING_SIZE (512 * KIB)
#define BULKY_RING_SIZE (8 * MIB)
#define BULKY_TOTAL_SIZE (256 * MIB)

struct opening {
	struct counters *counters;
	struct requests *requests;
	const struct target *target;
	struct notes *notes;
	int *leaders; /* of the current group, for each ring and thread */
};

static void allow_all_descriptors(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/* Leaves `*leader` at -1 if the thread has ended. */
static struct error *open_counter(const struct opening *opening, struct request *request,
				  struct ring *ring, pid_t tid, int *leader)
{
	const size_t needed = opening->requests->list.count * opening->counters->rings.count *
			      opening->target->threads.count;
	int fd;

	while ((fd = event_open(&request->attr, tid, ring->cpu, *leader)) < 0) {
		const int code = errno;

		if (code == ESRCH)
			return NULL;
		if (request->ids.count || !refusal_adapt(opening->requests, request, code,
							 opening->target, opening->notes))
			return refusal_explain(request, code, opening->target, needed);
	}
	vector_push(&opening->counters->list, (struct counter){ fd, request, ring });
	if (ring->fd < 0)
		ring->fd = fd;
	if (!request->is_member)
		*leader = fd;
	if (ioctl(fd, PERF_EVENT_IOC_ID, vector_add(&request->ids)))
		return error_os("cannot get the id of %s", request->name);
	return NULL;
}

static struct error *open_request(const struct opening *opening, struct request *request)
{
	const struct target *target = opening->target;
	CLEANUP(ranges_deinit) struct ranges served = { 0 };
	int *leader = opening->leaders;
	bool has_cpu = false;

	if (request->cpu_list && *request->cpu_list)
		TRY(ranges_parse(&served, request->cpu_list, LIMIT_CPUS - 1));
	vector_for_each(ring, &opening->counters->rings) {
		const uint64_t cpu = (uint64_t)ring->cpu;
		const bool wanted =
			request->only_tracks ||
			(ranges_allow(&served, cpu) && ranges_allow(&target->chosen_cpus, cpu));

		has_cpu |= wanted;
		for (size_t i = 0; i < target->threads.count; i++, leader++) {
			if (!request->is_member)
				*leader = -1;
			if (wanted && (!request->is_member || *leader >= 0))
				TRY(open_counter(opening, request, ring,
						 target->threads.items[i].tid, leader));
		}
	}
	if (!has_cpu)
		notes_add(opening->notes, NOTE_WARNING, "%s counts on none of the chosen CPUs",
			  request->name);
	return has_cpu && !request->ids.count ? refusal_explain(request, ESRCH, target, 0) : NULL;
}

struct error *counters_open(struct counters *counters, struct requests *requests,
			    const struct target *target, struct notes *notes)
{
	vector_for_each(range, &target->online_cpus.list) {
		for (uint64_t cpu = range->first; cpu <= range->last; cpu++)
			vector_push(&counters->rings, (struct ring){ .cpu = (int)cpu, .fd = -1 });
	}

	AUTO_FREE int *leaders =
		xcalloc(counters->rings.count * target->threads.count, sizeof(int));
	const struct opening opening = { counters, requests, target, notes, leaders };

	allow_all_descriptors();
	vector_for_each(request, &requests->list)
		TRY(open_request(&opening, request));
	return NULL;
}

static size_t suitable_ring_size(const struct counters *counters, const struct requests *requests)
{
	size_t size = BULKY_RING_SIZE;
	bool bulky = requests_sample(requests, PERF_SAMPLE_STACK_USER | PERF_SAMPLE_RAW);

	vector_for_each(request, &requests->list)
		bulky |= request->attr.sample_period == 1 && !request->only_tracks;
	while (size > USUAL_RING_SIZE &&
	       (!bulky || size * counters->rings.count > BULKY_TOTAL_SIZE))
		size /= 2;
	return size;
}

/* Returns 0, or an errno with nothing mapped. */
static int map_rings(struct counters *counters, size_t size)
{
	int code = 0;

	counters->ring_size = size;
	vector_for_each(ring, &counters->rings) {
		if (!code && ring->fd >= 0 && !ring_map(ring, size))
			code = errno;
	}
	vector_for_each(ring, &counters->rings) {
		if (code)
			ring_unmap(ring);
	}
	return code;
}

static struct error *explain_mapping(const struct counters *counters, int code)
{
	struct rlimit limit = { 0 };

	errno = code;
	if (code != EPERM)
		return error_os("cannot map %zu KiB for each CPU (see -m)",
				counters->ring_size / KIB);
	getrlimit(RLIMIT_MEMLOCK, &limit);
	return error_new(ERR_UNSUPPORTED,
			 "%zu KiB for each of %zu CPUs passes the locked-memory limit: %" PRId64
			 " KiB a CPU (sysctl kernel.perf_event_mlock_kb) and %ju KiB more (ulimit "
			 "-l); raise one, or use a smaller -m",
			 counters->ring_size / KIB, counters->rings.count,
			 system_number(0, "/proc/sys/kernel/perf_event_mlock_kb"),
			 (uintmax_t)limit.rlim_cur / KIB);
}

struct error *counters_map(struct counters *counters, const struct requests *requests,
			   size_t ring_size, struct notes *notes)
{
	const size_t wanted = ring_size ? ring_size : suitable_ring_size(counters, requests);
	int code = map_rings(counters, wanted);

	while (!ring_size && (code == EPERM || code == ENOMEM) &&
	       counters->ring_size > (size_t)getpagesize())
		code = map_rings(counters, counters->ring_size / 2);
	if (code)
		return explain_mapping(counters, code);
	if (counters->ring_size < wanted)
		notes_add(notes,
			  counters->ring_size < USUAL_RING_SIZE ? NOTE_WARNING : NOTE_VERBOSE,
			  "the locked-memory limit (ulimit -l) allows buffers of only %zu KiB",
			  counters->ring_size / KIB);
	vector_for_each(counter, &counters->list) {
		if (counter->fd != counter->ring->fd &&
		    ioctl(counter->fd, PERF_EVENT_IOC_SET_OUTPUT, counter->ring->fd))
			return error_os("%s cannot share a buffer", counter->request->name);
	}
	return NULL;
}

void counters_deinit(struct counters *counters)
{
	vector_for_each(ring, &counters->rings)
		ring_unmap(ring);
	vector_for_each(counter, &counters->list)
		close(counter->fd);
	vector_deinit(&counters->rings);
	vector_deinit(&counters->list);
}

struct error *counters_enable(const struct counters *counters, bool tracker)
{
	vector_for_each(counter, &counters->list) {
		const struct request *request = counter->request;

		if (!request->is_member && request->only_tracks == tracker &&
		    ioctl(counter->fd, PERF_EVENT_IOC_ENABLE, 0))
			return error_os("cannot start %s", request->name);
	}
	return NULL;
}

void counters_disable(const struct counters *counters)
{
	vector_for_each(counter, &counters->list) {
		if (!counter->request->is_member)
			ioctl(counter->fd, PERF_EVENT_IOC_DISABLE, 0);
	}
}

uint64_t counters_losses(const struct counters *counters, const struct ring *ring)
{
	uint64_t losses = 0;

	vector_for_each(counter, &counters->list) {
		struct {
			uint64_t value, id, lost;
		} reading;

		if (counter->ring == ring &&
		    read(counter->fd, &reading, sizeof(reading)) == sizeof(reading))
			losses += reading.lost;
	}
	return losses;
}
