/* What the JSON of the scheduler commands has in common. */
#pragma once

#include "ui/text/json.h"
#include "util/sched/task.h"

/* Sets "comm", "tid" and "pid", and returns the object. */
struct json_object *json_set_task(struct json_object *object, const struct sched_task *task,
				  const char *name);

/* An object of those three keys, with the name that the task has now; null for NULL. */
struct json_object *json_task(const struct sched_task *task);

/* Null for a negative number, which stands for an unknown one. */
struct json_object *json_id(int32_t id);

/* A stack, as a list of names. */
struct json_object *json_calls(const struct call *calls, size_t count);
