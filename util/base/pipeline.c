#include "util/base/pipeline.h"

#include "util/base/alloc.h"
#include "util/base/parallel.h"

enum slot_state {
	SLOT_BUSY,
	SLOT_SURVEYED,
	SLOT_ADMITTED,
	SLOT_READY,
};

struct stage_worker {
	struct worker worker;
	struct pipeline *pipeline;
};

struct pipeline {
	struct pipeline_stages stages;
	void *context;
	struct stage_worker *workers; /* by number; the consumer is 0 */
	unsigned worker_count;
	pthread_mutex_t lock;
	pthread_cond_t has_room, has_work, has_news; /* for the filler, the others, the consumer */

	/* How many slots have come this far. */
	size_t filled, surveys_begun, judged, digests_begun, taken, returned;
	size_t refused; /* how many must be returned before the next is judged */
	size_t slots;
	bool finished, stopping;
	enum slot_state states[];
};

/* The stages' functions are called with the lock held, and say if there was anything to do. */
static bool fill_next(struct pipeline *pipeline)
{
	const size_t slot = pipeline->filled % pipeline->slots;

	if (pipeline->finished || pipeline->filled - pipeline->returned == pipeline->slots)
		return false;
	pthread_mutex_unlock(&pipeline->lock);

	const bool more = pipeline->stages.fill(pipeline->context, slot);

	pthread_mutex_lock(&pipeline->lock);
	pipeline->finished = !more;
	pipeline->filled++;
	if (pipeline->stages.survey)
		pthread_cond_signal(&pipeline->has_work);
	else
		pipeline->states[slot] = SLOT_READY;
	pthread_cond_signal(&pipeline->has_news);
	return true;
}

static void judge_surveyed(struct pipeline *pipeline)
{
	for (;
	     pipeline->judged < pipeline->surveys_begun && pipeline->returned >= pipeline->refused;
	     pipeline->judged++) {
		const size_t slot = pipeline->judged % pipeline->slots;

		if (pipeline->states[slot] != SLOT_SURVEYED)
			return;
		if (pipeline->stages.admit(pipeline->context, slot)) {
			pipeline->states[slot] = SLOT_ADMITTED;
			pthread_cond_signal(pipeline->worker_count > 2 ? &pipeline->has_work
								       : &pipeline->has_room);
		} else {
			pipeline->states[slot] = SLOT_READY;
			pipeline->refused = pipeline->judged + 1;
		}
		pthread_cond_signal(&pipeline->has_news);
	}
}

static bool survey_next(struct pipeline *pipeline)
{
	if (!pipeline->stages.survey || pipeline->surveys_begun == pipeline->filled)
		return false;

	const size_t slot = pipeline->surveys_begun++ % pipeline->slots;

	pthread_mutex_unlock(&pipeline->lock);
	pipeline->stages.survey(pipeline->context, slot);
	pthread_mutex_lock(&pipeline->lock);
	pipeline->states[slot] = SLOT_SURVEYED;
	judge_surveyed(pipeline);
	return true;
}

static bool digest_next(struct pipeline *pipeline, unsigned worker)
{
	while (pipeline->digests_begun < pipeline->judged) {
		const size_t slot = pipeline->digests_begun++ % pipeline->slots;

		if (pipeline->states[slot] != SLOT_ADMITTED)
			continue;
		pipeline->states[slot] = SLOT_BUSY;
		pthread_mutex_unlock(&pipeline->lock);
		pipeline->stages.digest(pipeline->context, slot, worker);
		pthread_mutex_lock(&pipeline->lock);
		pipeline->states[slot] = SLOT_READY;
		pthread_cond_signal(&pipeline->has_news);
		return true;
	}
	return false;
}

/* The first worker does all the filling, so that comes first for it. */
static void work(void *context)
{
	const struct stage_worker *self = context;
	struct pipeline *pipeline = self->pipeline;
	const unsigned number = (unsigned)(self - pipeline->workers);

	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->stopping) {
		if (!(number == 1 && fill_next(pipeline)) && !digest_next(pipeline, number) &&
		    !survey_next(pipeline))
			pthread_cond_wait(number == 1 ? &pipeline->has_room : &pipeline->has_work,
					  &pipeline->lock);
	}
	pthread_mutex_unlock(&pipeline->lock);
}

struct pipeline *pipeline_start(unsigned jobs, size_t slots, const struct pipeline_stages *stages,
				void *context)
{
	struct pipeline *pipeline = xcalloc(1, sizeof(*pipeline) + slots * sizeof(enum slot_state));
	/* The slots must go round. */
	const size_t threads = MIN(jobs, 2 + (stages->survey ? slots / 2 : 0));

	pipeline->stages = *stages;
	pipeline->context = context;
	pipeline->slots = slots;
	pipeline->workers = xcalloc(threads, sizeof(*pipeline->workers));
	pthread_mutex_init(&pipeline->lock, NULL);
	pthread_cond_init(&pipeline->has_room, NULL);
	pthread_cond_init(&pipeline->has_work, NULL);
	pthread_cond_init(&pipeline->has_news, NULL);
	pthread_mutex_lock(&pipeline->lock);
	for (pipeline->worker_count = 1; pipeline->worker_count < threads;
	     pipeline->worker_count++) {
		struct stage_worker *next = &pipeline->workers[pipeline->worker_count];

		next->pipeline = pipeline;
		if (!worker_start(&next->worker, work, next))
			break;
	}
	pthread_mutex_unlock(&pipeline->lock);
	return pipeline;
}

bool pipeline_next(struct pipeline *pipeline, size_t *slot)
{
	pthread_mutex_lock(&pipeline->lock);
	pipeline->returned = pipeline->taken;
	*slot = pipeline->taken % pipeline->slots;
	judge_surveyed(pipeline);
	if (pipeline->worker_count == 1)
		fill_next(pipeline);
	/* Waking the filler costs a system call, so let it fill several slots for one. */
	if (pipeline->filled - pipeline->returned <= pipeline->slots / 2)
		pthread_cond_signal(&pipeline->has_room);
	while (pipeline->states[*slot] != SLOT_READY &&
	       !(pipeline->finished && pipeline->taken == pipeline->filled)) {
		if (!digest_next(pipeline, 0) && !survey_next(pipeline))
			pthread_cond_wait(&pipeline->has_news, &pipeline->lock);
	}

	const bool any = pipeline->states[*slot] == SLOT_READY;

	pipeline->states[*slot] = SLOT_BUSY;
	pipeline->taken += any;
	pthread_mutex_unlock(&pipeline->lock);
	return any;
}

void pipeline_stop(struct pipeline *pipeline)
{
	pthread_mutex_lock(&pipeline->lock);
	pipeline->stopping = true;
	pthread_cond_signal(&pipeline->has_room);
	pthread_cond_broadcast(&pipeline->has_work);
	pthread_mutex_unlock(&pipeline->lock);
	for (unsigned i = 1; i < pipeline->worker_count; i++)
		worker_wait(&pipeline->workers[i].worker);
	pthread_cond_destroy(&pipeline->has_room);
	pthread_cond_destroy(&pipeline->has_work);
	pthread_cond_destroy(&pipeline->has_news);
	pthread_mutex_destroy(&pipeline->lock);
	free(pipeline->workers);
	free(pipeline);
}
