#include "util/record/topology.h"

#include "util/data/pack.h"
#include "util/events/pmu.h"

#define CPU_FOLDER "%s/devices/system/cpu/cpu%" PRIu32
#define NODE_FOLDERS "%s/devices/system/node/node[0-9]*"

/* Each set of CPUs is listed once, by the first CPU in it. */
static bool leads(uint32_t cpu, struct strbuf *list)
{
	return list->length && strtoul(strbuf_text(list), NULL, 10) == cpu;
}

static void pack_siblings(struct strbuf *out, uint32_t cpus, const char *file)
{
	AUTO_STRBUF struct strbuf list = { 0 };
	const size_t count = pack_count(out);

	for (uint32_t cpu = 0; cpu < cpus; cpu++) {
		system_text(&list, CPU_FOLDER "/topology/%s", sysfs_root(), cpu, file);
		if (leads(cpu, &list)) {
			pack_count_one(out, count);
			pack_string(out, strbuf_text(&list));
		}
	}
}

static void pack_place(struct strbuf *out, uint32_t cpu, const char *file)
{
	pack_u32(out,
		 (uint32_t)system_number(-1, CPU_FOLDER "/topology/%s", sysfs_root(), cpu, file));
}

static void describe_cpus(struct description *description, uint32_t cpus)
{
	struct strbuf *out = description_begin(description, FEATURE_CPU_TOPOLOGY);

	pack_siblings(out, cpus, "core_siblings_list");
	pack_siblings(out, cpus, "thread_siblings_list");
	for (uint32_t cpu = 0; cpu < cpus; cpu++) {
		pack_place(out, cpu, "core_id");
		pack_place(out, cpu, "physical_package_id");
	}
	if (system_number(-1, CPU_FOLDER "/topology/die_id", sysfs_root(), 0) < 0)
		return;
	pack_siblings(out, cpus, "die_cpus_list");
	for (uint32_t cpu = 0; cpu < cpus; cpu++)
		pack_place(out, cpu, "die_id");
}

static void pack_cache(struct strbuf *out, const char *folder)
{
	static const char *const numbers[] = { "level", "coherency_line_size", "number_of_sets",
					       "ways_of_associativity" };
	static const char *const texts[] = { "type", "size", "shared_cpu_list" };
	AUTO_STRBUF struct strbuf text = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		pack_u32(out, (uint32_t)system_number(0, "%s/%s", folder, numbers[i]));
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		system_text(&text, "%s/%s", folder, texts[i]);
		pack_string(out, strbuf_text(&text));
	}
}

static void describe_caches(struct description *description, uint32_t cpus)
{
	AUTO_STRBUF struct strbuf sharers = { 0 };
	struct strbuf *out = description_begin(description, FEATURE_CACHE);

	pack_u32(out, SECTION_VERSION);

	const size_t count = pack_count(out);

	for (uint32_t cpu = 0; cpu < cpus; cpu++) {
		AUTO_GLOB glob_t caches =
			system_glob(CPU_FOLDER "/cache/index*", sysfs_root(), cpu);

		for (size_t i = 0; i < caches.gl_pathc; i++) {
			system_text(&sharers, "%s/shared_cpu_list", caches.gl_pathv[i]);
			if (leads(cpu, &sharers)) {
				pack_count_one(out, count);
				pack_cache(out, caches.gl_pathv[i]);
			}
		}
	}
}

static int compare_numbered(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static glob_t find_nodes(void)
{
	const glob_t nodes = system_glob(NODE_FOLDERS, sysfs_root());

	if (nodes.gl_pathc)
		qsort(nodes.gl_pathv, nodes.gl_pathc, sizeof(char *), compare_numbered);
	return nodes;
}

static void describe_nodes(struct description *description)
{
	static const char *const amounts[] = { "MemTotal", "MemFree" };
	AUTO_GLOB glob_t nodes = find_nodes();
	AUTO_STRBUF struct strbuf text = { 0 };

	if (!nodes.gl_pathc)
		return;

	struct strbuf *out = description_begin(description, FEATURE_NUMA_TOPOLOGY);

	pack_u32(out, (uint32_t)nodes.gl_pathc);
	for (size_t i = 0; i < nodes.gl_pathc; i++) {
		AUTO_FREE char *meminfo = xasprintf("%s/meminfo", nodes.gl_pathv[i]);

		pack_u32(out, (uint32_t)path_last_number(nodes.gl_pathv[i]));
		for (size_t amount = 0; amount < ARRAY_SIZE(amounts); amount++) {
			system_field(&text, meminfo, amounts[amount]);
			pack_u64(out, strtoull(strbuf_text(&text), NULL, 10));
		}
		system_text(&text, "%s/cpulist", nodes.gl_pathv[i]);
		pack_string(out, strbuf_text(&text));
	}
}

static void describe_hybrid_cores(struct description *description)
{
	AUTO_GLOB glob_t pmus = pmus_of_hybrid_cores();
	AUTO_STRBUF struct strbuf cpus = { 0 };

	if (!pmus.gl_pathc)
		return;

	struct strbuf *out = description_begin(description, FEATURE_HYBRID_TOPOLOGY);

	pack_u32(out, (uint32_t)pmus.gl_pathc);
	for (size_t i = 0; i < pmus.gl_pathc; i++) {
		system_text(&cpus, "%s/cpus", pmus.gl_pathv[i]);
		pack_string(out, pmu_name(pmus.gl_pathv[i]));
		pack_string(out, strbuf_text(&cpus));
	}
}

void describe_topology(struct description *description, const struct ranges *online_cpus)
{
	AUTO_STRBUF struct strbuf present = { 0 };
	struct strbuf *counts = description_begin(description, FEATURE_NRCPUS);
	uint64_t online = 0;

	system_text(&present, "%s/devices/system/cpu/present", sysfs_root());

	const uint64_t last =
		MAX(path_last_number(strbuf_text(&present)), vector_last(&online_cpus->list)->last);
	const uint32_t available = (uint32_t)MIN(last + 1, LIMIT_CPUS);

	vector_for_each(range, &online_cpus->list)
		online += range->last - range->first + 1;
	pack_u32(counts, available);
	pack_u32(counts, (uint32_t)online);
	describe_cpus(description, available);
	describe_caches(description, available);
	describe_nodes(description);
	describe_hybrid_cores(description);
}

static void pack_blocks(struct strbuf *out, const char *node)
{
	AUTO_GLOB glob_t blocks = system_glob("%s/memory[0-9]*", node);
	uint64_t bits = 0;

	for (size_t i = 0; i < blocks.gl_pathc; i++)
		bits = MAX(bits, path_last_number(blocks.gl_pathv[i]) + 1);

	const size_t words = howmany(bits, 64);
	AUTO_FREE uint64_t *bitmap = xcalloc(words + 1, sizeof(uint64_t));

	for (size_t i = 0; i < blocks.gl_pathc; i++) {
		const uint64_t block = path_last_number(blocks.gl_pathv[i]);

		bitmap[block / 64] |= BIT(block % 64);
	}
	pack_u64(out, path_last_number(node));
	pack_u64(out, bits);
	pack_u64(out, bits);
	strbuf_add(out, bitmap, words * sizeof(uint64_t));
}

void describe_memory_blocks(struct description *description)
{
	AUTO_GLOB glob_t nodes = find_nodes();
	AUTO_STRBUF struct strbuf block_size = { 0 };

	if (!system_text(&block_size, "%s/devices/system/memory/block_size_bytes", sysfs_root()))
		return;

	struct strbuf *out = description_begin(description, FEATURE_MEM_TOPOLOGY);

	pack_u64(out, SECTION_VERSION);
	pack_u64(out, strtoull(strbuf_text(&block_size), NULL, 16));
	pack_u64(out, nodes.gl_pathc);
	for (size_t i = 0; i < nodes.gl_pathc; i++)
		pack_blocks(out, nodes.gl_pathv[i]);
}
