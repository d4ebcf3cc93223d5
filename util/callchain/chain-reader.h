/* One thread's way from a sample to its frames, whether by frame pointers, LBR or unwinding. */
#pragma once

#include "util/callchain/lbr.h"
#include "util/callchain/stacks.h"
#include "util/callchain/unwind.h"

struct chain_reader {
	const struct stack_options *options;
	struct callchain_cursor cursor;
	struct lbr lbr;
	struct unwinder_state unwinder;
	bool has_noted_depth, has_noted_leaf;
	struct resolver resolver;
};

/* For a zeroed reader. The arguments outlive it. */
void chain_reader_init(struct chain_reader *reader, struct session *session,
		       const struct stack_options *options, struct frames *frames,
		       struct unwind_rules *rules);
void chain_reader_deinit(struct chain_reader *reader);

/* See stacks_fill_cursor() and stacks_fill_branch_history(). */
const struct callchain_cursor *chain_reader_fill(struct chain_reader *reader,
						 const struct sample *sample,
						 const struct thread *thread);
const struct callchain_cursor *chain_reader_fill_history(struct chain_reader *reader,
							 const struct sample *sample,
							 const struct thread *thread);
