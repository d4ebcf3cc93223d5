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
	prefetch(resolver_slot(resolver, thread, address));
}

static inline void prefetch_frame(struct resolver *resolver, const struct thread *thread,
				  uint64_t address)
{
	const struct resolved_address *slot = resolver_slot(resolver, thread, address);
	const enum cpu_mode likely_mode = address >> 63 ? MODE_KERNEL : MODE_USER;

	if (slot->address == address)
		prefetch(slot->frame);
	else if (!callchain_value_is_marker(address))
		frames_prefetch(&resolver->frames,
				machine_find_map(resolver->machine, thread, likely_mode, address),
				address);
}

static inline __attribute__((always_inline)) void
for_each_address(struct resolver *resolver, const struct sighting *run, size_t count, size_t depth,
		 void (*visit)(struct resolver *, const struct thread *, uint64_t address))
{
	for (const struct sighting *seen = run; seen < run + count; seen++) {
		const size_t length = MIN(seen->sample->callchain_length, depth);

		/* A chain starts with a marker, and then the sample's own address. */
		visit(resolver, seen->thread, seen->sample->ip);
		for (size_t i = 2; i < length; i++)
			visit(resolver, seen->thread, seen->sample->callchain[i]);
	}
}

void resolver_prefetch(struct resolver *resolver, const struct sighting *run, size_t count,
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

bool chain_add_recorded(const struct chain_builder *chain, size_t first, size_t end)
{
	const struct sample *sample = chain->sample;
	enum cpu_mode mode = MODE_USER;
	bool is_caller = false; /* each mode's first address is where it was interrupted */

	for (size_t i = 0; i < end; i++) {
		const uint64_t value = sample->callchain[i];

		if (UNLIKELY(callchain_value_is_marker(value))) {
			if (value == CONTEXT_USER_DEFERRED)
				break;
			mode = mode_of_marker(value);
			is_caller = false;
			continue;
		}
		if (i >= first) {
			struct callchain_node *node = chain_add(chain, mode, value, is_caller);

			if (!node)
				return false;
			if (UNLIKELY(sample->callchain_maps) && mode == MODE_USER) {
				node->map = sample->callchain_maps[i];
				node->frame = frames_intern(&chain->resolver->frames, node->map,
							    mode, value, is_caller);
			}
		}
		is_caller = true;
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
