/* The NUMA nodes of CPUs and of physical memory. */
#pragma once

#include "util/data/features.h"

struct cpu_nodes {
	const struct features *features;
	VECTOR(int16_t) of_cpu; /* filled as CPUs are met */
};

static inline void cpu_nodes_init(struct cpu_nodes *nodes, const struct features *features)
{
	*nodes = (struct cpu_nodes){ .features = features };
}

static inline void cpu_nodes_deinit(struct cpu_nodes *nodes)
{
	vector_deinit(&nodes->of_cpu);
}

/* An index into features->numa_nodes, or -1. */
int16_t cpu_nodes_find(struct cpu_nodes *nodes, int32_t cpu);

/* The node that owns a physical address, or NULL. */
const struct memory_node *memory_node_of(const struct features *features, uint64_t address);
