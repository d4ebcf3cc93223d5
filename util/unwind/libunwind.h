/* Unwinding with libunwind alone: slower, but independent of the cached rules. */
#pragma once

#include "util/callchain/resolver.h"
#include "util/unwind/state.h"

struct libunwind_session;

struct libunwind_session *libunwind_create(void);
void libunwind_destroy(struct libunwind_session *session);

/* libunwind is built for one architecture: this machine's. */
bool libunwind_can_walk(const struct unwind_arch *arch);

/* Gives STACK_END_NO_RULE for any failed step; the state shows whether the copy ran out. */
enum stack_end libunwind_walk(struct libunwind_session *session, const struct chain_builder *chain,
			      struct unwind_state *state);
