#include "util/c2c/nodes.h"

#define NOT_LOOKED_UP INT16_MIN

static int16_t look_up(const struct features *features, uint64_t cpu)
{
	for (size_t i = 0; i < MIN(features->numa_nodes.count, INT16_MAX); i++) {
		if (ranges_contain(&features->numa_nodes.items[i].cpus, cpu))
			return (int16_t)i;
	}
	return -1;
}

int16_t cpu_nodes_find(struct cpu_nodes *nodes, int32_t cpu)
{
	if (cpu < 0)
		return -1;
	while (nodes->of_cpu.count <= (size_t)cpu)
		vector_push(&nodes->of_cpu, NOT_LOOKED_UP);
	if (nodes->of_cpu.items[cpu] == NOT_LOOKED_UP)
		nodes->of_cpu.items[cpu] = look_up(nodes->features, (uint64_t)cpu);
	return nodes->of_cpu.items[cpu];
}

const struct memory_node *memory_node_of(const struct features *features, uint64_t address)
{
	if (!features->memory_block_size)
		return NULL;

	const uint64_t block = address / features->memory_block_size;

	vector_for_each(node, &features->memory_nodes) {
		if (block / 64 < node->bitmap.count &&
		    (node->bitmap.items[block / 64] & BIT(block % 64)))
			return node;
	}
	return NULL;
}
