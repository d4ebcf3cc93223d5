#include "util/callchain/stacks.h"

#include "util/callchain/branch-history.h"
#include "util/callchain/lbr.h"
#include "util/callchain/link-register.h"
#include "util/callchain/runtime-frames.h"
#include "util/callchain/unwind.h"

#define SPARE_HASHES 16384
#define NO_STACK_HASH 0
#define MOST_FRAMES_OFF_THE_STACK 128
#define MOST_TRANSIENT_FRAMES 13000 /* with more, their arena would take another huge page */

struct stacks {
	struct stack_options options;
	struct callchain_cursor cursor;
	struct lbr lbr;
	struct unwinder_state unwinder;
	bool has_noted_depth, has_noted_leaf;

	uint32_t count;
	VECTOR(const struct stack *) lone; /* without a chain, by the index of their leaf */
	struct table by_frames;
	struct arena arena;
	VECTOR(const struct frame *) scratch;

	struct table by_chain; /* by stacks_hash() */
	struct resolver resolver;
};

static void recycle_frames(void *context)
{
	struct stacks *stacks = context;

	if (stacks->resolver.frames.list.count >= MOST_TRANSIENT_FRAMES) {
		frames_deinit(&stacks->resolver.frames);
		memset(stacks->resolver.cache, 0, sizeof(stacks->resolver.cache));
		unwind_rules_forget_frames(&stacks->unwinder.rules);
	}
}

static void stacks_init(struct stacks *stacks, struct session *session,
			const struct stack_options *options)
{
	stacks->options = *options;
	stacks->resolver.machine = &session->machine;
	stacks->unwinder.kernel_machine = features_elf_machine(&session->recording->features);
	stacks->unwinder.notes = session->notes;
	stacks->unwinder.use_libunwind = options->unwinder == UNWINDER_LIBUNWIND;
	lbr_init(&stacks->lbr, session, options->stitch_lbr);
}

struct stacks *stacks_create(struct session *session, const struct stack_options *options)
{
	struct stacks *stacks = NEW(struct stacks);

	stacks_init(stacks, session, options);
	if (options->is_transient)
		session_add_tool(session, &(struct tool){ stacks, .tidy = recycle_frames });
	return stacks;
}

static void stacks_deinit(struct stacks *stacks)
{
	unwinder_deinit(&stacks->unwinder);
	lbr_deinit(&stacks->lbr);
	frames_deinit(&stacks->resolver.frames);
	vector_deinit(&stacks->resolver.seen_dsos);
	vector_deinit(&stacks->cursor.nodes);
	vector_deinit(&stacks->lone);
	vector_deinit(&stacks->scratch);
	table_deinit(&stacks->by_frames);
	arena_deinit(&stacks->arena);
	table_deinit(&stacks->by_chain);
}

void stacks_destroy(struct stacks *stacks)
{
	stacks_deinit(stacks);
	free(stacks);
}

void stacks_clear(struct stacks *stacks, struct session *session)
{
	const struct stack_options options = stacks->options;

	stacks_deinit(stacks);
	memset(stacks, 0, sizeof(*stacks));
	stacks_init(stacks, session, &options);
}

const struct stack_options *stacks_options(const struct stacks *stacks)
{
	return &stacks->options;
}

struct frames *stacks_frames(struct stacks *stacks)
{
	return &stacks->resolver.frames;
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

	*stack = (struct stack){ stacks->count++, (uint32_t)key->depth, key->end, key->leaf };
	if (size)
		memcpy(stack->frames, key->frames, size);
	return stack;
}

const struct stack *stacks_intern(struct stacks *stacks, const struct frame *leaf,
				  const struct frame *const *frames, size_t depth,
				  enum stack_end end)
{
	const struct stack_key key = { leaf, frames, depth, end };

	if (!depth && end == STACK_END_AS_RECORDED) {
		const struct stack **lone = vector_at(&stacks->lone, leaf->index);

		return *lone = *lone ?: create_stack(stacks, &key);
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

/* Nearly every frame takes a word of the copy. Rules that yield more than that go in circles. */
static void add_unwound(struct stacks *stacks, const struct chain_builder *chain)
{
	const size_t plausible = stacks->cursor.nodes.count + MOST_FRAMES_OFF_THE_STACK +
				 chain->sample->user_stack_size / sizeof(uint32_t);
	struct chain_builder bounded = *chain;

	bounded.most_nodes = MIN(chain->most_nodes, plausible);
	unwind_user_stack(&stacks->unwinder, &bounded);
	if (stacks->cursor.end == STACK_END_DEPTH_LIMIT && plausible < chain->most_nodes)
		stacks->cursor.end = STACK_END_NO_RULE;
}

/* The kernel walks a deferred user stack apart, so the limit applies to that part alone. */
static bool fills_kernel_limit(const struct sample *sample, size_t nodes)
{
	const size_t limit = event_max_stack(sample->event);

	if (sample->user_part == USER_PART_JOINED &&
	    sample->callchain_length - callchain_user_marker(sample) == limit + 1)
		return true;
	return nodes == limit;
}

static void note_depth(struct stacks *stacks, const struct event *event)
{
	/* A chain that has strayed out of the maps would gain nothing from a higher limit. */
	if (stacks->has_noted_depth || stacks->options.is_quiet ||
	    stacks->cursor.nodes.count >= stacks->options.max_stack ||
	    !vector_last(&stacks->cursor.nodes)->map)
		return;
	stacks->has_noted_depth = true;
	notes_add(
		stacks->unwinder.notes, NOTE_WARNING,
		"some stacks reach the %zu frames that the kernel recorded at most, and lack any outer callers (sysctl kernel.perf_event_max_stack raises the limit)",
		event_max_stack(event));
}

static void note_leaf(struct stacks *stacks)
{
	if (stacks->has_noted_leaf || stacks->options.is_quiet)
		return;
	stacks->has_noted_leaf = true;
	notes_add(
		stacks->unwinder.notes, NOTE_WARNING,
		"some arm64 stacks may skip the sampled function's caller, because its binary is missing (--symfs supplies it)");
}

static void add_frame_pointers(struct stacks *stacks, const struct chain_builder *chain)
{
	const struct sample *sample = chain->sample;

	chain_add_recorded(chain, 0, sample->callchain_length);
	if (fills_kernel_limit(sample, stacks->cursor.nodes.count)) {
		stacks->cursor.end = STACK_END_DEPTH_LIMIT;
		note_depth(stacks, sample->event);
	}
	if (sample->user_registers.abi &&
	    !link_register_add_caller(&stacks->unwinder.rules, stacks->unwinder.kernel_machine,
				      chain))
		note_leaf(stacks);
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
		add_unwound(stacks, &chain);
	} else if (stored_stack_end(sample)) {
		if (chain_add_recorded(&chain, 0, sample->callchain_length))
			stacks->cursor.end = stored_stack_end(sample);
	} else {
		add_frame_pointers(stacks, &chain);
	}
	if (UNLIKELY(stacks->options.hide_runtime))
		cursor_hide_runtime(&stacks->cursor);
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

static inline bool wants_chain(const struct stacks *stacks, const struct sample *sample)
{
	return stacks->options.max_stack && event_has_stacks(sample->event);
}

static const struct stack *stacks_build(struct stacks *stacks, const struct sample *sample,
					const struct thread *thread)
{
	const struct frame *leaf;

	if (!wants_chain(stacks, sample)) {
		leaf = stacks_frame_at(stacks, thread, sample->mode, sample->ip);
		return stacks_intern(stacks, leaf, NULL, 0, STACK_END_AS_RECORDED);
	}

	const struct callchain_cursor *cursor = stacks_fill_cursor(stacks, sample, thread);

	leaf = stacks_frame_at(stacks, thread, sample->mode, sample->ip);
	vector_reserve(&stacks->scratch, cursor->nodes.count);
	for (size_t i = 0; i < cursor->nodes.count; i++)
		stacks->scratch.items[i] = cursor->nodes.items[i].frame;
	return stacks_intern(stacks, leaf, stacks->scratch.items, cursor->nodes.count, cursor->end);
}

/* Samples with equal hashes have one stack. Some take more to tell, as stack copies do. */
static inline uint64_t stacks_hash(const struct stacks *stacks, const struct sample *sample,
				   const struct thread *thread, uint64_t salt)
{
	uint64_t code = sample->ip, link;
	/* From the low end: the mode, the user part, the depth limit and the kernel's maps. */
	uint64_t kind = stacks->resolver.machine->kernel_version << 24 | sample->mode;

	if (wants_chain(stacks, sample)) {
		if (sample_has_stack_copy(sample) || sample->has_joined_maps ||
		    event_has_lbr_call_stack(sample->event))
			return NO_STACK_HASH;
		code ^= hash_bytes(sample->callchain, sample->callchain_length * sizeof(uint64_t));
		if (link_register_of(sample, &link))
			code = hash_pair(code, link);
		if (stored_stack_end(sample))
			code = hash_pair(code, stored_stack_end(sample));
		kind |= (sample->user_part + 1) << 4 | event_max_stack(sample->event) << 8;
	}

	const uint64_t facts[] = { code, kind, thread->process->maps.version, salt };

	return hash_bytes(facts, sizeof(facts));
}

static void stack_memo_add(struct table *memo, uint64_t hash, const void *item, size_t items)
{
	/* Each change of a process's maps leaves its hashes behind. */
	if (memo->count > 2 * items + SPARE_HASHES)
		table_clear(memo);
	if (hash != NO_STACK_HASH)
		table_add(memo, hash, (void *)item);
}

const struct stack *stacks_of_sample(struct stacks *stacks, const struct sample *sample,
				     const struct thread *thread)
{
	const uint64_t hash = stacks_hash(stacks, sample, thread, 0);
	const struct stack *stack = table_get(&stacks->by_chain, hash);

	if (!stack) {
		stack = stacks_build(stacks, sample, thread);
		stack_memo_add(&stacks->by_chain, hash, stack, stacks->count);
	}
	return stack;
}

/* In passes, each of which starts to fetch from memory what the next will read. */
void stacks_find_items(struct stacks *stacks, struct stack_items *items,
		       const struct thread_sample *samples, const uint64_t *salts, size_t count,
		       void **found)
{
	uint64_t hashes[MAX_SAMPLES_AT_ONCE];
	struct thread_sample unknown[MAX_SAMPLES_AT_ONCE];
	size_t unknown_count = 0;

	for (size_t i = 0; i < count; i++) {
		hashes[i] = stacks_hash(stacks, samples[i].sample, samples[i].thread, salts[i]);
		table_prefetch_slot(&items->memo, hashes[i]);
	}
	for (size_t i = 0; i < count; i++) {
		found[i] = table_get(&items->memo, hashes[i]);
		if (found[i])
			prefetch(found[i]);
		else
			unknown[unknown_count++] = samples[i];
	}
	if (!unknown_count)
		return;
	resolver_prefetch(&stacks->resolver, unknown, unknown_count, stacks->options.max_stack);
	for (size_t i = 0; i < count; i++) {
		if (found[i] || (found[i] = table_get(&items->memo, hashes[i])))
			continue;
		found[i] = items->of(items->context, i,
				     stacks_build(stacks, samples[i].sample, samples[i].thread));
		stack_memo_add(&items->memo, hashes[i], found[i], items->count);
	}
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
