#include "util/callchain/stacks.h"

#include "util/callchain/branch-history.h"
#include "util/callchain/lbr.h"
#include "util/callchain/unwind.h"

#define SMALLEST_CACHE 4096
#define KERNEL_DEFAULT_MAX_STACK 127

/* A recorded chain's stack, by a hash of the chain and of all else that decides it. */
struct cached_stack {
	uint64_t hash;
	const struct stack *stack;
};

struct stacks {
	struct stack_options options;
	struct callchain_cursor cursor;
	struct lbr lbr;
	struct unwinder_state unwinder;

	VECTOR(const struct stack *) list;
	struct table by_frames;
	struct arena arena;
	VECTOR(const struct frame *) scratch;

	struct cached_stack *cache;
	size_t cache_size;
	struct resolver resolver;
};

struct stacks *stacks_create(struct session *session, const struct stack_options *options)
{
	struct stacks *stacks = NEW(struct stacks);

	stacks->options = *options;
	stacks->resolver.machine = &session->machine;
	stacks->cache_size = SMALLEST_CACHE;
	stacks->cache = xcalloc(stacks->cache_size, sizeof(*stacks->cache));
	stacks->unwinder.kernel_machine = features_elf_machine(&session->recording->features);
	stacks->unwinder.notes = session->notes;
	stacks->unwinder.use_libunwind = options->unwinder == UNWINDER_LIBUNWIND;
	lbr_init(&stacks->lbr, &session->recording->features, options->stitch_lbr);
	return stacks;
}

void stacks_destroy(struct stacks *stacks)
{
	unwinder_deinit(&stacks->unwinder);
	lbr_deinit(&stacks->lbr);
	frames_deinit(&stacks->resolver.frames);
	vector_deinit(&stacks->resolver.seen_dsos);
	vector_deinit(&stacks->cursor.nodes);
	vector_deinit(&stacks->list);
	vector_deinit(&stacks->scratch);
	table_deinit(&stacks->by_frames);
	arena_deinit(&stacks->arena);
	free(stacks->cache);
	free(stacks);
}

const struct stack_options *stacks_options(const struct stacks *stacks)
{
	return &stacks->options;
}

struct frames *stacks_frames(struct stacks *stacks)
{
	return &stacks->resolver.frames;
}

const struct stack *stacks_at(const struct stacks *stacks, size_t index)
{
	return stacks->list.items[index];
}

struct stack_key {
	const struct frame *leaf, *const *frames;
	size_t depth;
	enum stack_end end;
};

static bool same_stack(const void *item, const void *wanted)
{
	const struct stack *stack = item;
	const struct stack_key *key = wanted;

	return stack->leaf == key->leaf && stack->depth == key->depth && stack->end == key->end &&
	       (!key->depth || !memcmp(stack->frames, key->frames, key->depth * sizeof(void *)));
}

static struct stack *create_stack(struct stacks *stacks, const struct stack_key *key)
{
	const size_t size = key->depth * sizeof(void *);
	struct stack *stack = arena_alloc(&stacks->arena, sizeof(*stack) + size);

	*stack = (struct stack){ (uint32_t)stacks->list.count, (uint32_t)key->depth, key->end,
				 key->leaf };
	if (size)
		memcpy(stack->frames, key->frames, size);
	vector_push(&stacks->list, stack);
	return stack;
}

const struct stack *stacks_intern(struct stacks *stacks, const struct frame *leaf,
				  const struct frame *const *frames, size_t depth,
				  enum stack_end end)
{
	const struct stack_key key = { leaf, frames, depth, end };

	if (!depth && end == STACK_END_AS_RECORDED) {
		if (!leaf->alone)
			((struct frame *)leaf)->alone = create_stack(stacks, &key);
		return leaf->alone;
	}

	const uint64_t hash =
		hash_pair(hash_bytes(frames, depth * sizeof(void *)), (uintptr_t)leaf);
	struct stack *stack = table_find(&stacks->by_frames, hash, same_stack, &key);

	if (!stack) {
		stack = create_stack(stacks, &key);
		table_add(&stacks->by_frames, hash, stack);
	}
	return stack;
}

const struct frame *stacks_frame_at(struct stacks *stacks, const struct thread *thread,
				    enum cpu_mode mode, uint64_t address)
{
	return resolver_resolve(&stacks->resolver, thread, mode, address, false)->frame;
}

static struct chain_builder start_chain(struct stacks *stacks, const struct sample *sample,
					const struct thread *thread, size_t most_nodes)
{
	stacks->cursor.nodes.count = 0;
	stacks->cursor.stack_bottom = stacks->cursor.stack_top = 0;
	stacks->cursor.end = sample->user_part == USER_PART_UNMATCHED ? STACK_END_USER_PART_LOST
								      : STACK_END_AS_RECORDED;
	return (struct chain_builder){ &stacks->resolver, &stacks->cursor, sample, thread,
				       most_nodes };
}

/* Without a user marker, the chain is all that there is, unless there is no chain at all. */
static bool uses_lbr(const struct sample *sample)
{
	return event_has_lbr_call_stack(sample->event) &&
	       (callchain_user_marker(sample) < sample->callchain_length ||
		!sample->callchain_length);
}

static size_t kernel_max_stack(const struct event *event)
{
	return event->attr.sample_max_stack ? event->attr.sample_max_stack
					    : KERNEL_DEFAULT_MAX_STACK;
}

const struct callchain_cursor *
stacks_fill_cursor(struct stacks *stacks, const struct sample *sample, const struct thread *thread)
{
	const struct chain_builder chain =
		start_chain(stacks, sample, thread, stacks->options.max_stack);

	if (uses_lbr(sample)) {
		chain_add_recorded(&chain, 0, callchain_user_marker(sample));
		lbr_add_calls(&stacks->lbr, &chain);
	} else if (sample_has_stack_copy(sample)) {
		chain_add_recorded(&chain, 0, callchain_user_marker(sample));
		unwind_user_stack(&stacks->unwinder, &chain);
	} else {
		chain_add_recorded(&chain, 0, sample->callchain_length);
		if (stacks->cursor.nodes.count == kernel_max_stack(sample->event))
			stacks->cursor.end = STACK_END_DEPTH_LIMIT;
	}
	return &stacks->cursor;
}

const struct callchain_cursor *stacks_latest_cursor(const struct stacks *stacks)
{
	return &stacks->cursor;
}

const struct callchain_cursor *stacks_fill_branch_history(struct stacks *stacks,
							  const struct sample *sample,
							  const struct thread *thread)
{
	const struct chain_builder chain = start_chain(stacks, sample, thread, SIZE_MAX);

	branch_history_fill(&chain, stacks->options.max_stack);
	return &stacks->cursor;
}

static const struct stack *build_stack(struct stacks *stacks, const struct sample *sample,
				       const struct thread *thread)
{
	const struct callchain_cursor *cursor = stacks_fill_cursor(stacks, sample, thread);

	vector_reserve(&stacks->scratch, cursor->nodes.count);
	for (size_t i = 0; i < cursor->nodes.count; i++)
		stacks->scratch.items[i] = cursor->nodes.items[i].frame;
	return stacks_intern(stacks, stacks_frame_at(stacks, thread, sample->mode, sample->ip),
			     stacks->scratch.items, cursor->nodes.count, cursor->end);
}

/* The cache keeps ahead of the number of stacks, so that few repeats miss it. */
static void grow_cache(struct stacks *stacks)
{
	AUTO_FREE struct cached_stack *old = stacks->cache;
	const size_t old_size = stacks->cache_size;

	stacks->cache_size *= 4;
	stacks->cache = xcalloc(stacks->cache_size, sizeof(*stacks->cache));
	for (size_t i = 0; i < old_size; i++) {
		if (old[i].stack)
			stacks->cache[old[i].hash & (stacks->cache_size - 1)] = old[i];
	}
}

static uint64_t hash_of_chain(const struct stacks *stacks, const struct sample *sample,
			      const struct thread *thread)
{
	const uint64_t facts[] = {
		hash_bytes(sample->callchain, sample->callchain_length * sizeof(uint64_t)),
		sample->ip,
		thread->process->maps.version,
		stacks->resolver.machine->kernel_version << 8 | sample->mode << 4 |
			sample->user_part,
	};

	return hash_bytes(facts, sizeof(facts));
}

const struct stack *stacks_of_sample(struct stacks *stacks, const struct sample *sample,
				     const struct thread *thread)
{
	if (!stacks->options.max_stack || !event_has_stacks(sample->event))
		return stacks_intern(stacks,
				     stacks_frame_at(stacks, thread, sample->mode, sample->ip),
				     NULL, 0, STACK_END_AS_RECORDED);
	if (sample_has_stack_copy(sample) || sample->callchain_maps ||
	    event_has_lbr_call_stack(sample->event))
		return build_stack(stacks, sample, thread);
	if (UNLIKELY(stacks->list.count > stacks->cache_size))
		grow_cache(stacks);

	const uint64_t hash = hash_of_chain(stacks, sample, thread);
	struct cached_stack *cached = &stacks->cache[hash & (stacks->cache_size - 1)];

	if (cached->hash != hash || !cached->stack)
		*cached = (struct cached_stack){ hash, build_stack(stacks, sample, thread) };
	return cached->stack;
}

static void add_calls(const struct frame *frame, bool inlines, struct calls *calls)
{
	for (size_t level = 0, count = frame_call_count(frame, inlines); level < count; level++)
		vector_push(&calls->list, frame_call(frame, inlines, level));
}

void stack_calls(const struct stack *stack, bool inlines, struct calls *calls)
{
	calls->list.count = 0;
	if (!stack->depth)
		add_calls(stack->leaf, inlines, calls);
	for (size_t i = 0; i < stack->depth; i++)
		add_calls(stack->frames[i], inlines, calls);
}
