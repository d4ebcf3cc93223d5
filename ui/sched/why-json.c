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
	return queue;
}

static struct json_object *json_waker(const struct timeline *timeline,
				      const struct chain_link *link)
{
	const struct wakeup *wakeup = &link->wait->wakeup;
	struct json_object *waker = json_new_object();

	json_set_task(waker, wakeup->waker, wakeup->waker_name);
	json_set(waker, "stack", json_stack(timeline, wakeup->stack));
	json_set(waker, "run_ns", json_unsigned(link->waker_spent[TASK_RUNNING]));
	json_set(waker, "runnable_ns", json_unsigned(link->waker_spent[TASK_RUNNABLE]));
	json_set(waker, "asleep_ns", json_unsigned(link->waker_spent[TASK_ASLEEP]));
	json_set(waker, "queue", json_queueing(&link->waker_queueing));
	return waker;
}

static struct json_object *json_chain(const struct timeline *timeline,
				      const struct diagnosis *diagnosis)
{
	struct json_object *chain = json_new_array();

	for (size_t i = 0; i < diagnosis->link_count; i++) {
		const struct chain_link *link = &diagnosis->links[i];
		struct json_object *sleep = json_new_object();

		json_set_task(sleep, link->wait->task, link->wait->comm->text);
		json_set(sleep, "asleep_ns", json_unsigned(link->asleep));
		json_set(sleep, "reason", json_text(sleep_reason_name(link->reason)));
		json_set(sleep, "stack", json_stack(timeline, link->wait->stack));
		json_set(sleep, "woken_by", json_text(wake_source_name(link->source)));
		json_set(sleep, "waker",
			 link->source == WAKE_TASK ? json_waker(timeline, link) : NULL);
		json_push(chain, sleep);
	}
	return chain;
}

static struct json_object *json_group(struct stalls *stalls, const struct stall_group *group)
{
	static const char *const causes[] = { "asleep", "runnable", "stolen" };
	static const char *const ranks[] = { "contention", "idle", "timed_sleep" };
	const struct stall *stall = group->longest;
	const struct sched_wait *wait = stall->wait;
	struct json_object *entry = json_new_object();
	AUTO_STRBUF struct strbuf text = { 0 };
	AUTO_DIAGNOSIS struct diagnosis diagnosis;

	diagnose(&diagnosis, stalls, stall, group);
	json_set_task(entry, stall->task, stall->comm->text);
	json_set(entry, "cause", json_text(causes[stall->cause]));
	json_set(entry, "rank", json_text(ranks[stall->rank]));
	json_set(entry, "start_ns", json_unsigned(stall->start));
	json_set(entry, "end_ns", json_unsigned(stall->end));
	json_set(entry, "length_ns", json_unsigned(stall->length));
	json_set(entry, "count", json_unsigned(group->count));
	json_set(entry, "threads", json_unsigned(group->task_count));
	json_set(entry, "total_ns", json_unsigned(group->total));
	json_set(entry, "asleep_ns", json_unsigned(wait ? wait_asleep(wait) : 0));
	json_set(entry, "runnable_ns", json_unsigned(wait ? wait_runnable(wait) : 0));
	json_set(entry, "unfinished", json_boolean(wait && wait->is_unfinished));
	json_set(entry, "stack", json_stack(stalls->timeline, wait ? wait->stack : NULL));
	json_set(entry, "chain", json_chain(stalls->timeline, &diagnosis));
	json_set(entry, "queue", json_queueing(&diagnosis.queueing));
	explain_stall(&text, &diagnosis, WHY_COLUMNS);
	json_set(entry, "explanation", json_text(strbuf_text(&text)));
	return entry;
}

void stalls_show_json(struct output *output, struct stalls *stalls, size_t count)
{
	struct json_writer writer = { .output = output };

	json_begin_object(&writer, NULL);
	json_write(&writer, "groups", json_unsigned(stalls->groups.count));
	json_begin_array(&writer, "stalls");
	for (size_t i = 0; i < MIN(count, stalls->groups.count); i++)
		json_write(&writer, NULL, json_group(stalls, &stalls->groups.items[i]));
	json_end(&writer);
	json_end(&writer);
}
