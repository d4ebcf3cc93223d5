#include "util/top/sampler.h"

#include "util/base/clock.h"
#include "util/base/parallel.h"
#include "util/record/live.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>

#define ROUND_MS 20
/* Past this the rings are left to overflow, which the kernel counts. */
#define LARGEST_BACKLOG (64 * MIB)
#define LARGEST_IDLE_BUFFER (4 * MIB)

struct sampler {
	struct notes *notes;
	struct worker worker;
	atomic_bool is_stopping;
	struct strbuf taken; /* the caller's */

	/* The worker's, once it runs. */
	struct feed feed;
	struct strbuf round;
	uint64_t round_began, previous_round_began;

	pthread_mutex_t lock;  /* for all below */
	struct strbuf backlog; /* with a marker between each two rounds */
	size_t rounds;
	struct sampler_state state;
	struct error *error;
};

static struct error *add_to_round(void *context, const struct strbuf *records)
{
	struct sampler *sampler = context;

	strbuf_add(&sampler->round, records->bytes, records->length);
	return NULL;
}

static void empty_buffer(struct strbuf *buffer)
{
	if (buffer->length > LARGEST_IDLE_BUFFER)
		strbuf_deinit(buffer);
	buffer->length = 0;
}

static struct error *end_round(void *context)
{
	const struct record_header marker = { RECORD_FINISHED_ROUND, 0, RECORD_HEADER_SIZE };
	struct sampler *sampler = context;

	pthread_mutex_lock(&sampler->lock);
	if (sampler->rounds++)
		strbuf_add(&sampler->backlog, &marker, sizeof(marker));
	strbuf_add(&sampler->backlog, strbuf_text(&sampler->round), sampler->round.length);
	/* Putting records in order holds back those of the latest round. */
	sampler->state.taken_until = sampler->previous_round_began;
	sampler->state.fallbacks = sampler->feed.fallbacks;
	pthread_mutex_unlock(&sampler->lock);
	empty_buffer(&sampler->round);
	return NULL;
}

static bool is_backed_up(struct sampler *sampler)
{
	pthread_mutex_lock(&sampler->lock);

	const bool is_full = sampler->backlog.length > LARGEST_BACKLOG;

	pthread_mutex_unlock(&sampler->lock);
	return is_full;
}

static void drop_ended(struct poll_list *watch)
{
	for (size_t i = watch->fds.count; i--;) {
		if (watch->fds.items[i].revents & (POLLHUP | POLLERR))
			watch->fds.items[i] = watch->fds.items[--watch->fds.count];
	}
}

static struct error *follow(struct sampler *sampler)
{
	AUTO_VECTOR struct poll_list watch = { 0 };

	feed_add_descriptors(&sampler->feed, &watch);
	while (watch.fds.count && !sampler->is_stopping) {
		const bool must_wait = is_backed_up(sampler);

		if (poll(watch.fds.items, must_wait ? 0 : watch.fds.count, ROUND_MS) < 0 &&
		    errno != EINTR)
			return error_os("cannot wait for samples");
		if (must_wait)
			continue;
		sampler->previous_round_began = sampler->round_began;
		sampler->round_began = monotonic_now();
		TRY(feed_drain(&sampler->feed));
		drop_ended(&watch);
	}
	TRY(feed_finish(&sampler->feed, sampler->notes));
	return end_round(sampler);
}

static void work(void *context)
{
	struct sampler *sampler = context;
	struct error *error = follow(sampler);

	pthread_mutex_lock(&sampler->lock);
	sampler->error = error;
	sampler->state.taken_until = monotonic_now();
	sampler->state.is_over = true;
	pthread_mutex_unlock(&sampler->lock);
}

struct error *sampler_open(const struct feed_setup *setup, struct notes *notes,
			   struct sampler **result, struct recording **recording)
{
	struct sampler *sampler = *result = NEW(struct sampler);
	struct feed_setup own = *setup;

	pthread_mutex_init(&sampler->lock, NULL);
	sampler->notes = notes;
	own.consumer = (struct record_consumer){ sampler, add_to_round, add_to_round, end_round };
	own.is_watched = true;
	TRY(feed_open(&sampler->feed, &own, notes));
	return live_open(&sampler->feed.stored, &sampler->feed.description, notes, recording);
}

struct error *sampler_start(struct sampler *sampler)
{
	const int priority = (int)sampler->feed.setup.options->realtime_priority;

	TRY(feed_add_kernel(&sampler->feed, sampler->notes));
	TRY(feed_start(&sampler->feed));
	if (!worker_start(&sampler->worker, work, sampler))
		return error_new(ERR_UNSUPPORTED, "cannot start a thread to take the samples");
	if (priority && (errno = pthread_setschedparam(sampler->worker.thread, SCHED_FIFO,
						       &(struct sched_param){ priority })))
		return error_os("cannot take real-time priority %d (it needs root, or 'ulimit -r')",
				priority);
	return NULL;
}

struct error *sampler_hand_over(struct sampler *sampler, struct recording *recording,
				struct sampler_state *state)
{
	pthread_mutex_lock(&sampler->lock);

	const struct strbuf records = sampler->backlog;
	const size_t rounds = sampler->rounds;
	struct error *error = TAKE(sampler->error);

	sampler->backlog = sampler->taken;
	sampler->rounds = 0;
	*state = sampler->state;
	pthread_mutex_unlock(&sampler->lock);

	sampler->taken = records;
	if (rounds) {
		recording_feed(recording, strbuf_text(&sampler->taken), sampler->taken.length);
		recording_end_round(recording);
	}
	empty_buffer(&sampler->taken);
	if (state->is_over)
		recording_end_feed(recording);
	return error;
}

uint64_t sampler_losses(const struct sampler *sampler)
{
	return open_events_count_losses(&sampler->feed.events);
}

void sampler_close(struct sampler *sampler)
{
	sampler->is_stopping = true;
	worker_wait(&sampler->worker);
	feed_deinit(&sampler->feed);
	strbuf_deinit(&sampler->taken);
	strbuf_deinit(&sampler->round);
	strbuf_deinit(&sampler->backlog);
	error_free(sampler->error);
	pthread_mutex_destroy(&sampler->lock);
	free(sampler);
}
