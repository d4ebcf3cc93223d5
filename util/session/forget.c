#include "util/session/forget.h"

#include "util/base/clock.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>

#define SPARE_SIZE (256 * KIB)
/* The kernel writes a task's exit record before it tears the task down, and samples go on. */
#define TEARDOWN_TIME NS_PER_S

bool forgetting_is_due(const struct forgetting *forgetting, const struct session *session)
{
	return machine_size(&session->machine) > 2 * forgetting->size_after + SPARE_SIZE;
}

/*
 * An exit record can be lost, and a late sample brings a forgotten thread back. The records of one
 * that is gone may still be on their way, so its end is dated by the clock.
 */
static void end_vanished_threads(struct machine *machine, uint64_t now)
{
	vector_for_each(slot, &machine->threads) {
		struct thread *thread = *slot;

		if (!thread->exited && thread->tid > 0 && kill(thread->tid, 0) && errno == ESRCH) {
			thread->exited = true;
			thread->exit_time = now;
		}
	}
}

void session_forget_ended(struct session *session, struct forgetting *forgetting, uint64_t reached,
			  struct dsos_in_use *used)
{
	struct machine *machine = &session->machine;

	end_vanished_threads(machine, machine->has_monotonic_clock ? monotonic_now() : reached);
	machine_forget_ended(machine, reached - MIN(reached, TEARDOWN_TIME), used);
	dsos_forget_unused(session->dsos, used);
	forgetting->size_after = machine_size(machine);
	malloc_trim(0);
}
