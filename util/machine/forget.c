#include "util/machine/forget.h"

#include "util/machine/user-maps.h"

struct machine_move {
	struct machine *to;
	struct dsos_in_use *used;
	struct table processes; /* by the old one */
	struct table maps;	/* by the old tree, so that forks go on sharing */
};

static const struct map *move_map(const struct machine_move *move, const struct map *old)
{
	if (!old)
		return NULL;

	struct map *map = arena_copy(&move->to->store.arena, old, sizeof(*old));

	dsos_in_use_add(move->used, map->dso);
	map->former_code = move_map(move, old->former_code);
	return map;
}

static void move_maps(struct machine_move *move, struct maps *to, const struct maps *from)
{
	const struct maps *shared = table_get(&move->maps, (uintptr_t)from->tree);

	if (shared) {
		maps_copy(to, shared);
	} else if (from->tree) {
		for (const struct map *old = maps_at_or_after(from, 0); old;
		     old = maps_at_or_after(from, old->end)) {
			struct map map = *old;

			dsos_in_use_add(move->used, map.dso);
			map.former_code = move_map(move, old->former_code);
			maps_insert(to, &move->to->store, &map);
		}
		table_add(&move->maps, (uintptr_t)from->tree, to);
	}
	to->version = ++move->to->store.last_version;
}

/* Of its ancestors, a process needs only their JIT maps. */
static void move_ancestry(const struct machine_move *move, struct process *to,
			  const struct process *from)
{
	for (int i = 0; from->parents_jit_map && i < MOST_FORKS_FOLLOWED; i++) {
		struct process *parent = ARENA_NEW(&move->to->arena, struct process);

		dsos_in_use_add(move->used, from->parents_jit_map);
		to->parents_jit_map = from->parents_jit_map;
		to->forked_from = parent;
		from = from->forked_from;
		parent->pid = from->pid;
		to = parent;
	}
}

static struct process *move_process(struct machine_move *move, const struct process *old)
{
	struct process *process = table_get(&move->processes, (uintptr_t)old);

	if (process)
		return process;
	process = ARENA_NEW(&move->to->arena, struct process);
	*process = (struct process){ old->pid, .jit = old->jit, .program = old->program,
				     .has_jit_memory = old->has_jit_memory,
				     .asks_jit_maps = old->asks_jit_maps };
	process->jit.maps = (struct maps){ 0 };
	move_maps(move, &process->maps, &old->maps);
	move_maps(move, &process->leaving, &old->leaving);
	move_maps(move, &process->jit.maps, &old->jit.maps);
	move_ancestry(move, process, old);
	dsos_in_use_add(move->used, process->program);
	dsos_in_use_add(move->used, process->jit.dso);
	dsos_in_use_add_process(move->used, process->pid);
	vector_push(&move->to->processes, process);
	table_add(&move->processes, (uintptr_t)old, process);
	return process;
}

static void move_thread(struct machine_move *move, const struct thread *old)
{
	struct machine *machine = move->to;
	struct thread *thread = arena_copy(&machine->arena, old, sizeof(*old));

	thread->index = (uint32_t)machine->threads.count;
	thread->comm = arena_copy(&machine->arena, old->comm, sizeof(*old->comm));
	thread->comm->text = string_pool_get(&machine->comms, old->comm->text);
	thread->comm->previous = NULL;
	thread->process = move_process(move, old->process);
	thread->process->live_threads += !thread->exited;
	vector_push(&machine->threads, thread);
	table_add(&machine->thread_of_tid, (uint32_t)thread->tid, thread);
}

static bool is_current(const struct machine *machine, const struct thread *thread, uint64_t since)
{
	return machine_find_thread(machine, thread->tid) == thread &&
	       (!thread->exited || thread->exit_time > since);
}

static void move_threads(struct machine_move *move, const struct machine *old, uint64_t since)
{
	vector_for_each(thread, &old->threads) {
		if (is_current(old, *thread, since))
			move_thread(move, *thread);
	}
	/* A new thread finds its process through the leader, which may have ended first. */
	vector_for_each(slot, &old->threads) {
		const struct thread *thread = *slot;

		if (thread->tid == thread->pid && !machine_find_thread(move->to, thread->tid) &&
		    machine_find_thread(old, thread->tid) == thread &&
		    table_get(&move->processes, (uintptr_t)thread->process))
			move_thread(move, thread);
	}
}

static void move_cgroups(struct machine *machine, const struct table *old)
{
	for (size_t i = 0; i < old->capacity; i++) {
		if (old->slots[i].item)
			table_add(&machine->cgroup_of_id, old->slots[i].key,
				  arena_strdup(&machine->arena, old->slots[i].item));
	}
}

void machine_forget_ended(struct machine *machine, uint64_t since, struct dsos_in_use *used)
{
	AUTO_FREE struct machine *old = xmemdup(machine, sizeof(*machine));
	struct machine_move move = { machine, used };

	*machine = (struct machine){ .dsos = old->dsos,
				     .notes = old->notes,
				     .has_monotonic_clock = old->has_monotonic_clock,
				     .store.last_version = old->store.last_version,
				     .task_notes = old->task_notes,
				     .kernel_version = old->kernel_version + 1 };
	old->task_notes = (struct task_notes){ 0 };
	exits_init(&machine->exits);
	move_threads(&move, old, since);
	machine->kernel = move_map(&move, old->kernel);
	machine->guest_kernel = move_map(&move, old->guest_kernel);
	move_maps(&move, &machine->modules, &old->modules);
	move_cgroups(machine, &old->cgroup_of_id);
	table_deinit(&move.processes);
	table_deinit(&move.maps);
	machine_deinit(old);
}
