#include "util/callchain/stacks.h"

#include "util/callchain/chain-reader.h"
#include "util/callchain/fold.h"
#include "util/callchain/link-register.h"

#define SPARE_HASHES 16384
#define CHANGES_BETWEEN_TIDYING 16
#define NO_STACK_HASH 0
#define MOST_TRANSIENT_FRAMES 13000

/* What one thread needs to find stacks. */
struct stack_finder {
	struct chain_reader reader;
	struct fold_cache folded;
	struct frame_pool frames;
	struct arena arena;
	VECTOR(uint64_t) drafts; /* stacks that are yet to be looked up, one after another */
};

struct stacks {
	struct session *session;
	struct stack_options options;
	struct frames frames;
	struct unwind_rules rules;

	uint32_t count;
	VECTOR(const struct stack *) lone; /* without a chain, by the index of their leaf */
	struct arena arena;
	struct shared_table by_frames;
	struct shared_table by_chain; /* by hash_sample() */
	uint64_t tidy_version; /* that the machine's maps must reach before the next tidying */

	/* The owner's comes first, then each worker's. They are made when first needed. */
	struct stack_finder **finders;
	unsigned finder_count;
};

static struct stack_finder *finder_of(struct stacks *stacks, unsigned number)
{
	struct stack_finder *finder = stacks->finders[number];

	if (LIKELY(finder))
		return finder;
	finder = stacks->finders[number] = NEW(struct stack_finder);
	chain_reader_init(&finder->reader, stacks->session, &stacks->options, &stacks->frames,
			  &stacks->rules);
	if (number != STACKS_OWNER)
		finder->reader.resolver.pool = &finder->frames;
	return finder;
}

static struct chain_reader *own_reader(struct stacks *stacks)
{
	return &finder_of(stacks, STACKS_OWNER)->reader;
}

static void recycle_frames(void *context)
{
	struct stacks *stacks = context;

	if (stacks->frames.list.count >= MOST_TRANSIENT_FRAMES) {
		frames_deinit(&stacks->frames);
		resolver_forget(&own_reader(stacks)->resolver);
		unwind_rules_forget_frames(&stacks->rules);
	}
}

static void stacks_init(struct stacks *stacks, struct session *session,
			struct stack_options options)
{
	*stacks = (struct stacks){ session, options };
	stacks->finders = xcalloc(1 + session->options.jobs, sizeof(struct stack_finder *));
	stacks->finder_count = 1 + session->options.jobs;
}

struct stacks *stacks_create(struct session *session, const struct stack_options *options)
{
	struct stacks *stacks = NEW(struct stacks);

	stacks_init(stacks, session, *options);
	if (options->is_transient)
		session_add_tool(session, &(struct tool){ stacks, .tidy = recycle_frames });
	return stacks;
}

static void stacks_deinit(struct stacks *stacks)
{
	for (unsigned i = 0; i < stacks->finder_count; i++) {
		AUTO_FREE struct stack_finder *finder = stacks->finders[i];

		if (!finder)
			continue;
		chain_reader_deinit(&finder->reader);
		fold_cache_deinit(&finder->folded);
		arena_deinit(&finder->frames.arena);
		arena_deinit(&finder->arena);
		vector_deinit(&finder->drafts);
	}
	free(stacks->finders);
	unwind_rules_deinit(&stacks->rules);
	frames_deinit(&stacks->frames);
	vector_deinit(&stacks->lone);
	arena_deinit(&stacks->arena);
	shared_table_deinit(&stacks->by_frames);
	shared_table_deinit(&stacks->by_chain);
}

void stacks_destroy(struct stacks *stacks)
{
	stacks_deinit(stacks);
	free(stacks);
}

void stacks_clear(struct stacks *stacks)
{
	stacks_deinit(stacks);
	stacks_init(stacks, stacks->session, stacks->options);
}

const struct stack_options *stacks_options(const struct stacks *stacks)
{
	return &stacks->options;
}

struct frames *stacks_frames(struct stacks *stacks)
{
	return &stacks->frames;
}

size_t stacks_count(const struct stacks *stacks)
{
	return stacks->count;
}

static size_t size_of(const struct stack *stack)
{
	return sizeof(*stack) + stack->depth * sizeof(struct frame *);
}

/* All but the index. */
static size_t identity_size(const struct stack *stack)
{
	return size_of(stack) - offsetof(struct stack, leaf);
}

static bool same_stack(const void *item, const void *wanted)
{
	const struct stack *a = item, *b = wanted;

	return a->depth == b->depth && a->end == b->end &&
	       !memcmp(&a->leaf, &b->leaf, identity_size(a));
}

static uint64_t hash_stack(const struct stack *stack)
{
	return hash_bytes(&stack->leaf, identity_size(stack));
}

/* The caller fills in its frames. */
static struct stack *add_draft(struct stack_finder *finder, const struct frame *leaf, size_t depth,
			       enum stack_end end)
{
	const struct stack head = { UNLISTED, (uint32_t)depth, end, leaf };
	const size_t start = finder->drafts.count;

	finder->drafts.count += howmany(size_of(&head), sizeof(uint64_t));
	vector_reserve(&finder->drafts, finder->drafts.count);
	return memcpy(finder->drafts.items + start, &head, sizeof(head));
}

static struct found_stack find_draft(struct stacks *stacks, struct stack_finder *finder,
				     const struct stack *draft, uint64_t hash)
{
	if (stack_is_lone(draft))
		return (struct found_stack){ .leaf = draft->leaf };

	const struct stack *stack = shared_table_find(&stacks->by_frames, hash, same_stack, draft);

	if (!stack)
		stack = shared_table_add(&stacks->by_frames, hash,
					 arena_copy(&finder->arena, draft, size_of(draft)),
					 same_stack);
	return (struct found_stack){ stack };
}

static inline const struct stack *lone_stack(struct stacks *stacks, const struct frame *leaf)
{
	frames_list_code(&stacks->frames, leaf);

	const struct stack **lone = vector_at(&stacks->lone, leaf->index);

	if (!*lone)
		*lone = arena_copy(&stacks->arena, &(struct stack){ stacks->count++, .leaf = leaf },
				   sizeof(struct stack));
	return *lone;
}

const struct stack *stacks_list(struct stacks *stacks, struct found_stack found)
{
	struct stack *stack = (struct stack *)found.stack;

	if (!stack)
		return lone_stack(stacks, found.leaf);
	if (stack->index == UNLISTED) {
		for (size_t i = 0; i < stack->depth; i++)
			frames_list_code(&stacks->frames, stack->frames[i]);
		frames_list_code(&stacks->frames, stack->leaf);
		stack->index = stacks->count++;
	}
	return stack;
}

const struct stack *stacks_intern(struct stacks *stacks, const struct frame *leaf,
				  const struct frame *const *frames, size_t depth,
				  enum stack_end end)
{
	struct stack_finder *finder = finder_of(stacks, STACKS_OWNER);

	finder->drafts.count = 0;

	struct stack *draft = add_draft(finder, leaf, depth, end);

	for (size_t i = 0; i < depth; i++)
		draft->frames[i] = frames[i];
	return stacks_list(stacks, find_draft(stacks, finder, draft, hash_stack(draft)));
}

const struct frame *stacks_frame_at(struct stacks *stacks, const struct thread *thread,
				    enum cpu_mode mode, uint64_t address)
{
	return resolver_resolve(&own_reader(stacks)->resolver, thread, mode, address, false)->frame;
}

const struct callchain_cursor *
stacks_fill_cursor(struct stacks *stacks, const struct sample *sample, const struct thread *thread)
{
	return chain_reader_fill(own_reader(stacks), sample, thread);
}

const struct callchain_cursor *stacks_latest_cursor(struct stacks *stacks)
{
	return &own_reader(stacks)->cursor;
}

const struct callchain_cursor *stacks_fill_branch_history(struct stacks *stacks,
							  const struct sample *sample,
							  const struct thread *thread)
{
	return chain_reader_fill_history(own_reader(stacks), sample, thread);
}

static inline bool wants_chain(const struct stacks *stacks, const struct sample *sample)
{
	return stacks->options.max_stack && event_has_stacks(sample->event);
}

static inline const struct frame *leaf_of(struct stack_finder *finder,
					  const struct thread_sample *seen)
{
	return resolver_resolve(&finder->reader.resolver, seen->thread, seen->sample->mode,
				seen->sample->ip, false)
		->frame;
}

static const struct stack *draft_chain(struct stack_finder *finder,
				       const struct thread_sample *seen)
{
	const struct callchain_cursor *cursor =
		chain_reader_fill(&finder->reader, seen->sample, seen->thread);
	struct stack *draft =
		add_draft(finder, leaf_of(finder, seen), cursor->nodes.count, cursor->end);

	for (size_t i = 0; i < draft->depth; i++)
		draft->frames[i] = cursor->nodes.items[i].frame;
	return draft;
}

/* Chains with equal hashes have one stack. Some take more to tell, as stack copies do. */
static inline uint64_t hash_sample(const struct stacks *stacks, const struct thread_sample *seen)
{
	const struct sample *sample = seen->sample;

	if (!wants_chain(stacks, sample) || sample_has_stack_copy(sample) ||
	    sample->has_joined_maps || event_has_lbr_call_stack(sample->event))
		return NO_STACK_HASH;

	uint64_t link;
	uint64_t code = sample->ip ^
			hash_bytes(sample->callchain, sample->callchain_length * sizeof(uint64_t));
	/* From the low end: the mode, the user part, the depth limit and the kernel's maps. */
	const uint64_t kind = sample->mode | sample->user_part << 4 |
			      event_max_stack(sample->event) << 8 |
			      stacks->session->machine.kernel_version << 24;

	if (link_register_of(sample, &link))
		code = hash_pair(code, link);
	if (stored_stack_end(sample))
		code = hash_pair(code, stored_stack_end(sample));
	return hash_pair(hash_pair(code, kind), seen->thread->process->maps.version);
}

/* A sample whose hash has led to no stack. */
struct unknown_chain {
	struct found_stack *found;
	uint64_t sample_hash, stack_hash;
	size_t draft; /* its place in `drafts` */
};

static void find_unknown(struct stacks *stacks, struct stack_finder *finder,
			 const struct thread_sample *samples, struct unknown_chain *chains,
			 size_t count)
{
	size_t drafted = 0;

	resolver_prefetch(&finder->reader.resolver, samples, count, stacks->options.max_stack);
	finder->drafts.count = 0;
	for (size_t i = 0; i < count; i++) {
		if (!wants_chain(stacks, samples[i].sample)) {
			chains[i].found->leaf = leaf_of(finder, &samples[i]);
			continue;
		}
		unwind_prefetch_stack(samples[MIN(i + 1, count - 1)].sample);

		struct unknown_chain *chain = &chains[drafted++];

		*chain = chains[i];
		chain->draft = finder->drafts.count;
		chain->stack_hash = hash_stack(draft_chain(finder, &samples[i]));
		shared_table_prefetch_slot(&stacks->by_frames, chain->stack_hash);
	}
	for (size_t i = 0; i < drafted; i++)
		prefetch(shared_table_get(&stacks->by_frames, chains[i].stack_hash));
	for (const struct unknown_chain *chain = chains; chain < chains + drafted; chain++) {
		const struct stack *draft = (const void *)(finder->drafts.items + chain->draft);

		*chain->found = find_draft(stacks, finder, draft, chain->stack_hash);
		if (chain->found->stack && chain->sample_hash != NO_STACK_HASH)
			shared_table_add(&stacks->by_chain, chain->sample_hash,
					 (void *)chain->found->stack, NULL);
	}
}

/* Each change of a process's maps leaves its hashes behind. No worker is busy while the owner
 * finds. */
static void tidy(struct stacks *stacks)
{
	const struct machine *machine = &stacks->session->machine;
	const uint64_t version = machine->store.last_version + machine->kernel_version;

	if (LIKELY(version < stacks->tidy_version))
		return;
	stacks->tidy_version = version + CHANGES_BETWEEN_TIDYING;
	if (shared_table_count(&stacks->by_chain) > 2 * (size_t)stacks->count + SPARE_HASHES)
		shared_table_deinit(&stacks->by_chain);
	stacks_trim(stacks);
}

void stacks_trim(struct stacks *stacks)
{
	shared_table_trim(&stacks->by_chain);
	shared_table_trim(&stacks->by_frames);
	shared_table_trim(&stacks->frames.by_address);
}

/* In passes, each of which starts to fetch from memory what the next will read. */
void stacks_find(struct stacks *stacks, unsigned finder, const struct thread_sample *samples,
		 size_t count, struct found_stack *found)
{
	uint64_t hashes[MAX_SAMPLES_AT_ONCE];
	struct thread_sample unknown[MAX_SAMPLES_AT_ONCE];
	struct unknown_chain chains[MAX_SAMPLES_AT_ONCE];
	size_t unknown_count = 0;

	if (finder == STACKS_OWNER)
		tidy(stacks);
	if (stacks->options.folds_functions) {
		struct stack_finder *own = finder_of(stacks, finder);

		fold_samples(&own->folded, &own->reader.resolver, samples, count, found);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		hashes[i] = hash_sample(stacks, &samples[i]);
		shared_table_prefetch_slot(&stacks->by_chain, hashes[i]);
	}
	for (size_t i = 0; i < count; i++) {
		found[i] = (struct found_stack){ shared_table_get(&stacks->by_chain, hashes[i]) };
		if (found[i].stack)
			continue;
		chains[unknown_count] = (struct unknown_chain){ &found[i], hashes[i] };
		unknown[unknown_count++] = samples[i];
	}
	if (unknown_count)
		find_unknown(stacks, finder_of(stacks, finder), unknown, chains, unknown_count);
}

const struct stack *stacks_of_sample(struct stacks *stacks, const struct sample *sample,
				     const struct thread *thread)
{
	const struct thread_sample seen = { sample, (struct thread *)thread };

	if (!wants_chain(stacks, sample))
		return lone_stack(stacks, leaf_of(finder_of(stacks, STACKS_OWNER), &seen));

	const uint64_t hash = hash_sample(stacks, &seen);
	struct found_stack found = { shared_table_get(&stacks->by_chain, hash) };

	if (!found.stack) {
		tidy(stacks);
		find_unknown(stacks, finder_of(stacks, STACKS_OWNER), &seen,
			     &(struct unknown_chain){ &found, hash }, 1);
	}
	return stacks_list(stacks, found);
}

static bool unwinds(const struct stacks *stacks)
{
	return stacks->options.max_stack &&
	       recording_samples(stacks->session->recording, PERF_SAMPLE_STACK_USER);
}

bool stacks_suit_workers(const struct stacks *stacks)
{
	const struct stack_options *options = &stacks->options;

	/* Only the main thread can show the progress of a download. */
	if (unwinds(stacks) &&
	    (options->unwinder == UNWINDER_LIBUNWIND || dsos_may_download(stacks->session->dsos)))
		return false;
	return !options->stitch_lbr && !options->hide_runtime;
}

/* What the unwinder learns of generated code from one sample serves the next. */
bool stacks_suit_workers_in(const struct stacks *stacks, const struct thread *thread)
{
	return !(thread->process->has_jit_memory || thread->process->jit.dso) || !unwinds(stacks);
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
