/* From samples to interned stacks. A stack that was seen before costs one hash and one look-up. */
#pragma once

#include "util/callchain/cursor.h"
#include "util/session/session.h"

/* More than a record has room for, as a chain or as a copy of a 32-bit stack. */
#define DEFAULT_MAX_STACK 32768

/* Equal stacks are one pointer, across processes too. */
struct stack {
	uint32_t index; /* from 0, in order of creation: for arrays of per-stack data */
	uint32_t depth;
	enum stack_end end;
	const struct frame
		*leaf; /* the sample's own address, which normally repeats as frames[0] */
	const struct frame *frames[]; /* innermost first; none if the sample has no chain */
};

enum unwinder {
	UNWINDER_RULES, /* libdw's rules, cached */
	UNWINDER_LIBUNWIND,
};

struct stack_options {
	unsigned max_stack; /* the most frames kept, inlined calls aside; 0 keeps only `leaf` */
	bool inlines;
	bool stitch_lbr;
	bool hide_runtime;
	bool is_quiet; /* no warnings of frames that a chain lacks, for a tool that shows none */
	bool is_transient; /* its tool makes no stack and keeps no frame, so frames are recycled */
	enum unwinder unwinder;
};

struct stacks;

struct stacks *stacks_create(struct session *session, const struct stack_options *options);
void stacks_destroy(struct stacks *stacks);
DEFINE_CLEANUP(struct stacks, stacks_destroy)

/* Forgets every stack and frame, and all that is cached about threads, maps and dsos. */
void stacks_clear(struct stacks *stacks, struct session *session);

const struct stack_options *stacks_options(const struct stacks *stacks);
struct frames *stacks_frames(struct stacks *stacks);

/* Functions that take a sample or a thread use the current maps, so call them from a tool. */
const struct stack *stacks_of_sample(struct stacks *stacks, const struct sample *sample,
				     const struct thread *thread);

/* Remembers an item of its owner's, such as a profile's row, for each stack and salt. */
struct stack_items {
	/* Finds or makes the item. `place` is the sample's among those of the call. */
	void *(*of)(void *context, size_t place, const struct stack *stack);
	void *context;
	size_t count; /* of the distinct items so far; the owner keeps it */
	struct table memo;
};

/* The items for the samples of one callback, which is quicker than one by one. */
void stacks_find_items(struct stacks *stacks, struct stack_items *items,
		       const struct thread_sample *samples, const uint64_t *salts, size_t count,
		       void **found);

/* Any code or data address. For a branch's, get the mode from machine_mode_of_address(). */
const struct frame *stacks_frame_at(struct stacks *stacks, const struct thread *thread,
				    enum cpu_mode mode, uint64_t address);

/* The same frames as stacks_of_sample(), with their virtual addresses and maps. Not cached. */
const struct callchain_cursor *
stacks_fill_cursor(struct stacks *stacks, const struct sample *sample, const struct thread *thread);

/* The cursor behind the latest stacks_of_sample(), if that sample had a stack copy. */
const struct callchain_cursor *stacks_latest_cursor(const struct stacks *stacks);

/* For --branch-history: the branches without their loops, then the rest of the ordinary chain. */
const struct callchain_cursor *stacks_fill_branch_history(struct stacks *stacks,
							  const struct sample *sample,
							  const struct thread *thread);

/* Interns frames that the caller put together. */
const struct stack *stacks_intern(struct stacks *stacks, const struct frame *leaf,
				  const struct frame *const *frames, size_t depth,
				  enum stack_end end);

struct calls {
	VECTOR(struct call) list;
};

/* Replaces the list with a stack's calls, innermost first; with only the leaf's if it is empty. */
void stack_calls(const struct stack *stack, bool inlines, struct calls *calls);
