#include "ui/inspect/header-machine.h"

#include "util/base/ranges.h"
#include "util/data/sizes.h"

static void add_siblings(struct strbuf *out, const char *kind, const struct string_list *lists)
{
	vector_for_each(list, &lists->strings)
		strbuf_addf(out, "# sibling %-7s : %s\n", kind, *list);
}

void header_add_cpu_topology(struct strbuf *out, const struct features *features)
{
	add_siblings(out, "sockets", &features->socket_siblings);
	add_siblings(out, "dies", &features->die_siblings);
	add_siblings(out, "threads", &features->core_siblings);
	if (!features->cpu_places.count)
		strbuf_add_text(out, "# Core ID and Socket ID information is not available\n");
	for (size_t cpu = 0; cpu < features->cpu_places.count; cpu++) {
		const struct cpu_place *place = &features->cpu_places.items[cpu];

		strbuf_addf(out, "# CPU %zu: Core ID %d, ", cpu, place->core);
		if (features->die_siblings.strings.count)
			strbuf_addf(out, "Die ID %d, ", place->die);
		strbuf_addf(out, "Socket ID %d\n", place->socket);
	}
}

void header_add_numa_topology(struct strbuf *out, const struct features *features)
{
	vector_for_each(node, &features->numa_nodes) {
		strbuf_addf(out,
			    "# node%u meminfo  : total = %" PRIu64 " kB, free = %" PRIu64 " kB\n",
			    node->number, node->total_kb, node->free_kb);
		strbuf_addf(out, "# node%u cpu list : %s\n", node->number, node->cpu_list);
	}
}

void header_add_caches(struct strbuf *out, const struct features *features)
{
	strbuf_add_text(out, "# CPU cache info:\n");
	vector_for_each(cache, &features->caches)
		strbuf_addf(out, "#  L%u %-15s %8s [%s]\n", cache->level, cache->type, cache->size,
			    cache->cpu_list);
}

void header_add_memory_topology(struct strbuf *out, const struct features *features)
{
	strbuf_addf(out, "# memory nodes (nr %zu, block size 0x%" PRIx64 "):\n",
		    features->memory_nodes.count, features->memory_block_size);
	vector_for_each(node, &features->memory_nodes) {
		struct range_writer runs = { .out = out };
		uint64_t blocks = 0;

		vector_for_each(word, &node->bitmap)
			blocks += (uint64_t)__builtin_popcountll(*word);
		strbuf_addf(out, "#  %3" PRIu64 " [", node->number);
		add_whole_size(out, blocks * features->memory_block_size);
		strbuf_add_text(out, "]: ");
		for (size_t i = 0; i < node->bitmap.count; i++)
			range_writer_add_bits(&runs, 64 * i, node->bitmap.items[i]);
		range_writer_finish(&runs);
		strbuf_add_char(out, '\n');
	}
}

void header_add_hybrid_topology(struct strbuf *out, const struct features *features)
{
	strbuf_add_text(out, "# hybrid cpu system:\n");
	vector_for_each(pmu, &features->hybrid_pmus)
		strbuf_addf(out, "# %s cpu list : %s\n", pmu->name, pmu->cpu_list);
}
