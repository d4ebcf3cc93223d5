/*
 * Each task goes through its pieces until it needs a moment of another that is not yet replayed.
 * What is kept for a moment is its shift: how much later it now comes than it was recorded.
 */
#include "util/path/replay.h"

#include "util/sched/names.h"

#include <math.h>

/* They start the next job when any one ends. A schedule alone cannot tell that from a script. */
#define JOB_RUNNERS "make gmake ninja samu xargs"

/* Between two timeouts of one wait, a task runs for at most this part of the sleep. */
#define POLLING_SHARE 0.25

struct replayed_piece {
	double before, after; /* the shifts of its two ends */
	struct replayed_life *waiters;
};

/* Sleeps at one place that timed out: together with the next, they are one wait. */
struct polling {
	const struct stack *stack;
	double start; /* replayed */
	double spare; /* how much more it may run */
};

struct replayed_life {
	const struct life *life;
	struct replayed_piece *pieces;
	struct replayed_life *next_waiter;
	uint32_t done;	/* pieces */
	size_t awaited; /* children */
	double shift;
	struct polling polling;
	bool has_begun, runs_jobs;
	VECTOR(double) job_ends; /* replayed, and sorted */
};

struct replay {
	struct scaling *scaling;
	uint64_t start;
	struct replayed_life *lives;
	VECTOR(struct replayed_life *) ready, full_runners;
	double work, recorded_work; /* the members' running time */
};

/* A double holds a time exactly only if it counts from near by. */
static double offset_of(const struct replay *replay, uint64_t time)
{
	return (double)(time - replay->start);
}

/* If not, the waiter is made ready again once it is. */
static bool is_replayed(struct replay *replay, struct replayed_life *waiter,
			const struct life *life, uint32_t place)
{
	const struct replayed_life *other = &replay->lives[life->index];

	if (other->done > place)
		return true;
	waiter->next_waiter = other->pieces[place].waiters;
	other->pieces[place].waiters = waiter;
	return false;
}

static double shift_at(const struct replay *replay, const struct life *life, uint32_t place,
		       uint64_t time)
{
	const struct replayed_piece *replayed = &replay->lives[life->index].pieces[place];

	if (replayed->after == replayed->before)
		return replayed->before;

	const uint64_t start = life->pieces.items[place].start;

	return replayed->before + (replayed->after - replayed->before) * (double)(time - start) /
					  (double)(piece_end(life, place) - start);
}

static double replayed_end(const struct replay *replay, const struct life *child)
{
	return offset_of(replay, child->ended) +
	       shift_at(replay, child, child->ended_place, child->ended);
}

static void wait_until(const struct replay *replay, struct replayed_life *self, double time)
{
	const struct life *life = self->life;
	const uint64_t now =
		self->done < life->pieces.count ? life->pieces.items[self->done].start : life->end;

	self->shift = MAX(self->shift, time - offset_of(replay, now));
}

/* Waits for the children that had ended by then; a job runner, for as many of any. */
static bool await_children(struct replay *replay, struct replayed_life *self, uint64_t time)
{
	const struct life *life = self->life;

	for (; self->awaited < life->children.count; self->awaited++) {
		const struct life *child = life->children.items[self->awaited];

		if (child->ended > time)
			break;
		if (self->runs_jobs) {
			vector_push(&replay->full_runners, self);
			return false;
		}
		if (!is_replayed(replay, self, child, child->ended_place))
			return false;
		wait_until(replay, self, replayed_end(replay, child));
	}
	return true;
}

static void report_job_end(struct replay *replay, const struct life *job)
{
	struct replayed_life *runner = &replay->lives[job->parent.life->index];
	const double end = replayed_end(replay, job);
	size_t place = runner->job_ends.count;

	if (!runner->runs_jobs)
		return;
	vector_add(&runner->job_ends);
	for (; place > runner->awaited && runner->job_ends.items[place - 1] > end; place--)
		runner->job_ends.items[place] = runner->job_ends.items[place - 1];
	runner->job_ends.items[place] = end;
}

/* Only when no task can go on is it certain which job ends next. */
static bool release_runner(struct replay *replay)
{
	struct replayed_life **first = NULL;
	double earliest = INFINITY;

	vector_for_each(runner, &replay->full_runners) {
		const size_t next = (*runner)->awaited;

		if (next < (*runner)->job_ends.count &&
		    (!first || (*runner)->job_ends.items[next] < earliest)) {
			earliest = (*runner)->job_ends.items[next];
			first = runner;
		}
	}
	if (!first)
		return false;
	(*first)->awaited++;
	wait_until(replay, *first, earliest);
	vector_push(&replay->ready, *first);
	*first = replay->full_runners.items[--replay->full_runners.count];
	return true;
}

/* With an outsider, a sleep changes by as much as what the waker did during it. */
static double borrowed_change(const struct replay *replay, const struct piece *piece, uint64_t end)
{
	const struct life *waker = piece->waker;
	const uint64_t from = MAX(piece->start, life_start(waker));
	const uint32_t place = MAX(life_pieces_before(waker, from), 1) - 1;

	return MAX(shift_at(replay, waker, piece->waker_place, end) -
			   shift_at(replay, waker, place, from),
		   -(double)(end - piece->start));
}

static double shift_after_sleep(struct replay *replay, const struct replayed_life *self,
				const struct piece *piece, uint64_t end)
{
	const struct life *waker = piece->waker;
	const double length = (double)(end - piece->start);

	if (!waker->is_member || !self->life->is_member) {
		const double factor = scaling_factor(replay->scaling, self->life, piece);

		return self->shift +
		       (factor != 1 ? (factor - 1) * length : borrowed_change(replay, piece, end));
	}
	/* The wait for a job comes before the next piece. */
	if (self->runs_jobs && piece->ends_with_child)
		return self->shift - (end == waker->ended ? length : 0);

	const bool was_polling = piece->stack && piece->stack == self->polling.stack;

	return MAX(was_polling ? self->polling.start - offset_of(replay, end)
			       : self->shift - length,
		   shift_at(replay, waker, piece->waker_place, end));
}

static void follow_polling(const struct replay *replay, struct replayed_life *self,
			   const struct piece *piece, double length)
{
	struct polling *polling = &self->polling;

	if (piece->activity == ACTIVITY_BLOCKED && piece->woken_by == WAKE_TIMER) {
		if (polling->stack != piece->stack)
			polling->start = offset_of(replay, piece->start) + self->shift;
		polling->stack = piece->stack;
		polling->spare = length * POLLING_SHARE;
	} else if (piece->activity != ACTIVITY_RUNNABLE) {
		polling->spare -= length;
		if (!piece_is_running(piece) || polling->spare < 0)
			polling->stack = NULL;
	}
}

static void replay_piece(struct replay *replay, struct replayed_life *self)
{
	const struct life *life = self->life;
	const struct piece *piece = &life->pieces.items[self->done];
	struct replayed_piece *replayed = &self->pieces[self->done];
	const uint64_t end = piece_end(life, self->done);
	const double length = (double)(end - piece->start);

	replayed->before = self->shift;
	replayed->after =
		piece->waker
			? shift_after_sleep(replay, self, piece, end)
			: self->shift + (scaling_factor(replay->scaling, life, piece) - 1) * length;
	if (life->is_member && piece_is_running(piece)) {
		replay->recorded_work += length;
		replay->work += length + (replayed->after - replayed->before);
	}
	follow_polling(replay, self, piece, length);
	self->shift = replayed->after;
	if (life->has_ended && life->parent.life && self->done == life->ended_place)
		report_job_end(replay, life);
	for (struct replayed_life *waiter = replayed->waiters; waiter; waiter = waiter->next_waiter)
		vector_push(&replay->ready, waiter);
	self->done++;
}

/*
 * A child that ended early never blocked its parent. It is taken to have been awaited along with
 * the next one that did, or else before the parent's exit.
 */
static void advance(struct replay *replay, struct replayed_life *self)
{
	const struct life *life = self->life;
	const struct life_point *parent = &life->parent;

	if (!self->has_begun && parent->life) {
		if (!is_replayed(replay, self, parent->life, parent->place))
			return;
		self->shift = shift_at(replay, parent->life, parent->place, life_start(life));
	}
	self->has_begun = true;
	while (self->done < life->pieces.count) {
		const struct piece *piece = &life->pieces.items[self->done];
		const bool is_for_any_job = self->runs_jobs && piece->ends_with_child;

		if ((self->runs_jobs || (self->done && piece[-1].ends_with_child)) &&
		    !await_children(replay, self, piece->start))
			return;
		if (piece->waker && !is_for_any_job &&
		    !is_replayed(replay, self, piece->waker, piece->waker_place))
			return;
		replay_piece(replay, self);
	}
	if (life->has_ended || self->runs_jobs)
		await_children(replay, self, life->exiting_from);
}

/* However the dependencies fall, the CPUs cannot do the work sooner. */
static double least_length(const struct replay *replay, double length)
{
	const struct path_graph *graph = replay->scaling->graph;
	const double capacity = length * (double)graph->timeline->cpus.count;

	if (!graph->span.is_command || !graph->lives.items[0]->has_ended || !replay->recorded_work)
		return 0;
	return length * (replay->work / MAX(capacity, replay->recorded_work));
}

uint64_t replay_length(struct scaling *scaling)
{
	const struct path_graph *graph = scaling->graph;
	const uint64_t recorded = graph->span.end - graph->span.start;
	struct replay replay = { scaling, graph->span.start,
				 xcalloc(graph->lives.count, sizeof(*replay.lives)) };
	struct arena arena = { 0 };

	for (size_t i = graph->lives.count; i--;) {
		const struct life *life = graph->lives.items[i];

		replay.lives[i] = (struct replayed_life){
			life, ARENA_ARRAY(&arena, struct replayed_piece, life->pieces.count),
			.runs_jobs = life->is_member &&
				     name_is_among(life->task->comm->text, JOB_RUNNERS)
		};
		vector_push(&replay.ready, &replay.lives[i]);
	}
	while (replay.ready.count || release_runner(&replay))
		advance(&replay, replay.ready.items[--replay.ready.count]);

	const double length = MAX((double)recorded + replay.lives[0].shift,
				  least_length(&replay, (double)recorded));

	for (size_t i = 0; i < graph->lives.count; i++)
		vector_deinit(&replay.lives[i].job_ends);
	free(replay.lives);
	vector_deinit(&replay.ready);
	vector_deinit(&replay.full_runners);
	arena_deinit(&arena);
	if (length == (double)recorded)
		return recorded;
	return length < 0x1p63 ? (uint64_t)(MAX(length, 0) + 0.5) : INT64_MAX;
}
