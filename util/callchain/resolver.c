#include "util/callchain/resolver.h"

const struct resolved_address *resolver_look_up(struct resolver *resolver,
						struct resolved_address *slot,
						const struct thread *thread, enum cpu_mode mode,
						uint64_t address, bool is_return_address)
{
	slot->map = machine_find_map(resolver->machine, thread, mode, address);
	slot->frame = frames_intern(&resolver->frames, slot->map, mode, address, is_return_address);
	if (slot->map) {
		bool *seen = vector_at(&resolver->seen_dsos, slot->map->dso->index);

		if (!*seen)
			dso_prefetch(slot->map->dso);
		*seen = true;
	}
	return slot;
}

static inline void prefetch_slot(struct resolver *resolver, const struct thread *thread,
				 uint64_t address)
{
	prefetch(resolver_slot(resolver, thread->process->maps.version, address));
}

static inline void prefetch_frame(struct resolver *resolver, const struct thread *thread,
				  uint64_t address)
{
	const struct resolved_address *slot =
		resolver_slot(resolver, thread->process->maps.version, address);
	const enum cpu_mode likely_mode = address >> 63 ? MODE_KERNEL : MODE_USER;

	if (slot->address == address)
		prefetch(slot->frame);
	else if (!callchain_value_is_marker(address))
		frames_prefetch(&resolver->frames,
				machine_find_map(resolver->machine, thread, likely_mode, address),
				address);
}

static inline __attribute__((always_inline)) void
for_each_address(struct resolver *resolver, const struct thread_sample *run, size_t count,
		 size_t depth,
		 void (*visit)(struct resolver *, const struct thread *, uint64_t address))
{
	for (const struct thread_sample *seen = run; seen < run + count; seen++) {
		const size_t length = MIN(seen->sample->callchain_length, depth);

		/* A chain starts with a marker, and then the sample's own address. */
		visit(resolver, seen->thread, seen->sample->ip);
		for (size_t i = 2; i < length; i++)
			visit(resolver, seen->thread, seen->sample->callchain[i]);
	}
}

void resolver_prefetch(struct resolver *resolver, const struct thread_sample *run, size_t count,
		       size_t depth)
{
	if (count < 2)
		return;
	for_each_address(resolver, run, count, depth, prefetch_slot);
	for_each_address(resolver, run, count, depth, prefetch_frame);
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
			node->frame = frames_intern(&resolver->frames, maps[i], mode, values[i],
						    is_caller);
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
