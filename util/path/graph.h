/* What each task did within a span of time, piece by piece, and which task each one waited for. */
#pragma once

#include "util/path/span.h"
#include "util/profile/profile.h"
#include "util/sched/sites.h"

struct life;

/* A moment in a life, which lies within that piece or at its end. */
struct life_point {
	const struct life *life; /* NULL for none */
	uint32_t place;
};

/* It lasts until the next piece starts. */
struct piece {
	uint64_t start;
	const struct stack *stack; /* a sample's, or where the task left its CPU; may be NULL */
	const struct comm *comm;
	const struct life *waker; /* the task that ended this sleep, if the path can go there */
	uint32_t waker_place;
	int32_t cpu : 18; /* -1 if unknown */
	enum activity activity : 4;
	enum wake_source woken_by : 4;
	bool has_waker : 1;	     /* even if `waker` proved to be of no use */
	bool is_uninterruptible : 1; /* as the wait for a vforked child's exec is */
	bool ends_with_child : 1;    /* the waker is a child that is exiting */
	bool has_later_sample : 1;   /* its slice was too short for one of its own */
};

/* A task's pieces, which leave no gaps. */
struct life {
	const struct sched_task *task;
	VECTOR(struct piece) pieces;
	uint64_t end;
	uint32_t index;
	/* Part of the work whose path is wanted. Others only explain the sleeps that they end. */
	bool is_member;
	struct life_point parent; /* where it was forked, if that was within the span */

	/* If the task ended within the span. */
	bool has_ended;
	uint64_t exiting_from; /* the little that it did after this is taken for its exit */
	uint64_t ended;	       /* when it woke its parent on its way out, or else `end` */
	uint32_t ended_place;
	VECTOR(const struct life *) children; /* those that ended, in that order */
};

/* It has the members, and whichever tasks woke them, directly or not. */
struct path_graph {
	const struct timeline *timeline;
	struct path_span span;
	VECTOR(struct life *) lives; /* the first is that of the span's task */
	struct life **of_task;	     /* by task index */
	struct sites sites;
};

void path_graph_init(struct path_graph *graph, const struct timeline *timeline,
		     const struct path_span *span);
void path_graph_deinit(struct path_graph *graph);

/* For the files of the graph. The life is empty at first, and gets its turn in `lives`. */
struct life *path_graph_life(struct path_graph *graph, const struct sched_task *task);

static inline uint64_t life_start(const struct life *life)
{
	return life->pieces.count ? life->pieces.items[0].start : life->end;
}

static inline uint64_t piece_end(const struct life *life, size_t place)
{
	return place + 1 < life->pieces.count ? life->pieces.items[place + 1].start : life->end;
}

/* How many of the pieces start before that time. */
static inline uint32_t life_pieces_before(const struct life *life, uint64_t time)
{
	return time ? (uint32_t)count_at_most(life->pieces.items, life->pieces.count,
					      sizeof(struct piece), offsetof(struct piece, start),
					      time - 1)
		    : 0;
}

static inline bool piece_is_running(const struct piece *piece)
{
	return piece->activity == ACTIVITY_RUNNING || piece->activity == ACTIVITY_UNSAMPLED;
}

/* Its activity, whether or not it has a sample. */
static inline enum activity piece_state(const struct piece *piece)
{
	return piece_is_running(piece) ? ACTIVITY_RUNNING : piece->activity;
}
