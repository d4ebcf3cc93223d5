/* From samples to interned stacks. A stack that was seen before costs one hash and one look-up. */
#pragma once

#include "util/callchain/cursor.h"
#include "util/session/session.h"

/* More than a record has room for, as a chain or as a copy of a 32-bit stack. */
#define DEFAULT_MAX_STACK 32768

/* Equal stacks are one pointer, across processes too. */
struct stack {
	uint32_t index; /* from 0, in order of listing: for arrays of per-stack data */
	uint32_t depth;
	enum stack_end end;
	const struct frame
		*leaf; /* the sample's own address, which normally repeats as frames[0] */
	const struct frame *frames[]; /* innermost first; none if the sample has no chain */
};

static inline bool stack_is_lone(const struct stack *stack)
{
	return !stack->depth && stack->end == STACK_END_AS_RECORDED;
}

/* For a pass over stacks, once this one has been fetched. It may be NULL. */
static inline void stack_prefetch_frames(const struct stack *stack)
{
	if (!stack)
		return;
	prefetch(stack->leaf);
	for (size_t i = 0; i < MIN(stack->depth, 6); i++)
		prefetch(stack->frames[i]);
}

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
	bool folds_functions; /* without chains: see fold.h */
};

struct stacks;

struct stacks *stacks_create(struct session *session, const struct stack_options *options);
void stacks_destroy(struct stacks *stacks);
DEFINE_CLEANUP(struct stacks, stacks_destroy)

/* Forgets every stack and frame, and all that is cached about threads, maps and dsos. */
void stacks_clear(struct stacks *stacks);

const struct stack_options *stacks_options(const struct stacks *stacks);
struct frames *stacks_frames(struct stacks *stacks);
size_t stacks_count(const struct stacks *stacks); /* of those that are listed */

/* Functions that take a sample or a thread use the current maps, so call them from a tool. */
const struct stack *stacks_of_sample(struct stacks *stacks, const struct sample *sample,
				     const struct thread *thread);

/* A stack that may not be listed yet. One without a chain is only its leaf so far. */
struct found_stack {
	const struct stack *stack;
	const struct frame *leaf; /* if `stack` is NULL */
};

#define STACKS_OWNER 0
#define STACKS_WORKER(number) (1 + (number))

/*
 * The two halves of stacks_of_sample(). The first takes the samples of one callback, which is
 * quicker than one by one, and a session's workers may do it at once. Only the owner lists.
 */
void stacks_find(struct stacks *stacks, unsigned finder, const struct thread_sample *samples,
		 size_t count, struct found_stack *found);
const struct stack *stacks_list(struct stacks *stacks, struct found_stack found);

/* Whether workers can find these stacks at all, and then whether they can in this thread. */
bool stacks_suit_workers(const struct stacks *stacks);
bool stacks_suit_workers_in(const struct stacks *stacks, const struct thread *thread);

/* Gives back the memory that only the workers needed. */
void stacks_trim(struct stacks *stacks);

/* Any code or data address. For a branch's, get the mode from machine_mode_of_address(). */
const struct frame *stacks_frame_at(struct stacks *stacks, const struct thread *thread,
				    enum cpu_mode mode, uint64_t address);

/* The same frames as stacks_of_sample(), with their virtual addresses and maps. Not cached. */
const struct callchain_cursor *
stacks_fill_cursor(struct stacks *stacks, const struct sample *sample, const struct thread *thread);

/* The cursor behind the latest stacks_of_sample(), if that sample had a stack copy. */
const struct callchain_cursor *stacks_latest_cursor(struct stacks *stacks);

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
