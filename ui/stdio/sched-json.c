#include "ui/stdio/sched-json.h"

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
