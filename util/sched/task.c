#include "util/sched/task.h"

#include "util/base/text.h"

void sched_tasks_deinit(struct sched_tasks *tasks)
{
	vector_deinit(&tasks->list);
	table_deinit(&tasks->by_id);
	arena_deinit(&tasks->arena);
}

static void set_name(struct sched_tasks *tasks, struct sched_task *task, const char *text,
		     size_t limit)
{
	AUTO_STRBUF struct strbuf printable = { 0 };
	struct comm *comm = ARENA_NEW(&tasks->arena, struct comm);

	text_add_printable(&printable, text, limit);
	comm->text = string_pool_get(&tasks->machine->comms, strbuf_text(&printable));
	task->comm = comm;
}

static void set_thread(struct sched_task *task, struct thread *thread)
{
	task->thread = thread;
	task->pid = thread ? thread->pid : -1;
	task->tid = thread ? thread->tid : task->id;
}

struct sched_task *sched_tasks_add(struct sched_tasks *tasks, int32_t id)
{
	struct sched_task *task = ARENA_NEW(&tasks->arena, struct sched_task);
	const struct sched_task *previous = id ? sched_tasks_find(tasks, id) : NULL;

	task->index = (uint32_t)tasks->list.count;
	task->id = id;
	task->wait.from_cpu = -1;
	vector_push(&tasks->list, task);
	if (!id) {
		set_name(tasks, task, "swapper", SIZE_MAX);
		return task;
	}
	if (previous)
		table_remove(&tasks->by_id, (uint64_t)id, previous);
	table_add(&tasks->by_id, (uint64_t)id, task);
	tasks->recent[(uint32_t)id % RECENT_TASKS] = task;
	set_thread(task, tasks->in_namespace ? NULL : machine_find_thread(tasks->machine, id));
	task_name_by_thread(task);
	if (!task->comm) {
		AUTO_FREE char *placeholder = xasprintf(":%" PRId32, id);

		set_name(tasks, task, placeholder, SIZE_MAX);
	}
	return task;
}

/* Threads that were found by a tracepoint's id were some other task's. */
static void enter_namespace(struct sched_tasks *tasks)
{
	tasks->in_namespace = true;
	vector_for_each(entry, &tasks->list) {
		struct sched_task *task = *entry;

		if (task->thread_is_certain || !task->thread)
			continue;
		set_thread(task, NULL);
		task->thread_comm = NULL;
		if (task->traced_name[0])
			set_name(tasks, task, task->traced_name, TRACED_NAME_SIZE);
	}
}

void sched_tasks_link(struct sched_tasks *tasks, struct sched_task *task, struct thread *thread)
{
	/* The tid is -1 or 0 for a dying task, and 0 for one outside the recorder's namespace. */
	if (task_is_idle(task) || thread->tid <= 0)
		return;
	if (thread->tid != task->id && !tasks->in_namespace)
		enter_namespace(tasks);
	set_thread(task, thread);
	task->thread_is_certain = true;
}

/* The thread's name can be fuller (kworker/0:1-events), so it holds until either changes. */
void sched_tasks_rename(struct sched_tasks *tasks, struct sched_task *task,
			const struct traced_task *traced)
{
	const size_t size = MIN(traced->name_size, TRACED_NAME_SIZE);

	/* Kernels do not always clear the bytes after a name. */
	if (task_is_idle(task) || !strncmp(task->traced_name, traced->name, size))
		return;
	if (task->traced_name[0] || !task->thread_comm)
		set_name(tasks, task, traced->name, size);
	memset(task->traced_name, 0, TRACED_NAME_SIZE);
	memcpy(task->traced_name, traced->name, size);
}

void task_add_label(const struct sched_task *task, const char *name, struct strbuf *out)
{
	strbuf_add_text(out, name);
	if (task_is_idle(task))
		return;
	strbuf_add_char(out, '[');
	strbuf_add_signed(out, task->tid, 0);
	if (task->pid > 0 && task->pid != task->tid) {
		strbuf_add_char(out, '/');
		strbuf_add_signed(out, task->pid, 0);
	}
	strbuf_add_char(out, ']');
}
