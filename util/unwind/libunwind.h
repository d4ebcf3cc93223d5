/* Unwinding with libunwind alone: slower, but independent of the cached rules. */
#pragma once

#include "util/machine/map.h"
#include "util/unwind/state.h"

struct libunwind_session;

struct libunwind_session *libunwind_create(void);
void libunwind_destroy(struct libunwind_session *session);

/* libunwind is built for one architecture: this machine's. */
bool libunwind_can_walk(const struct unwind_arch *arch);

/* `maps_version` is the process's. The state outlives the walk. */
bool libunwind_start(struct libunwind_session *session, uint64_t maps_version,
		     struct unwind_state *state);

/* Whether a signal interrupted the current frame. */
bool libunwind_is_interrupted(struct libunwind_session *session);

enum libunwind_step {
	LIBUNWIND_STEPPED,
	LIBUNWIND_OUTERMOST,
	LIBUNWIND_FAILED, /* the state shows whether the copy ran out */
};

/* Leaves the frame at this virtual address. `map` may be NULL. */
enum libunwind_step libunwind_step(struct libunwind_session *session, const struct map *map,
				   uint64_t address, uint64_t *pc, uint64_t *stack_pointer);
