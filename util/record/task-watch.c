#include "util/record/task-watch.h"

#include "util/base/text.h"

#define LEAST_WAIT (3 * NS_PER_MS)
#define MOST_LOOKS_A_ROUND 64

struct watched_task {
	pid_t pid, tid;
	uint64_t left;	 /* when it last left a CPU; 0 once that wait has been looked at */
	uint32_t cgroup; /* as last noted */
};

void task_watch_init(struct task_watch *watch, const struct requests *requests,
		     const struct target *target)
{
	const struct event_attr *tracker = &requests_tracker(requests)->attr;

	watch->target = target;
	vector_for_each(request, &requests->list) {
		if (request->tracepoint && text_equal(request->tracepoint, "sched:sched_switch")) {
			watch->follows_waits = true;
			watch->switch_event = (uint32_t)(request - requests->list.items);
		}
	}
	if (watch->follows_waits || tracker->flags & ATTR_CONTEXT_SWITCH)
		watch->has_clock = sample_clock_open(&watch->clock, tracker);
	watch->follows_waits &= watch->has_clock;
}

void task_watch_deinit(struct task_watch *watch)
{
	struct watched_task *task;

	table_for_each(task, &watch->by_tid)
		free(task);
	table_deinit(&watch->by_tid);
	vector_deinit(&watch->waiting);
	socket_names_deinit(&watch->sockets);
	command_lines_deinit(&watch->command_lines);
	quotas_deinit(&watch->quotas);
	sample_clock_close(&watch->clock);
}

static void note_cgroup(struct task_watch *watch, struct watched_task *task, uint64_t now,
			struct strbuf *records)
{
	const uint32_t cgroup = quotas_follow(&watch->quotas, task->pid, task->tid, now);

	if (cgroup != task->cgroup)
		task_note_pack(records, &(struct task_note){ TASK_NOTE_CGROUP, task->pid, task->tid,
							     cgroup, .time = now });
	task->cgroup = cgroup;
}

/* Returns whether it is runnable. A call on no file is noted only if no stack will show it. */
static bool note_call(struct task_watch *watch, pid_t pid, pid_t tid, bool has_stack,
		      struct strbuf *records)
{
	const uint64_t since = sample_clock_now(&watch->clock);
	struct blocked_call call = blocked_call_find(&watch->sockets, pid, tid);

	if (call.object.length || (call.name && !has_stack))
		task_note_pack(records,
			       &(struct task_note){ TASK_NOTE_CALL, pid, tid, .since = since,
						    .time = sample_clock_now(&watch->clock),
						    .name = call.name,
						    .object = strbuf_text(&call.object) });
	strbuf_deinit(&call.object);
	return call.is_runnable;
}

static void note_time(struct task_watch *watch, enum task_note_kind kind, struct strbuf *records)
{
	task_note_pack(records,
		       &(struct task_note){ kind, .time = sample_clock_now(&watch->clock) });
}

void task_watch_start(struct task_watch *watch, struct strbuf *records)
{
	if (!watch->has_clock)
		return;
	note_time(watch, TASK_NOTE_START, records);
	vector_for_each(thread, &watch->target->subjects) {
		task_note_pack(records,
			       &(struct task_note){ TASK_NOTE_SUBJECT, thread->pid, thread->tid });
		if (watch->follows_waits)
			note_call(watch, thread->pid, thread->tid, false, records);
	}
}

void task_watch_end(struct task_watch *watch, struct strbuf *records)
{
	if (watch->has_clock)
		note_time(watch, TASK_NOTE_END, records);
}

void task_watch_see(struct task_watch *watch, const struct record *record)
{
	if (watch->follows_waits)
		command_lines_see(&watch->command_lines, record);
	if (!watch->follows_waits || record->type != PERF_RECORD_SAMPLE || !record->event ||
	    record->event->index != watch->switch_event || record->at.tid <= 0)
		return;

	struct watched_task *task = table_get(&watch->by_tid, (uint64_t)record->at.tid);

	if (!task) {
		task = NEW(struct watched_task);
		task->tid = record->at.tid;
		table_add(&watch->by_tid, (uint64_t)task->tid, task);
	}
	if (!task->left)
		vector_push(&watch->waiting, task);
	task->pid = record->at.pid;
	task->left = MAX(MAX(task->left, record->at.time), 1);
}

static void look_at(struct task_watch *watch, struct watched_task *task, uint64_t now,
		    struct strbuf *records)
{
	task->left = 0;
	if (note_call(watch, task->pid, task->tid, true, records))
		note_cgroup(watch, task, now, records);
	if (!task->cgroup) {
		table_remove(&watch->by_tid, (uint64_t)task->tid, task);
		free(task);
	}
}

void task_watch_look(struct task_watch *watch, struct strbuf *records)
{
	if (!watch->follows_waits)
		return;

	const uint64_t now = sample_clock_now(&watch->clock);
	size_t kept = 0, looks = 0;

	command_lines_note(&watch->command_lines, watch->target, records);
	quotas_poll(&watch->quotas, now, records);
	vector_for_each(task, &watch->waiting) {
		if ((*task)->left + LEAST_WAIT < now && looks++ < MOST_LOOKS_A_ROUND)
			look_at(watch, *task, now, records);
		else
			watch->waiting.items[kept++] = *task;
	}
	watch->waiting.count = kept;
}

bool task_watch_is_over(struct task_watch *watch)
{
	const struct target *target = watch->target;

	return target->kind == TARGET_CPUS && target_has_ended(target, &watch->ended_subjects);
}
