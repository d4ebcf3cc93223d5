#include "util/sched/packing.h"

/* Each begins with its end, for bisection. */
struct __attribute__((packed, aligned(4))) packed_slice {
	uint64_t end, start, charged;
	uint32_t kind;
};

struct packed_wait {
	uint64_t end, start, ready;
	uint32_t kind, origin, last_woken;
	uint32_t wakeup_lead;				/* before `ready` */
	uint16_t from_cpu, cpu, waking_cpu, target_cpu; /* one more than their numbers */
};

/* These are compared as bytes, so they have no padding. */
struct slice_kind {
	const struct sched_task *task;
	const struct comm *comm;
	int32_t cpu;
	int16_t priority;
	struct task_state state;
	uint32_t run;
	uint16_t is_real_time, is_unfinished;
};

struct wait_kind {
	const struct sched_task *task;
	const struct comm *comm;
	const struct stack *stack;
	struct task_state state;
	uint8_t whole, delay;
	bool is_unfinished, began_earlier, is_uncertain, is_cut;
};

struct wakeup_origin {
	const struct sched_task *waker;
	const char *waker_name;
	const struct stack *stack;
	uint16_t exists, in_interrupt, in_softirq, is_birth;
};

struct shared_part {
	uint32_t number, size;
	uint64_t bytes[];
};

struct wanted_part {
	const void *bytes;
	uint32_t size;
};

void packing_deinit(struct packing *packing)
{
	vector_deinit(&packing->slices);
	vector_deinit(&packing->waits);
	vector_deinit(&packing->shared);
	table_deinit(&packing->shared_by_hash);
	arena_deinit(&packing->arena);
}

static bool is_same_part(const void *item, const void *wanted)
{
	const struct shared_part *a = item;
	const struct wanted_part *b = wanted;

	return a->size == b->size && !memcmp(a->bytes, b->bytes, b->size);
}

static inline uint32_t share(struct packing *packing, const void *bytes, uint32_t size)
{
	const uint64_t hash = hash_bytes(bytes, size);
	struct shared_part *part = table_find(&packing->shared_by_hash, hash, is_same_part,
					      &(struct wanted_part){ bytes, size });

	if (UNLIKELY(!part)) {
		part = arena_alloc(&packing->arena, sizeof(*part) + size);
		part->number = (uint32_t)packing->shared.count;
		part->size = size;
		memcpy(part->bytes, bytes, size);
		vector_push(&packing->shared, part->bytes);
		table_add(&packing->shared_by_hash, hash, part);
	}
	return part->number;
}

uint32_t packing_add_slice(struct packing *packing, const struct slice *slice)
{
	const struct slice_kind kind = { slice->task,	      slice->comm,	   slice->cpu,
					 slice->priority,     slice->state,	   slice->run,
					 slice->is_real_time, slice->is_unfinished };

	vector_push(&packing->slices,
		    (struct packed_slice){ slice->end, slice->start, slice->charged,
					   share(packing, &kind, sizeof(kind)) });
	return (uint32_t)packing->slices.count - 1;
}

struct slice packing_slice(const struct packing *packing, uint32_t number)
{
	const struct packed_slice *packed = &packing->slices.items[number];
	const struct slice_kind *kind = packing->shared.items[packed->kind];

	return (struct slice){
		.task = kind->task,
		.comm = kind->comm,
		.start = packed->start,
		.end = packed->end,
		.charged = packed->charged,
		.cpu = kind->cpu,
		.run = (enum certainty)kind->run,
		.priority = kind->priority,
		.state = kind->state,
		.is_real_time = kind->is_real_time,
		.is_unfinished = kind->is_unfinished,
	};
}

static uint16_t pack_cpu(int32_t cpu)
{
	return cpu >= 0 && cpu < UINT16_MAX ? (uint16_t)(cpu + 1) : 0;
}

uint32_t packing_add_wait(struct packing *packing, const struct sched_wait *wait)
{
	const struct wakeup *wakeup = &wait->wakeup;
	const struct wait_kind kind = { wait->task,	      wait->comm,
					wait->stack,	      wait->state,
					(uint8_t)wait->whole, (uint8_t)wait->delay,
					wait->is_unfinished,  wait->began_earlier,
					wait->is_uncertain,   wait->is_cut };
	const struct wakeup_origin origin = { wakeup->waker,	    wakeup->waker_name,
					      wakeup->stack,	    wakeup->time != 0,
					      wakeup->in_interrupt, wakeup->in_softirq,
					      wakeup->is_birth };
	const uint64_t lead = wait->ready - MIN(wakeup->time, wait->ready);

	vector_push(&packing->waits,
		    (struct packed_wait){
			    .end = wait->end,
			    .start = wait->start,
			    .ready = wait->ready,
			    .kind = share(packing, &kind, sizeof(kind)),
			    .origin = share(packing, &origin, sizeof(origin)),
			    .last_woken = share(packing, &wait->last_woken, sizeof(void *)),
			    .wakeup_lead = (uint32_t)MIN(lead, UINT32_MAX),
			    .from_cpu = pack_cpu(wait->from_cpu),
			    .cpu = pack_cpu(wait->cpu),
			    .waking_cpu = pack_cpu(wakeup->cpu),
			    .target_cpu = pack_cpu(wakeup->target_cpu),
		    });
	return (uint32_t)packing->waits.count - 1;
}

struct sched_wait packing_wait(const struct packing *packing, uint32_t number)
{
	const struct packed_wait *packed = &packing->waits.items[number];
	const struct wait_kind *kind = packing->shared.items[packed->kind];
	const struct wakeup_origin *origin = packing->shared.items[packed->origin];
	const struct sched_task *const *last_woken = packing->shared.items[packed->last_woken];

	return (struct sched_wait){
		.task = kind->task,
		.comm = kind->comm,
		.start = packed->start,
		.ready = packed->ready,
		.end = packed->end,
		.stack = kind->stack,
		.last_woken = *last_woken,
		.wakeup = {
			.time = origin->exists ? packed->ready - packed->wakeup_lead : 0,
			.task = kind->task,
			.waker = origin->waker,
			.waker_name = origin->waker_name,
			.stack = origin->stack,
			.cpu = packed->waking_cpu - 1,
			.target_cpu = packed->target_cpu - 1,
			.in_interrupt = origin->in_interrupt,
			.in_softirq = origin->in_softirq,
			.is_birth = origin->is_birth,
		},
		.from_cpu = packed->from_cpu - 1,
		.cpu = packed->cpu - 1,
		.whole = (enum certainty)kind->whole,
		.delay = (enum certainty)kind->delay,
		.state = kind->state,
		.is_unfinished = kind->is_unfinished,
		.began_earlier = kind->began_earlier,
		.is_uncertain = kind->is_uncertain,
		.is_cut = kind->is_cut,
	};
}

static size_t first_ending_after(const void *items, size_t item_size, const uint32_t *numbers,
				 size_t count, uint64_t time)
{
	size_t low = 0;

	while (low < count) {
		const size_t middle = low + (count - low) / 2;

		if (*(const unaligned_u64 *)((const char *)items + numbers[middle] * item_size) <=
		    time)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

size_t packing_first_slice_after(const struct packing *packing, const uint32_t *numbers,
				 size_t count, uint64_t time)
{
	return first_ending_after(packing->slices.items, sizeof(struct packed_slice), numbers,
				  count, time);
}

size_t packing_first_wait_after(const struct packing *packing, const uint32_t *numbers,
				size_t count, uint64_t time)
{
	return first_ending_after(packing->waits.items, sizeof(struct packed_wait), numbers, count,
				  time);
}
