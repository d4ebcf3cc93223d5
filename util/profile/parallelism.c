/* Each thread has a state, where a bare counter would be off for good after one lost record. */
#include "util/profile/parallelism.h"

#include "util/base/text.h"

static const struct event *switch_event(const struct recording *recording)
{
	vector_for_each(event, &recording->events.list) {
		if ((*event)->attr.flags & ATTR_CONTEXT_SWITCH)
			return *event;
	}
	return NULL;
}

bool parallelism_is_recorded(const struct recording *recording)
{
	return switch_event(recording);
}

bool parallelism_was_asked_for(const struct recording *recording)
{
	/* A trace of Arm's has switches to tell its threads by. */
	bool has_other_end = recording->has_spe_trace;

	vector_for_each(word, &recording->features.command_line.strings) {
		if (text_starts_with(*word, "--lat"))
			return true;
		has_other_end |= text_starts_with(*word, "--switch-e") ||
				 text_starts_with(*word, "--off") || text_equal(*word, "sched") ||
				 text_equal(*word, "lock");
	}
	return !has_other_end;
}

void parallelism_init(struct parallelism *parallelism, const struct recording *recording)
{
	const struct event *event = switch_event(recording);
	const bool is_attached = event && (event->attr.flags &
					   (ATTR_DISABLED | ATTR_ENABLE_ON_EXEC)) == ATTR_DISABLED;

	*parallelism = (struct parallelism){
		.running = !is_attached,
		.cpus = recording->features.cpus_available ?: LIMIT_CPUS,
		.counts_unseen_thread = !is_attached,
	};
}

void parallelism_deinit(struct parallelism *parallelism)
{
	vector_deinit(&parallelism->by_thread);
}

/* For a thread that is evidently on a CPU: if this is the first sign of it, it counts from now. */
static void see_running(struct parallelism *parallelism, enum presence *presence)
{
	if (*presence != PRESENCE_UNKNOWN)
		return;
	*presence = PRESENCE_ON_CPU;
	parallelism->running += !parallelism->counts_unseen_thread;
	parallelism->counts_unseen_thread = false;
}

void parallelism_apply(struct parallelism *parallelism, struct machine *machine,
		       const struct record *record)
{
	const bool ends = record->type == PERF_RECORD_EXIT;
	const int32_t tid = ends ? record->task.tid : record->at.tid;

	if (tid <= 0) /* idle, or past naming */
		return;

	const struct thread *thread =
		machine_thread(machine, ends ? record->task.pid : record->at.pid, tid);
	enum presence *presence = vector_at(&parallelism->by_thread, thread->index);

	if (ends || record->context_switch.out) {
		see_running(parallelism, presence);
		parallelism->running -= *presence == PRESENCE_ON_CPU;
		*presence = PRESENCE_OFF_CPU;
	} else if (!thread->exited) {
		parallelism->running += *presence != PRESENCE_ON_CPU;
		*presence = PRESENCE_ON_CPU;
	}
}

uint32_t parallelism_at_sample(struct parallelism *parallelism, const struct thread *thread)
{
	if (thread->tid > 0)
		see_running(parallelism, vector_at(&parallelism->by_thread, thread->index));
	return MIN(MAX(parallelism->running, 1), parallelism->cpus);
}
