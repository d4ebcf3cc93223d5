/* Calls grouped by what a picture of a profile tells apart: their name, binary and kind. */
#pragma once

#include "util/callchain/stacks.h"

enum function_kind {
	FUNCTION_USER,
	FUNCTION_KERNEL,
	FUNCTION_INLINED,
	FUNCTION_JIT,
	FUNCTION_LABEL, /* not code: a thread's name, or the state that it was in */
	FUNCTION_KIND_COUNT,
};

struct function {
	const char *name;      /* as function_add_name() gives it */
	const struct dso *dso; /* may be NULL */
	enum function_kind kind;
	uint32_t index; /* from 0, in order of creation */
};

/* A zeroed set is empty. */
struct functions {
	VECTOR(const struct function *) list;
	struct table by_identity, by_call;
	struct arena arena;
};

void functions_deinit(struct functions *functions);

const struct function *functions_of_call(struct functions *functions, const struct call *call);
const struct function *functions_of_label(struct functions *functions, const char *label);
const struct function *functions_of_name(struct functions *functions, const char *name,
					 enum function_kind kind);

/* Without a symbol: "0xSTART [binary]" if the bounds are known, else "[binary]" or "[unknown]". */
void function_add_name(struct strbuf *out, const struct call *call);

/* Equal for calls that this gives one name in one binary. */
static inline uint64_t function_key(const struct call *call)
{
	const struct frame *frame = call->frame;

	if (call->symbol)
		return (uintptr_t)call->symbol;
	return hash_pair((uintptr_t)frame->dso,
			 frame_is_in_unnamed_function(frame) ? frame_unnamed_start(frame) + 1 : 0);
}

/* "user", "kernel", "inlined", "jit" or "label". */
const char *function_kind_name(enum function_kind kind);

/* A total order that does not depend on the order of creation. */
int function_compare(const struct function *a, const struct function *b);

/* The way from the top of a picture to a sample, outermost first. It is reused. */
struct function_path {
	VECTOR(const struct function *) steps;
	struct calls calls;

	/* Neighbouring samples share their outer frames, so function_path_fill() keeps those. */
	size_t kept; /* how many of the steps are as they were before */
	const struct stack *stack;
	const char *first;
	VECTOR(size_t) starts; /* of each frame's steps, and last of what follows them */
	VECTOR(const struct function **) of_frame; /* by frame index; each ends with NULL */
};

void function_path_deinit(struct function_path *path);

/*
 * Replaces the steps with a stack's functions, between two labels, either of which may be NULL.
 * From one call to the next, `functions`, `inlines` and the steps must stay as they are.
 */
void function_path_fill(struct function_path *path, struct functions *functions, const char *first,
			const struct stack *stack, bool inlines, const char *last);
