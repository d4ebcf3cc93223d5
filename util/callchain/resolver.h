/* From a thread's virtual addresses to frames, through a cache of the latest ones. */
#pragma once

#include "util/callchain/cursor.h"
#include "util/machine/machine.h"
#include "util/session/session.h"

struct resolved_address {
	uint64_t address, context;
	const struct map *map;
	const struct frame *frame;
	const struct unwind_rule *rule; /* NULL until the unwinder has asked */
};

/* One thread's. */
struct resolver {
	const struct machine *machine;
	struct frames *frames;
	struct frame_pool *pool; /* a worker's, whose frames stay unlisted; else NULL */
	struct resolved_address *cache;
	int cache_bits;
};

void resolver_init(struct resolver *resolver, const struct session *session, struct frames *frames);
void resolver_deinit(struct resolver *resolver);

/* Empties the cache. */
void resolver_forget(struct resolver *resolver);

/* Lists a frame of code, whose binary's symbols are then read while the samples are. */
static inline void frames_list_code(struct frames *frames, const struct frame *frame)
{
	if (LIKELY(frame->index != UNLISTED))
		return;
	if (frame->dso)
		dso_prefetch(frame->dso);
	frames_list(frames, frame);
}

/* Past the cache, for an address whose map is known. That may be NULL. */
const struct frame *resolver_find_frame(struct resolver *resolver, const struct map *map,
					enum cpu_mode mode, uint64_t address,
					bool is_return_address);

struct resolved_address *resolver_look_up(struct resolver *resolver, struct resolved_address *slot,
					  const struct thread *thread, enum cpu_mode mode,
					  uint64_t address, bool is_return_address);

/* An address's place in the cache. It is known without its mode, so it can be fetched ahead. */
static inline struct resolved_address *resolver_slot(struct resolver *resolver,
						     uint64_t user_version, uint64_t address)
{
	const uint64_t space = address >> 63 ? 0 : user_version << 48;

	return &resolver->cache[hash_to_place(address + space, resolver->cache_bits)];
}

/*
 * Starts fetching what it takes to resolve the addresses of these samples: their own, and up to
 * `depth` of each chain.
 */
void resolver_prefetch(struct resolver *resolver, const struct thread_sample *run, size_t count,
		       size_t depth);

/* A thread's addresses in one mode, as they are mapped now. */
struct address_space {
	const struct thread *thread;
	enum cpu_mode mode;
	uint64_t user_version, context;
};

static inline struct address_space resolver_space(const struct resolver *resolver,
						  const struct thread *thread, enum cpu_mode mode)
{
	const uint64_t user_version = thread->process->maps.version;
	const uint64_t version =
		mode == MODE_USER ? user_version : resolver->machine->kernel_version;

	/* The context is never 0, which an unused slot has. */
	return (struct address_space){ thread, mode, user_version,
				       (version + 1) << 4 | (uint64_t)mode << 1 };
}

/* The result lasts until the next call. */
static inline struct resolved_address *resolver_resolve_in(struct resolver *resolver,
							   struct address_space space,
							   uint64_t address, bool is_return_address)
{
	const uint64_t context = space.context | is_return_address;
	struct resolved_address *slot = resolver_slot(resolver, space.user_version, address);

	if (LIKELY(slot->address == address && slot->context == context))
		return slot;
	slot->address = address;
	slot->context = context;
	return resolver_look_up(resolver, slot, space.thread, space.mode, address,
				is_return_address);
}

/* The same for a lone address. */
static inline struct resolved_address *resolver_resolve(struct resolver *resolver,
							const struct thread *thread,
							enum cpu_mode mode, uint64_t address,
							bool is_return_address)
{
	return resolver_resolve_in(resolver, resolver_space(resolver, thread, mode), address,
				   is_return_address);
}

/* A cursor being filled for one sample. */
struct chain_builder {
	struct resolver *resolver;
	struct callchain_cursor *cursor;
	const struct sample *sample;
	const struct thread *thread;
	size_t most_nodes;
};

/* Returns the new node, or NULL when the cursor is full, which is then the stack's end. */
static inline struct callchain_node *chain_add_resolved(const struct chain_builder *chain,
							const struct resolved_address *resolved)
{
	if (UNLIKELY(chain->cursor->nodes.count >= chain->most_nodes)) {
		chain->cursor->end = STACK_END_DEPTH_LIMIT;
		return NULL;
	}
	vector_reserve(&chain->cursor->nodes, chain->cursor->nodes.count + 1);

	struct callchain_node *node = &chain->cursor->nodes.items[chain->cursor->nodes.count++];

	*node = (struct callchain_node){ resolved->address, resolved->map, resolved->frame };
	return node;
}

static inline struct callchain_node *chain_add(const struct chain_builder *chain,
					       enum cpu_mode mode, uint64_t address,
					       bool is_return_address)
{
	return chain_add_resolved(chain, resolver_resolve(chain->resolver, chain->thread, mode,
							  address, is_return_address));
}

/* For an address whose mode is not recorded. */
static inline struct callchain_node *chain_add_branch_end(const struct chain_builder *chain,
							  uint64_t address)
{
	return chain_add(chain,
			 machine_mode_of_address(chain->resolver->machine, chain->thread, address),
			 address, false);
}

/* The last node was placed at a call, but a signal handler returns to a trampoline's first byte. */
static inline void chain_mark_trampoline(const struct chain_builder *chain)
{
	chain_add(chain, MODE_USER,
		  chain->cursor->nodes.items[--chain->cursor->nodes.count].address + 1, false);
}

/* Adds the values of the recorded chain from `first` up to `end`. False if the cursor filled up. */
bool chain_add_recorded(const struct chain_builder *chain, size_t first, size_t end);

/* The place of the recorded chain's user marker, or its length if it has none. */
size_t callchain_user_marker(const struct sample *sample);
