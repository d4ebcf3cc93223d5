#include "ui/lock/why.h"
#include "ui/text/json.h"
#include "util/callchain/functions.h"

static struct json_object *json_stack(const struct call_list *list)
{
	struct json_object *names = json_new_array();
	AUTO_STRBUF struct strbuf name = { 0 };

	for (uint32_t i = 0; list && i < list->count; i++) {
		name.length = 0;
		function_add_name(&name, &list->calls[i]);
		json_push(names, json_text(strbuf_text(&name)));
	}
	return names;
}

static struct json_object *json_doings(const struct lock_party *party)
{
	static const char *const states[] = { [DOING_RUNNING] = "running",
					      [DOING_ASLEEP] = "asleep",
					      [DOING_PREEMPTED] = "preempted",
					      [DOING_LOCKED_OUT] = "locked_out" };
	struct json_object *list = json_new_array();

	vector_for_each(entry, &party->doings) {
		const struct doing *doing = *entry;
		struct json_object *object = json_new_object();

		json_set(object, "state", json_text(states[doing->kind]));
		json_set(object, "time_ns", json_unsigned(doing->time));
		json_set(object, "samples", json_unsigned(doing->samples));
		json_set(object, "lock", json_text(doing->lock ? doing->lock->name.text : NULL));
		json_set(object, "stack", json_stack(doing->calls));
		json_push(list, object);
	}
	return list;
}

static struct json_object *json_parties(const struct lock_parties *parties, bool are_releasers)
{
	struct json_object *list = json_new_array();

	vector_for_each(entry, &parties->list) {
		const struct lock_party *party = *entry;
		struct json_object *object = json_new_object();

		json_set(object, "stack", json_stack(party->calls));
		json_set(object, "count", json_unsigned(party->count));
		json_set(object, "wait_ns", json_unsigned(party->wait));
		json_set(object, "comm", json_text(party->comm->text));
		json_set(object, "threads", json_unsigned(party->threads));
		if (are_releasers) {
			json_set(object, "held_ns", json_unsigned(party->held));
			json_set(object, "meanwhile", json_doings(party));
		}
		json_push(list, object);
	}
	return list;
}

static struct json_object *json_lock(const struct lock *lock)
{
	static const char *const sources[] = { [NAMED_BY_ADDRESS] = "address",
					       [NAMED_BY_VARIABLE] = "variable",
					       [NAMED_BY_SYMBOL] = "symbol",
					       [NAMED_BY_TYPE] = "type",
					       [NAMED_BY_CODE] = "code" };
	struct json_object *object = json_new_object();

	json_set(object, "name", json_text(lock->name.text));
	json_set(object, "named_by", json_text(sources[lock->name.source]));
	json_set(object, "declaration", json_text(lock->name.declaration));
	json_set(object, "type", json_text(lock->type));
	json_set(object, "kernel", json_boolean(lock->is_kernel));
	json_set(object, "inferred", json_boolean(lock->is_inferred));
	json_set(object, "address",
		 lock->name.source == NAMED_BY_CODE ? NULL : json_address(lock->address));
	json_set(object, "pid", lock->is_kernel ? NULL : json_signed(lock->thread->pid));
	json_set(object, "count", json_unsigned(lock->waits.count));
	json_set(object, "threads", json_unsigned(lock->threads));
	json_set(object, "total_wait_ns", json_unsigned(lock->total));
	json_set(object, "p99_wait_ns",
		 json_unsigned(percentile_of(lock->waits.items, lock->waits.count, 99)));
	json_set(object, "max_wait_ns", json_unsigned(*vector_last(&lock->waits)));
	json_set(object, "handover_ns", json_unsigned(lock->handover));
	json_set(object, "unfinished", json_unsigned(lock->unfinished));
	json_set(object, "uncertain", json_unsigned(lock->uncertain));
	json_set(object, "waiters", json_parties(&lock->waiters, false));
	json_set(object, "releasers", json_parties(&lock->releasers, true));
	return object;
}

static void write_list(struct json_writer *writer, const char *key, const struct lock_list *locks,
		       size_t count)
{
	json_begin_array(writer, key);
	for (size_t i = 0; i < MIN(count, locks->list.count); i++)
		json_write(writer, NULL, json_lock(locks->list.items[i]));
	json_end(writer);
}

void locks_show_json(struct output *output, const struct locks *locks, size_t count)
{
	struct json_writer writer = { .output = output };

	json_begin_object(&writer, NULL);
	json_write(&writer, "lock_count", json_unsigned(locks->ranked.list.count));
	write_list(&writer, "locks", &locks->ranked, count);
	write_list(&writer, "unclassified", &locks->unclassified, count);
	json_write(&writer, "idle_waits", json_unsigned(locks->idle_waits));
	json_write(&writer, "idle_wait_ns", json_unsigned(locks->idle_time));
	json_write(&writer, "user_locks_recorded", json_boolean(locks->has_user_locks));
	json_write(&writer, "kernel_locks_recorded", json_boolean(locks->has_kernel_locks));
	json_end(&writer);
}
