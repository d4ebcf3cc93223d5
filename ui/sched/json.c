#include "ui/sched/json.h"

#include "util/sched/names.h"

struct json_object *json_id(int32_t id)
{
	return id < 0 ? NULL : json_signed(id);
}

struct json_object *json_set_task(struct json_object *object, const struct sched_task *task,
				  const char *name)
{
	json_set(object, "comm", json_text(name));
	json_set(object, "tid", json_id(task->tid));
	json_set(object, "pid", json_id(task->pid));
	return object;
}

struct json_object *json_task(const struct sched_task *task)
{
	return task ? json_set_task(json_new_object(), task, task->comm->text) : NULL;
}

struct json_object *json_calls(const struct call *calls, size_t count)
{
	struct json_object *names = json_new_array();
	AUTO_STRBUF struct strbuf name = { 0 };

	for (size_t i = 0; i < count; i++) {
		name.length = 0;
		strbuf_add_text(&name, call_function(&calls[i]));
		strbuf_add_text(&name, call_mark(&calls[i]));
		json_push(names, json_text(strbuf_text(&name)));
	}
	return names;
}
