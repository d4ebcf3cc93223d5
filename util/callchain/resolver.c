#include "util/callchain/resolver.h"

#define MOST_FETCHED_FRAMES 256
#define FEWEST_CACHE_BITS 6
#define MOST_CACHE_BITS 14
#define RECORDED_BYTES_PER_SLOT 64

/* A short recording has few addresses, and would spend much of its time on a large cache. */
static int cache_bits_for(const struct recording *recording)
{
	const uint64_t size = recording_size(recording) ?: UINT64_MAX;

	return MIN(
		64 - __builtin_clzll(size / RECORDED_BYTES_PER_SLOT | BIT(FEWEST_CACHE_BITS - 1)),
		MOST_CACHE_BITS);
}

void resolver_init(struct resolver *resolver, const struct session *session, struct frames *frames)
{
	const int bits = cache_bits_for(session->recording);

	*resolver = (struct resolver){ &session->machine, frames,
				       .cache = xcalloc_dense(sizeof(*resolver->cache) << bits),
				       .cache_bits = bits };
}

void resolver_deinit(struct resolver *resolver)
{
	free(resolver->cache);
}

void resolver_forget(struct resolver *resolver)
{
	memset(resolver->cache, 0, sizeof(*resolver->cache) << resolver->cache_bits);
}

const struct frame *resolver_find_frame(struct resolver *resolver, const struct map *map,
					enum cpu_mode mode, uint64_t address,
					bool is_return_address)
{
	struct frames *frames = resolver->frames;
	const struct frame *frame = frames_find(frames, resolver->pool ?: &frames->pool, map, mode,
						address, is_return_address);

	if (!resolver->pool)
		frames_list_code(frames, frame);
	return frame;
}

struct resolved_address *resolver_look_up(struct resolver *resolver, struct resolved_address *slot,
					  const struct thread *thread, enum cpu_mode mode,
					  uint64_t address, bool is_return_address)
{
	slot->rule = NULL;
	slot->map = machine_find_map(resolver->machine, thread, mode, address);
	slot->frame = resolver_find_frame(resolver, slot->map, mode, address, is_return_address);
	return slot;
}

struct fetching {
	struct resolver *resolver;
	uint64_t keys[MOST_FETCHED_FRAMES]; /* of the frames that the cache lacks */
	size_t count;
};

static inline void prefetch_slot(struct fetching *fetching, const struct thread *thread,
				 uint64_t address)
{
	prefetch(resolver_slot(fetching->resolver, thread->process->maps.version, address));
}

static inline void prefetch_key(struct fetching *fetching, const struct thread *thread,
				uint64_t address)
{
	struct resolver *resolver = fetching->resolver;
	const enum cpu_mode likely_mode = address >> 63 ? MODE_KERNEL : MODE_USER;

	if (resolver_slot(resolver, thread->process->maps.version, address)->address == address ||
	    callchain_value_is_marker(address) || fetching->count == MOST_FETCHED_FRAMES)
		return;

	const uint64_t key = frame_key(
		machine_find_map(resolver->machine, thread, likely_mode, address), address);

	shared_table_prefetch_slot(&resolver->frames->by_address, key);
	fetching->keys[fetching->count++] = key;
}

static inline __attribute__((always_inline)) void
for_each_address(struct fetching *fetching, const struct thread_sample *run, size_t count,
		 size_t depth,
		 void (*visit)(struct fetching *, const struct thread *, uint64_t address))
{
	for (const struct thread_sample *seen = run; seen < run + count; seen++) {
		const size_t length = MIN(seen->sample->callchain_length, depth);

		/* A chain starts with a marker, and then the sample's own address. */
		visit(fetching, seen->thread, seen->sample->ip);
		for (size_t i = 2; i < length; i++)
			visit(fetching, seen->thread, seen->sample->callchain[i]);
	}
}

void resolver_prefetch(struct resolver *resolver, const struct thread_sample *run, size_t count,
		       size_t depth)
{
	struct fetching fetching;

	if (count < 2)
		return;
	fetching.resolver = resolver;
	fetching.count = 0;
	for_each_address(&fetching, run, count, depth, prefetch_slot);
	for_each_address(&fetching, run, count, depth, prefetch_key);
	for (size_t i = 0; i < fetching.count; i++)
		prefetch(shared_table_get(&resolver->frames->by_address, fetching.keys[i]));
}

static enum cpu_mode mode_of_marker(uint64_t marker)
{
	switch (marker) {
	case (uint64_t)PERF_CONTEXT_USER:
		return MODE_USER;
	case (uint64_t)PERF_CONTEXT_KERNEL:
		return MODE_KERNEL;
	case (uint64_t)PERF_CONTEXT_HV:
		return MODE_HYPERVISOR;
	case (uint64_t)PERF_CONTEXT_GUEST_KERNEL:
		return MODE_GUEST_KERNEL;
	case (uint64_t)PERF_CONTEXT_GUEST_USER:
		return MODE_GUEST_USER;
	default:
		return MODE_UNKNOWN;
	}
}

/* Adds the chain's values from `first` to `end`, none of which is a marker. */
static void add_addresses(const struct chain_builder *chain, enum cpu_mode mode, size_t first,
			  size_t end, bool is_caller)
{
	struct resolver *resolver = chain->resolver;
	const struct address_space space = resolver_space(resolver, chain->thread, mode);
	const unaligned_u64 *values = chain->sample->callchain;
	const struct map *const *maps = mode == MODE_USER && chain->sample->has_joined_maps
						? resolver->machine->joined_maps.items
						: NULL;

	vector_reserve(&chain->cursor->nodes, chain->cursor->nodes.count + end - first);

	struct callchain_node *node = chain->cursor->nodes.items + chain->cursor->nodes.count;

	chain->cursor->nodes.count += end - first;
	for (size_t i = first; i < end; i++, node++, is_caller = true) {
		const struct resolved_address *resolved =
			resolver_resolve_in(resolver, space, values[i], is_caller);

		*node = (struct callchain_node){ resolved->address, resolved->map,
						 resolved->frame };
		if (UNLIKELY(maps)) {
			node->map = maps[i];
			node->frame =
				resolver_find_frame(resolver, maps[i], mode, values[i], is_caller);
		}
	}
}

bool chain_add_recorded(const struct chain_builder *chain, size_t first, size_t end)
{
	const unaligned_u64 *values = chain->sample->callchain;
	enum cpu_mode mode = MODE_USER;

	/* Each turn takes the addresses up to a marker, and then that. */
	for (size_t start = 0, stop = 0; start < end; start = ++stop) {
		while (stop < end && !callchain_value_is_marker(values[stop]))
			stop++;

		const size_t from = MAX(start, first);

		if (from < stop) {
			const size_t room = chain->most_nodes -
					    MIN(chain->most_nodes, chain->cursor->nodes.count);

			/* Each mode's first address is where it was interrupted. */
			add_addresses(chain, mode, from, from + MIN(stop - from, room),
				      from > start);
			if (room < stop - from) {
				chain->cursor->end = STACK_END_DEPTH_LIMIT;
				return false;
			}
		}
		if (stop == end || values[stop] == CONTEXT_USER_DEFERRED)
			break;
		mode = mode_of_marker(values[stop]);
	}
	return true;
}

size_t callchain_user_marker(const struct sample *sample)
{
	size_t at = 0;

	while (at < sample->callchain_length &&
	       sample->callchain[at] != (uint64_t)PERF_CONTEXT_USER)
		at++;
	return at;
}
