/* timehist's one-line call chains, worked out once for each stack. */
#pragma once

#include "util/base/options.h"
#include "util/callchain/stacks.h"

struct chain_options {
	unsigned most_frames;
	enum toggle inlines; /* unset: only with DWARF stacks, so that other chains are perf's */
	/* Lists of globs. With any, repeated frames are collapsed too. */
	struct option_list excluded;
};

struct chain {
	const char *text; /* the names, joined by " <- " */
	size_t length;
	size_t count;
	struct call calls[]; /* innermost first */
};

struct chains {
	const struct chain_options *options;
	struct stacks *stacks;
	VECTOR(const struct chain *) by_stack;
	struct arena arena;
};

/* Takes from `stack_options` only how to unwind. The chain options outlive the chains. */
void chains_init(struct chains *chains, struct session *session,
		 const struct stack_options *stack_options, const struct chain_options *options);
void chains_deinit(struct chains *chains);

const struct chain *chains_of_stack(struct chains *chains, const struct stack *stack);
