#include "util/sched/cpu-map.h"

#include "util/sched/selection.h"

#define LETTERS 26

struct map_cpu {
	struct map_cell cell;
	bool has_switched;
};

struct map_task {
	size_t short_name;
	const char *shown_name; /* NULL until a line has said what its short name stands for */
};

static struct map_cell name_task(struct cpu_map *map, const struct sched_task *task)
{
	if (task_is_idle(task))
		return (struct map_cell){ task, ". " };

	struct map_task *entry = vector_at(&map->tasks, task->index);

	if (map->holders[entry->short_name] != task) {
		*entry = (struct map_task){ .short_name = map->names_given++ % SHORT_NAMES };
		map->holders[entry->short_name] = task;
	}
	return (struct map_cell){ task,
				  { (char)('A' + entry->short_name % LETTERS),
				    (char)('0' + entry->short_name / LETTERS) } };
}

/* Notes that the task's name is being shown, and says whether it is news. */
static bool announce(struct cpu_map *map, const struct sched_task *task)
{
	const char **shown =
		task_is_idle(task) ? &map->idle_name : &map->tasks.items[task->index].shown_name;
	const bool is_new = *shown != task->comm->text;

	*shown = task->comm->text;
	return is_new;
}

static void add_columns(struct cpu_map *map, const struct map_change *change)
{
	if (map->compact && change->is_new_cpu)
		vector_push(&map->columns, change->cpu);
	for (; !map->compact && map->cpus_considered < map->scheduler->cpus.count;
	     map->cpus_considered++) {
		if (selects_cpu(map->filter, (int32_t)map->cpus_considered))
			vector_push(&map->columns, (int32_t)map->cpus_considered);
	}
}

static struct error *take_switch_in(void *context, const struct sched_wait *wait)
{
	struct cpu_map *map = context;

	if (wait->is_unfinished)
		return NULL;

	struct map_cpu *cpu = vector_at(&map->cpus, (size_t)wait->cpu);
	struct map_change change = { wait->end, wait->cpu, .is_new_cpu = !cpu->has_switched };

	cpu->cell = name_task(map, wait->task);
	if (!filter_allows_moment(map->filter,
				  &(struct sample_id){ .cpu = wait->cpu, .time = wait->end }))
		return NULL;
	cpu->has_switched = true;
	change.is_new_name = announce(map, wait->task);
	add_columns(map, &change);
	return map->show(map->context, map, &change);
}

struct error *cpu_map_run(struct cpu_map *map)
{
	const struct sched_observer observer = {
		.context = map,
		.wait = take_switch_in,
		.skips_charges = true,
	};

	TRY(scheduler_run(map->scheduler, &observer));
	if (!map->columns.count)
		selection_note_emptiness(map->filter, NULL, map->scheduler);
	return NULL;
}

void cpu_map_deinit(struct cpu_map *map)
{
	vector_deinit(&map->columns);
	vector_deinit(&map->cpus);
	vector_deinit(&map->tasks);
}

struct map_cell cpu_map_cell(const struct cpu_map *map, int32_t cpu)
{
	const struct sched_task *current = map->scheduler->cpus.items[cpu].current;

	/* After lost events, the task that switched in last need not be there any more. */
	if ((size_t)cpu >= map->cpus.count || map->cpus.items[cpu].cell.task != current)
		return (struct map_cell){ 0 };
	return map->cpus.items[cpu].cell;
}
