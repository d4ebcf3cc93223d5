/* What `lock record` records. */
#pragma once

#include "util/base/notes.h"
#include "util/events/request.h"

/*
 * The kernel's lock contention and futex calls, and with `with_holders` the switches and timer
 * samples that show what holders do. Turns stacks on, unless the options choose their kind.
 */
MUST_CHECK struct error *preset_locks(struct requests *requests, struct sampling_options *sampling,
				      bool with_holders, struct notes *notes);
