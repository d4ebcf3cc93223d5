#include "util/profile/copy.h"

#include "util/profile/private.h"
#include "util/symbol/forget.h"

void copied_tasks_deinit(struct copied_tasks *tasks)
{
	table_deinit(&tasks->threads);
	table_deinit(&tasks->comms);
	string_pool_deinit(&tasks->texts);
	arena_deinit(&tasks->arena);
}

static struct comm *copy_comm(struct copied_tasks *tasks, const struct thread *owner,
			      const struct comm *original)
{
	const uint64_t hash = hash_pair(hash_text(original->text), owner->index);
	struct comm *comm = table_get(&tasks->comms, hash);

	if (!comm) {
		comm = arena_copy(&tasks->arena, original, sizeof(*original));
		comm->text = string_pool_get(&tasks->texts, original->text);
		comm->previous = NULL;
		table_add(&tasks->comms, hash, comm);
	}
	return comm;
}

static struct thread *intern_thread(struct copied_tasks *tasks, const struct thread *original)
{
	const uint64_t hash =
		hash_pair((uint64_t)(uint32_t)original->pid << 32 | (uint32_t)original->tid,
			  original->start_time);
	struct thread *thread = table_get(&tasks->threads, hash);

	if (!thread) {
		thread = arena_copy(&tasks->arena, original, sizeof(*original));
		thread->index = (uint32_t)tasks->threads.count;
		thread->process = NULL;
		thread->comm = copy_comm(tasks, thread, original->comm);
		table_add(&tasks->threads, hash, thread);
	}
	return thread;
}

const struct thread *copied_thread(struct copied_tasks *tasks, const struct thread *thread)
{
	return intern_thread(tasks, thread);
}

void profile_copy_deinit(struct profile_copy *copy)
{
	vector_deinit(&copy->frames);
	vector_deinit(&copy->chain);
	table_deinit(&copy->maps);
}

static const struct map *copy_map(struct profile_copy *copy, const struct map *original)
{
	struct map *map = table_get(&copy->maps, (uintptr_t)original);

	if (!map && original) {
		map = arena_copy(&copy->to->arena, original, sizeof(*original));
		map->dso = dso_latest(map->dso);
		map->former_code = NULL;
		table_add(&copy->maps, (uintptr_t)original, map);
	}
	return map;
}

static const struct frame *copy_frame(struct profile_copy *copy, const struct frame *original)
{
	if (!original)
		return NULL;

	const struct frame **frame = vector_at(&copy->frames, original->index);

	return *frame = *frame
				?: frames_copy(stacks_frames(copy->to->stacks), original,
					       copy_map(copy, original->map));
}

static const struct stack *copy_stack(struct profile_copy *copy, const struct stack *stack)
{
	copy->chain.count = 0;
	for (size_t i = 0; i < stack->depth; i++)
		vector_push(&copy->chain, copy_frame(copy, stack->frames[i]));
	return stacks_intern(copy->to->stacks, copy_frame(copy, stack->leaf), copy->chain.items,
			     stack->depth, stack->end);
}

static const struct sample_facts *copy_facts(struct profile_copy *copy,
					     const struct sample_facts *original)
{
	struct sample_facts facts = *original;

	facts.data = copy_frame(copy, facts.data);
	facts.line_start = copy_frame(copy, facts.line_start);
	facts.from = copy_frame(copy, facts.from);
	facts.to = copy_frame(copy, facts.to);
	if (facts.cgroup)
		facts.cgroup = string_pool_get(&copy->tasks->texts, facts.cgroup);
	if (facts.payload)
		facts.payload = payloads_copy(&copy->to->payloads, facts.payload);
	return profile_intern_facts(copy->to, &facts);
}

void profile_copy_row(struct profile_copy *copy, const struct profile_row *row, uint64_t samples)
{
	struct thread *thread = intern_thread(copy->tasks, row->thread);
	struct metric *metric = copy->to->metrics.items[row->metric->index];
	const struct profile_row wanted = {
		metric,
		thread,
		copy_comm(copy->tasks, thread, row->comm),
		copy_stack(copy, row->stack),
		row->facts ? copy_facts(copy, row->facts) : NULL,
		row->activity,
		.period = row->period / row->samples * samples +
			  row->period % row->samples * samples / row->samples,
	};

	/* Rows are copied oldest first, so a thread ends up with its latest name. */
	thread->comm = copy_comm(copy->tasks, thread, row->thread->comm);
	profile_add_row(copy->to, &wanted)->samples += samples - 1;
	metric->samples += samples - 1;
}
