/* What a recording says of the machine and of itself. Strings are printable, or NULL if absent. */
#pragma once

#include "util/base/ranges.h"
#include "util/data/file-note.h"
#include "util/data/stored-symbols.h"

struct string_list {
	VECTOR(const char *) strings;
};

struct recorded_binary {
	const char *path; /* as recorded, not printable */
	struct build_id build_id;
	enum cpu_mode mode;
	int32_t pid; /* -1 for the host */
	bool has_note;
	struct file_note note;
};

struct cpu_place {
	int32_t core, socket, die; /* die is -1 if not recorded */
};

struct numa_node {
	uint32_t number;
	uint64_t total_kb, free_kb;
	const char *cpu_list;
	struct ranges cpus;
};

struct memory_node {
	uint64_t number;
	VECTOR(uint64_t) bitmap; /* of blocks of memory_block_size */
};

struct cpu_cache {
	uint32_t level, line_size, sets, ways;
	const char *type, *size, *cpu_list;
};

struct pmu_mapping {
	uint32_t type;
	const char *name;
};

struct pmu_capability {
	const char *pmu, *name, *value;
};

struct hybrid_pmu {
	const char *name, *cpu_list;
};

struct features {
	uint64_t present[FEATURE_BITS / 64];
	size_t unknown_count;

	const char *hostname, *os_release, *perf_version, *arch, *cpu_description, *cpu_id;
	uint32_t cpus_available, cpus_online;
	uint64_t total_memory_kb;
	struct string_list command_line;
	VECTOR(struct recorded_binary) binaries;
	struct stored_symbols stored_symbols;

	struct string_list socket_siblings, core_siblings, die_siblings;
	VECTOR(struct cpu_place) cpu_places;
	VECTOR(struct numa_node) numa_nodes;
	uint64_t memory_block_size;
	VECTOR(struct memory_node) memory_nodes;
	VECTOR(struct cpu_cache) caches;
	uint32_t cache_line_size; /* FEATURE_CLN_SIZE alone; see features_cache_line_size() */

	VECTOR(struct pmu_mapping) pmus;
	VECTOR(struct pmu_capability) capabilities;
	VECTOR(struct hybrid_pmu) hybrid_pmus;

	uint64_t first_sample_time, last_sample_time; /* 0 if not known */
	uint64_t clock_resolution;
	struct {
		uint32_t id;
		uint64_t wall_time, clock_time;
	} clock;
	struct {
		uint32_t type, level, ratio, ring_size;
	} compression;
	uint64_t directory_version;
	uint32_t elf_machine;

	struct arena arena;
};

static inline bool features_has(const struct features *features, unsigned feature)
{
	return features->present[feature / 64] & BIT(feature % 64);
}

void features_deinit(struct features *features);

/* "CPU_TOPOLOGY", or NULL for a feature that we do not know. */
const char *feature_name(unsigned feature);

/* Whether features_read() takes anything from it. */
bool feature_is_needed(unsigned feature);

/* Reads one feature's contents, but not the tracing data's. Some name or group the events. */
MUST_CHECK struct error *features_read(struct features *features, struct events *events,
				       unsigned feature, struct cursor contents);

/* Reads one entry of the build-id table, from its record header on. False if it is damaged. */
bool recorded_binary_read(struct cursor *entries, struct recorded_binary *binary);

/* The recording machine's: from CLN_SIZE, else from its caches, else 64. A power of two. */
uint32_t features_cache_line_size(const struct features *features);

/* The ELF machine (EM_*) of the recording's kernel, or EM_NONE if it does not say. */
unsigned features_elf_machine(const struct features *features);

/* A PMU capability such as "branches", from whichever PMU has it; NULL if none does. */
const char *features_capability(const struct features *features, const char *name);
