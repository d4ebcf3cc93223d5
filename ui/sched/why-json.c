#include "ui/sched/explanation.h"
#include "ui/sched/json.h"
#include "ui/sched/why.h"

static struct json_object *json_stack(const struct timeline *timeline, const struct stack *stack)
{
	struct calls calls = { 0 };

	if (stack && stack->depth)
		stack_calls(stack, timeline_has_inlines(timeline), &calls);

	struct json_object *names = json_calls(calls.list.items, calls.list.count);

	vector_deinit(&calls.list);
	return names;
}

static struct json_object *json_activity(const struct timeline *timeline,
					 const struct active_functions *activity)
{
	struct json_object *functions = json_new_array();

	for (size_t i = 0; i < activity->count; i++) {
		const struct active_function *function = &activity->functions[i];
		struct json_object *entry = json_new_object();

		json_set(entry, "name", json_text(symbol_name(function->symbol)));
		json_set(entry, "samples", json_unsigned(function->samples));
		json_set(entry, "of_samples", json_unsigned(activity->samples));
		json_set(entry, "stack", json_stack(timeline, function->stack));
		json_push(functions, entry);
	}
	return functions;
}

static struct json_object *json_throttling(const struct task_note *note)
{
	if (!note)
		return NULL;

	struct json_object *throttling = json_new_object();

	json_set(throttling, "cgroup", json_text(note->name));
	json_set(throttling, "quota_ns", json_unsigned(note->quota));
	json_set(throttling, "period_ns", json_unsigned(note->period));
	json_set(throttling, "throttled_ns", json_unsigned(note->throttled));
	return throttling;
}

static struct json_object *json_queueing(const struct queueing *queueing)
{
	if (!queueing->length)
		return NULL;

	struct json_object *queue = json_new_object(), *holders = json_new_array();

	vector_for_each(holder, &queueing->holders) {
		struct json_object *entry = json_new_object();

		json_set_task(entry, holder->task, holder->comm->text);
		json_set(entry, "held_ns", json_unsigned(holder->time));
		json_push(holders, entry);
	}
	json_set(queue, "cpu", json_id(queueing->cpu));
	json_set(queue, "holders", holders);
	json_set(queue, "own_cpu_idle_ns", json_unsigned(queueing->own_cpu_idle));
	json_set(queue, "idle_cpu", json_id(queueing->idle_cpu));
	json_set(queue, "idle_cpu_ns", json_unsigned(queueing->idle_time));
	json_set(queue, "throttled", json_throttling(queueing->throttling));
	json_set(queue, "estimated", json_boolean(queueing->is_estimate));
	return queue;
}

static struct json_object *json_waker(const struct timeline *timeline,
				      const struct chain_link *link)
{
	const struct wakeup *wakeup = &link->wait.wakeup;
	struct json_object *waker = json_new_object();

	json_set_task(waker, wakeup->waker, wakeup->waker_name);
	json_set(waker, "stack", json_stack(timeline, wakeup->stack));
	json_set(waker, "run_ns", json_unsigned(link->waker_spent[TASK_RUNNING]));
	json_set(waker, "runnable_ns", json_unsigned(link->waker_spent[TASK_RUNNABLE]));
	json_set(waker, "asleep_ns", json_unsigned(link->waker_spent[TASK_ASLEEP]));
	json_set(waker, "queue", json_queueing(&link->waker_queueing));
	json_set(waker, "functions", json_activity(timeline, &link->waker_activity));
	json_set(waker, "estimated", json_boolean(link->is_estimate));
	json_set(waker, "other_holders", json_boolean(link->had_other_holders));
	return waker;
}

static struct json_object *json_chain(const struct timeline *timeline,
				      const struct diagnosis *diagnosis)
{
	struct json_object *chain = json_new_array();

	for (size_t i = 0; i < diagnosis->link_count; i++) {
		const struct chain_link *link = &diagnosis->links[i];
		struct json_object *sleep = json_new_object();

		json_set_task(sleep, link->wait.task, link->wait.comm->text);
		json_set(sleep, "asleep_ns", json_unsigned(link->asleep));
		json_set(sleep, "reason", json_text(sleep_reason_name(link->reason)));
		json_set(sleep, "stack", json_stack(timeline, link->wait.stack));
		json_set(sleep, "call", link->call ? json_text(link->call) : NULL);
		json_set(sleep, "object", link->object ? json_text(link->object) : NULL);
		json_set(sleep, "woken_by", json_text(wake_source_name(link->source)));
		json_set(sleep, "waker",
			 link->source == WAKE_TASK ? json_waker(timeline, link) : NULL);
		json_push(chain, sleep);
	}
	return chain;
}

static struct json_object *json_group(struct stalls *stalls, const struct locks *locks,
				      const struct stall_group *group, size_t place)
{
	static const char *const causes[] = { "asleep", "runnable", "stolen", "busy" };
	const struct stall *stall = &group->longest;
	struct json_object *entry = json_new_object();
	AUTO_STRBUF struct strbuf text = { 0 };
	AUTO_DIAGNOSIS struct diagnosis diagnosis;
	const struct sched_wait *wait = &diagnosis.episode.wait;
	const struct stall_verdict *verdict = &stall->verdict;
	const struct lock *lock = lock_of_stall(locks, stall);

	diagnose(&diagnosis, stalls, stall, group, place);
	json_set_task(entry, stall->task, stall->comm->text);
	json_set(entry, "cause", json_text(causes[stall->cause]));
	json_set(entry, "rank", json_text(stall_rank_name(verdict->rank)));
	json_set(entry, "evidence", json_text(evidence_name(verdict->evidence)));
	json_set(entry, "held_up", json_task(verdict->held_up));
	json_set(entry, "workload", json_boolean(task_in_workload(stall->task)));
	json_set(entry, "start_ns", json_unsigned(stall->start));
	json_set(entry, "end_ns", json_unsigned(stall->end));
	json_set(entry, "length_ns", json_unsigned(stall->length));
	json_set(entry, "count", json_unsigned(group->counted.count));
	json_set(entry, "threads", json_unsigned(group->counted.task_count));
	json_set(entry, "total_ns", json_unsigned(group->counted.total));
	json_set(entry, "asleep_ns", json_unsigned(diagnosis.episode.asleep));
	json_set(entry, "runnable_ns", json_unsigned(diagnosis.episode.runnable));
	json_set(entry, "unfinished", json_boolean(wait->is_unfinished || wait->is_cut));
	json_set(entry, "began_earlier", json_boolean(wait->began_earlier));
	json_set(entry, "uncertain", json_boolean(wait->is_uncertain));
	json_set(entry, "sleeps", json_unsigned(diagnosis.episode.sleeps));
	json_set(entry, "functions", json_activity(stalls->judge.timeline, &diagnosis.activity));
	json_set(entry, "stack", json_stack(stalls->judge.timeline, wait->stack));
	json_set(entry, "lock", json_text(lock ? lock->name.text : NULL));
	json_set(entry, "chain", json_chain(stalls->judge.timeline, &diagnosis));
	json_set(entry, "queue", json_queueing(&diagnosis.queueing));
	explain_stall(&text, &diagnosis, WHY_COLUMNS);
	json_set(entry, "explanation", json_text(strbuf_text(&text)));
	return entry;
}

void stalls_show_json(struct output *output, struct stalls *stalls, const struct locks *locks,
		      size_t count)
{
	struct json_writer writer = { .output = output };

	json_begin_object(&writer, NULL);
	json_write(&writer, "groups", json_unsigned(stalls->groups.count));
	json_begin_array(&writer, "stalls");
	for (size_t i = 0; i < MIN(count, stalls->groups.count); i++)
		json_write(&writer, NULL, json_group(stalls, locks, stalls->groups.items[i], i));
	json_end(&writer);
	json_begin_array(&writer, "short_stalls");
	vector_for_each(group, &stalls->short_groups) {
		struct stall_group whole = **group;

		whole.counted = whole.all;
		json_write(&writer, NULL, json_group(stalls, locks, &whole, 0));
	}
	json_end(&writer);
	json_end(&writer);
}
