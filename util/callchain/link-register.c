#include "util/callchain/link-register.h"

#include <elf.h>

uint64_t link_without_signature(const struct chain_builder *chain, uint64_t address)
{
	static const uint8_t address_bits[] = { 48, 47, 42, 39 };

	for (size_t i = 0; i < ARRAY_SIZE(address_bits); i++) {
		const uint64_t plain = address & (BIT(address_bits[i]) - 1);

		if (plain &&
		    resolver_resolve(chain->resolver, chain->thread, MODE_USER, plain - 1, false)
			    ->map)
			return plain;
	}
	return address & (BIT(address_bits[0]) - 1);
}

static bool returns_by_link_register(const struct unwind_rule *rule)
{
	for (size_t i = 0; i < rule->saved_count; i++) {
		if (rule->saved[i].number == ARM64_LINK_REGISTER)
			return false;
	}
	return rule->kind == RULE_STEP && rule->return_column == ARM64_LINK_REGISTER &&
	       !rule->is_signal_frame;
}

/* The place in the cursor of the innermost user frame, or past its end. */
static size_t first_user_node(const struct sample *sample)
{
	const size_t marker = callchain_user_marker(sample);
	size_t place = 0;

	for (size_t i = 0; i < marker; i++)
		place += !callchain_value_is_marker(sample->callchain[i]);
	return place;
}

/* Some rules start only after the prologue. But in recursion, one return address does repeat. */
static bool is_in_chain(struct unwind_rules *rules, const struct callchain_node *leaf,
			uint64_t caller)
{
	if (leaf[1].address != caller)
		return false;
	pthread_mutex_lock(&rules->lock);

	const struct symbol *function = frame_symbol(leaf->frame);
	const bool is_recursion = function && function == frame_symbol(leaf[1].frame);

	pthread_mutex_unlock(&rules->lock);
	return !is_recursion;
}

bool link_register_add_caller(struct unwind_rules *rules, unsigned kernel_machine,
			      const struct chain_builder *chain)
{
	const struct unwind_arch *arch =
		unwind_arch_of(kernel_machine, &chain->sample->user_registers);
	struct callchain_cursor *cursor = chain->cursor;
	const size_t place = first_user_node(chain->sample), count = cursor->nodes.count;
	uint64_t address;

	if (!arch || arch->machine != EM_AARCH64 || place >= count ||
	    !link_register_of(chain->sample, &address))
		return true;

	const struct callchain_node *leaf = &cursor->nodes.items[place];
	const struct unwind_rule *rule = frame_rule(rules, arch, leaf->frame);

	if (!returns_by_link_register(rule))
		return rule->kind != RULE_BINARY_MISSING;
	address = link_without_signature(chain, address);
	if (!address || (place + 1 < count && is_in_chain(rules, leaf, address)))
		return true;

	const struct resolved_address *caller =
		resolver_resolve(chain->resolver, chain->thread, MODE_USER, address, true);

	vector_add(&cursor->nodes);

	struct callchain_node *slot = &cursor->nodes.items[place + 1];

	memmove(slot + 1, slot, (count - place - 1) * sizeof(*slot));
	*slot = (struct callchain_node){ address, caller->map, caller->frame };
	if (cursor->nodes.count > chain->most_nodes) {
		cursor->nodes.count--;
		cursor->end = STACK_END_DEPTH_LIMIT;
	}
	return true;
}
