#include "ui/sched/queue-words.h"

#include "ui/sched/gist.h"

void queue_add(struct prose *prose, const struct queueing *queueing)
{
	const size_t count = queueing->holders.count;
	uint64_t others = 0;

	if (queueing->cpu >= 0)
		prose_add(prose, " on CPU %" PRId32, queueing->cpu);
	/* Whoever ran meanwhile is a bystander. */
	if (queueing->throttling || queueing->idleness == IDLE_HELD_BACK)
		return;
	for (size_t i = 0; i < count; i++) {
		const struct cpu_holder *holder = &queueing->holders.items[i];

		if (i >= HOLDERS_NAMED) {
			others += holder->time;
			continue;
		}
		prose_add(prose, "%s%s%s",
			  !i		  ? " behind "
			  : i + 1 < count ? ", "
					  : " and ",
			  task_label(prose, holder->task, holder->comm->text),
			  holder->is_real_time ? " at real-time priority" : "");
		if (holder->time != queueing->length)
			prose_add(prose, " (%s)", prose_duration(prose, holder->time));
	}
	if (count > HOLDERS_NAMED)
		prose_add(prose, " and %zu more (%s)", count - HOLDERS_NAMED,
			  prose_duration(prose, others));
	if (queueing->unrecorded > queueing->length / MINOR_SHARE)
		prose_add(prose, "; what ran for %s of that is not recorded",
			  prose_duration(prose, queueing->unrecorded));
	if (queueing->is_estimate)
		prose_add(prose, " (estimated)");
}

void queue_explain_cpus(struct prose *prose, const struct queueing *queueing, int indent)
{
	const struct task_note *throttling = queueing->throttling;

	if (throttling) {
		prose_add(
			prose,
			"Throttled: cgroup %s had used up its CPU quota of %s in each %s, and its count "
			"of throttled time grew by %s",
			throttling->name, prose_duration(prose, throttling->quota),
			prose_duration(prose, throttling->period),
			prose_duration(prose, throttling->throttled));
	} else if (queueing->idleness == IDLE_HELD_BACK) {
		prose_add(prose,
			  "Its own CPU was idle for %s of that, so it was probably throttled: "
			  "check its cgroup's CPU quota, or the limit on real-time tasks",
			  prose_duration(prose, queueing->own_cpu_idle));
	} else if (queueing->idleness == IDLE_OWN_CPU) {
		prose_add(prose,
			  "Its own CPU was idle for %s of that: "
			  "the CPU was slow to wake, or a cgroup's CPU limit held the task",
			  prose_duration(prose, queueing->own_cpu_idle));
	} else if (queueing->idleness == IDLE_OTHER_CPU) {
		prose_add(prose, "CPU %" PRId32 " was idle ", queueing->idle_cpu);
		if (queueing->idle_time == queueing->length)
			prose_add(prose, "all that time");
		else
			prose_add(prose, "for %s of that",
				  prose_duration(prose, queueing->idle_time));
		if (queueing->never_ran_there)
			prose_add(prose, ", but the task never ran there: check its CPU affinity");
	} else if (queueing->unrecorded > queueing->length / 2) {
		prose_add(prose, "Too little is recorded to tell whether another CPU was idle");
	} else {
		prose_add(prose, "No other CPU was seen idle");
	}
	prose_end(prose, indent);
}
