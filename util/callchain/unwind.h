/* User stacks from sampled registers and a copy of the stack (--call-graph dwarf). */
#pragma once

#include "util/callchain/resolver.h"
#include "util/unwind/rules.h"

struct libunwind_session;

/* One thread's. */
struct unwinder_state {
	unsigned kernel_machine;
	struct notes *notes;
	bool use_libunwind;
	struct unwind_rules *rules;
	struct table trampoline_maps; /* those in which a Python trampoline has been a caller */
	struct libunwind_session *libunwind;
};

static inline const struct unwind_rule *
frame_rule(struct unwind_rules *rules, const struct unwind_arch *arch, const struct frame *frame)
{
	return unwind_rules_at(rules, arch, frame->dso, frame->address, frame);
}

void unwinder_deinit(struct unwinder_state *unwinder);

/* Adds the user part of a sample's stack, and says in the cursor why it ends. */
void unwind_user_stack(struct unwinder_state *unwinder, const struct chain_builder *chain);
