#include "util/lock/kernel-waits.h"

void kernel_waits_deinit(struct kernel_waits *waits)
{
	table_deinit(&waits->open);
	vector_deinit(&waits->spare);
	arena_deinit(&waits->arena);
}

/* Every CPU has an idle task, and they share a tid. So do threads past their exit. */
static uint64_t waiter_of(const struct sample *sample, const struct thread *thread)
{
	return thread->tid > 0 ? thread->index : BIT(32) | (uint32_t)sample->at.cpu;
}

static bool is_same_wait(const void *item, const void *wanted)
{
	const struct kernel_wait *a = item, *b = wanted;

	return a->waiter == b->waiter && a->address == b->address;
}

struct kernel_wait *kernel_waits_find(const struct kernel_waits *waits, const struct sample *sample,
				      const struct thread *thread, uint64_t address)
{
	const struct kernel_wait wanted = { waiter_of(sample, thread), address };

	return table_find(&waits->open, hash_pair(wanted.waiter, address), is_same_wait, &wanted);
}

struct kernel_wait *kernel_waits_begin(struct kernel_waits *waits, const struct sample *sample,
				       const struct thread *thread, uint64_t address)
{
	struct kernel_wait *wait = waits->spare.count
					   ? waits->spare.items[--waits->spare.count]
					   : ARENA_NEW(&waits->arena, struct kernel_wait);

	*wait = (struct kernel_wait){ waiter_of(sample, thread), address, sample->at.time,
				      waits->losses, thread };
	table_add(&waits->open, hash_pair(wait->waiter, address), wait);
	return wait;
}

void kernel_waits_end(struct kernel_waits *waits, struct kernel_wait *wait)
{
	table_remove(&waits->open, hash_pair(wait->waiter, wait->address), wait);
	vector_push(&waits->spare, wait);
}

bool lock_text_holds(struct lock_text *text, const struct frame *frame)
{
	static const char *const names[2][2] = { { "__lock_text_start", "__lock_text_end" },
						 { "__sched_text_start", "__sched_text_end" } };
	bool holds = false;

	if (!frame->dso || frame->dso->kind != DSO_KERNEL)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		uint64_t *bounds = text->bounds[i];

		if (text->kernel != frame->dso &&
		    !(dso_find_symbol(frame->dso, names[i][0], &bounds[0]) &&
		      dso_find_symbol(frame->dso, names[i][1], &bounds[1])))
			bounds[1] = 0;
		holds |= frame->address >= bounds[0] && frame->address < bounds[1];
	}
	text->kernel = frame->dso;
	return holds;
}
