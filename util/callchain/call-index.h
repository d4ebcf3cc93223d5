/* The calls of some frames, numbered, so that what is known of each can be kept in arrays. */
#pragma once

#include "util/callchain/stacks.h"

enum frame_use {
	USED_AS_LEAF = 1 << 0, /* for its real function, on the innermost line */
	USED_IN_CHAIN = 1 << 1,
};

struct call_index {
	const struct frames *frames;
	bool inlines;
	size_t frame_count, count;
	_Atomic uint8_t *uses; /* by frame: enum frame_use */
	uint32_t *starts;      /* by frame, and one more: its first call */
	uint32_t *frame_of;    /* by call */
};

/* To use it on several threads, resolve the frames first. */
void call_index_init(struct call_index *calls, const struct frames *frames, bool inlines);
void call_index_deinit(struct call_index *calls);

/* These two choose the frames, and any thread may call them. */
static inline void call_index_use(struct call_index *calls, const struct frame *frame,
				  enum frame_use use)
{
	if (!(atomic_load_explicit(&calls->uses[frame->index], memory_order_relaxed) & use))
		atomic_fetch_or_explicit(&calls->uses[frame->index], use, memory_order_relaxed);
}

static inline void call_index_use_chain(struct call_index *calls, const struct stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++)
		call_index_use(calls, stack->frames[i], USED_IN_CHAIN);
}

/* Ends the choosing. A frame's calls in a chain come innermost first, and then that as a leaf. */
void call_index_number(struct call_index *calls, unsigned jobs);

static inline uint32_t call_index_leaf(const struct call_index *calls, uint32_t frame)
{
	return calls->starts[frame + 1] - 1;
}

/* Where a frame's calls in a chain end. A lone one is its call as a leaf too. */
static inline uint32_t call_index_chain_end(const struct call_index *calls, uint32_t frame)
{
	const uint32_t start = calls->starts[frame], end = calls->starts[frame + 1];

	if (!(calls->uses[frame] & USED_IN_CHAIN))
		return start;
	return end - (end - start > 1 && (calls->uses[frame] & USED_AS_LEAF));
}

static inline bool call_index_is_in_chain(const struct call_index *calls, size_t number)
{
	return number < call_index_chain_end(calls, calls->frame_of[number]);
}

static inline bool call_index_is_leaf(const struct call_index *calls, size_t number)
{
	const uint32_t frame = calls->frame_of[number];

	return (calls->uses[frame] & USED_AS_LEAF) && number == call_index_leaf(calls, frame);
}

static inline struct call call_index_at(const struct call_index *calls, size_t number)
{
	const uint32_t index = calls->frame_of[number];
	const struct frame *frame = calls->frames->list.items[index];

	return call_index_is_leaf(calls, number)
		       ? frame_real_call(frame)
		       : frame_call(frame, calls->inlines, number - calls->starts[index]);
}

/* The same for a pass over them, which starts fetching the frames of those to come. */
static inline struct call call_index_in_turn(const struct call_index *calls, size_t number)
{
	prefetch(calls->frames->list.items[calls->frame_of[MIN(number + 16, calls->count - 1)]]);
	return call_index_at(calls, number);
}
