#include "util/machine/tasks.h"

#include "util/base/text.h"
#include "util/machine/user-maps.h"

#include <stdio.h>

#define IDLE_TID 0

static struct process *create_process(struct machine *machine, int32_t pid)
{
	struct process *process = ARENA_NEW(&machine->arena, struct process);

	process->pid = pid;
	vector_push(&machine->processes, process);
	return process;
}

static struct process *process_for(struct machine *machine, int32_t pid, int32_t tid)
{
	if (pid == tid || pid == -1)
		return create_process(machine, pid);
	return machine_thread(machine, pid, pid)->process;
}

static void add_comm(struct machine *machine, struct thread *thread, const char *text)
{
	struct comm *comm = ARENA_NEW(&machine->arena, struct comm);

	comm->text = string_pool_get(&machine->comms, text);
	comm->previous = thread->comm;
	thread->comm = comm;
}

static void count_in(struct machine *machine, const struct thread *thread)
{
	if (!thread->exited)
		exits_set_live_threads(&machine->exits, thread->process,
				       thread->process->live_threads + 1);
}

static void count_out(struct machine *machine, const struct thread *thread)
{
	if (!thread->exited && thread->process->live_threads)
		exits_set_live_threads(&machine->exits, thread->process,
				       thread->process->live_threads - 1);
}

/* Replaces any thread that has this tid. `name` may be NULL. */
static struct thread *create_thread(struct machine *machine, int32_t pid, int32_t tid,
				    const char *name)
{
	struct process *process = process_for(machine, pid, tid);
	struct thread *thread = ARENA_NEW(&machine->arena, struct thread);
	const struct thread *replaced = machine_find_thread(machine, tid);
	char placeholder[16];

	*thread = (struct thread){
		.pid = pid,
		.tid = tid,
		.parent_pid = -1,
		.parent_tid = -1,
		.index = (uint32_t)machine->threads.count,
		.process = process,
	};
	thread->in_workload = thread->is_subject =
		task_notes_on(&machine->task_notes, TASK_NOTE_SUBJECT, (uint32_t)tid)->list.count;
	if (tid == IDLE_TID)
		name = "swapper";
	snprintf(placeholder, sizeof(placeholder), ":%" PRId32, tid);
	add_comm(machine, thread, name ? name : placeholder);
	thread->comm->is_placeholder = !name;
	vector_push(&machine->threads, thread);
	count_in(machine, thread);
	/* Its exit was not recorded. Any other thread may have lived on under its leader's tid. */
	if (replaced && replaced->pid == replaced->tid)
		count_out(machine, replaced);
	table_remove(&machine->thread_of_tid, (uint32_t)tid, replaced);
	table_add(&machine->thread_of_tid, (uint32_t)tid, thread);
	machine->recent[(uint32_t)tid % RECENT_THREADS] = thread;
	return thread;
}

struct thread *machine_find_thread(const struct machine *machine, int32_t tid)
{
	return table_get(&machine->thread_of_tid, (uint32_t)tid);
}

static void process_learn_pid(struct process *process, int32_t pid)
{
	process->pid = pid;
	process->asks_jit_maps |= process->has_jit_memory;
}

struct thread *machine_thread(struct machine *machine, int32_t pid, int32_t tid)
{
	struct thread *thread = machine_find_thread(machine, tid);

	if (LIKELY(thread && (thread->pid == pid || pid == -1)))
		return thread;
	/* The tid is in another process now, although no fork was recorded. */
	if (!thread || (thread->exited && thread->pid != -1))
		return create_thread(machine, pid, tid, NULL);
	if (thread->pid == -1 && tid != -1) {
		thread->pid = pid;
		if (pid == tid) {
			process_learn_pid(thread->process, pid);
		} else {
			thread->process = process_for(machine, pid, tid);
			count_in(machine, thread);
		}
	}
	return thread;
}

/* Renames a thread from `time` on, unless it has that name. */
static void name_thread(struct machine *machine, struct thread *thread, const char *name,
			uint64_t time, bool from_exec)
{
	AUTO_STRBUF struct strbuf printable = { 0 };
	struct comm *comm = thread->comm;

	text_add_printable(&printable, name, SIZE_MAX);

	const char *text = strbuf_text(&printable);

	if (comm->is_placeholder) {
		string_pool_put(&machine->comms, comm->text);
		comm->text = string_pool_get(&machine->comms, text);
		comm->is_placeholder = false;
	} else if (from_exec || !text_equal(comm->text, text)) {
		add_comm(machine, thread, text);
	} else {
		return;
	}
	thread->comm->start_time = time;
}

static void retire_image(struct machine *machine, struct process *process)
{
	maps_copy(&process->leaving, &process->maps);
	maps_deinit(&process->maps);
	maps_deinit(&process->jit.maps);
	process->jit = (struct jit_code){ 0 };
	process->program = NULL;
	process->has_jit_memory = process->asks_jit_maps = false;
	process->maps.version = ++machine->store.last_version;
}

void tasks_apply_comm(struct machine *machine, const struct comm_record *comm, uint64_t time)
{
	struct thread *thread = machine_thread(machine, comm->pid, comm->tid);

	name_thread(machine, thread, comm->name, time, comm->exec);
	if (!time && text_equal(comm->name, LAUNCH_NAME))
		thread->in_workload = true;
	if (comm->exec) {
		retire_image(machine, thread->process);
		/* A thread that execs takes over the tid of its leader, which has just exited. */
		thread->exited = false;
		exits_set_live_threads(&machine->exits, thread->process, 1);
	}
}

void tasks_apply_fork(struct machine *machine, const struct task_record *task, uint16_t misc)
{
	const struct thread *parent = machine_thread(machine, task->parent_pid, task->parent_tid);
	const bool was_running = misc & PERF_RECORD_MISC_FORK_EXEC;
	/* Lost records can leave another process's thread under the parent's tid. */
	const bool known = parent->pid == task->parent_pid;
	struct thread *child =
		create_thread(machine, task->pid, task->tid,
			      known && !parent->comm->is_placeholder ? parent->comm->text : NULL);

	child->parent_pid = task->parent_pid;
	child->parent_tid = task->parent_tid;
	child->start_time = child->comm->start_time = was_running ? 0 : task->time;
	if (!was_running) {
		child->is_subject = false;
		child->in_workload = known && parent->in_workload;
	}
	if (known && task->pid == task->tid && !was_running)
		user_maps_inherit(machine, child->process, parent->process, task->time);
}

void tasks_apply_exit(struct machine *machine, const struct task_record *task)
{
	struct thread *thread = machine_find_thread(machine, task->tid);

	if (!thread)
		return;
	count_out(machine, thread);
	thread->exited = true;
	thread->exit_time = task->time;
}

void tasks_apply_note(struct machine *machine, const struct record *record)
{
	struct task_note note;

	if (!task_note_read(record, &note))
		return;
	task_notes_add(&machine->task_notes, &note);

	/* The note may come before or after the thread's description. */
	struct thread *thread = machine_find_thread(machine, note.tid);

	if (note.kind == TASK_NOTE_SUBJECT && thread)
		thread->in_workload = thread->is_subject = true;
}
