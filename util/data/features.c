#include "util/data/features.h"

#include "util/base/text.h"

#include <elf.h>

#define DEFAULT_CACHE_LINE_SIZE 64
#define BUILD_ID_FIELD_SIZE 24

/* One feature's contents, and where they go. */
struct section {
	struct cursor bytes;
	struct features *features;
	struct events *events;
};

static struct cursor read_string_bytes(struct section *section)
{
	return cursor_split(&section->bytes, cursor_u32(&section->bytes));
}

static const char *read_string(struct section *section)
{
	const struct cursor text = read_string_bytes(section);

	return text_printable(&section->features->arena, (const char *)text.at, cursor_left(&text));
}

/* A count of items that each take at least so many bytes. */
static size_t read_count(struct section *section, size_t item_size)
{
	return cursor_count(&section->bytes, cursor_u32(&section->bytes), item_size);
}

static void read_list(struct section *section, struct string_list *list)
{
	for (size_t count = read_count(section, 4); count-- && !section->bytes.overrun;)
		vector_push(&list->strings, read_string(section));
}

/* It follows the path's padding. */
static bool read_file_note(struct cursor rest, const char *path, struct file_note *note)
{
	cursor_take(&rest, -(strlen(path) + 1) % sizeof(uint64_t) + sizeof(uint32_t));
	if (cursor_u64(&rest) != FILE_NOTE_MAGIC)
		return false;
	note->file.major = cursor_u32(&rest);
	note->file.minor = cursor_u32(&rest);
	note->file.inode = cursor_u64(&rest);
	note->file.generation = cursor_u64(&rest);
	note->part.start = cursor_u64(&rest);
	note->part.size = cursor_u64(&rest);
	note->pid = cursor_s32(&rest);
	note->inner_pid = cursor_s32(&rest);
	note->since = cursor_u64(&rest);
	note->process_start = cursor_u64(&rest);
	note->has_user = cursor_left(&rest) >= sizeof(uint64_t);
	note->user = note->has_user ? (uint32_t)cursor_u64(&rest) : 0;
	return !rest.overrun;
}

bool recorded_binary_read(struct cursor *entries, struct recorded_binary *binary)
{
	cursor_u32(entries);

	const uint16_t misc = cursor_u16(entries), size = cursor_u16(entries);
	struct cursor entry = cursor_split(entries, (uint64_t)size - RECORD_HEADER_SIZE);

	binary->mode = cpu_mode_of_misc(misc);
	binary->pid = cursor_s32(&entry);

	const uint8_t *id = cursor_take(&entry, BUILD_ID_FIELD_SIZE);

	binary->path = cursor_string(&entry);
	if (entry.overrun) {
		cursor_fail(entries);
		return false;
	}
	binary->build_id = build_id_from(id, misc & MISC_BUILD_ID_SIZE ? id[BUILD_ID_MAX_SIZE]
								       : BUILD_ID_MAX_SIZE);
	binary->has_note = read_file_note(entry, binary->path, &binary->note);
	return true;
}

static void read_build_ids(struct section *section)
{
	struct recorded_binary binary = { 0 };

	while (cursor_left(&section->bytes) && recorded_binary_read(&section->bytes, &binary)) {
		binary.path = arena_strdup(&section->features->arena, binary.path);
		vector_push(&section->features->binaries, binary);
	}
}

static void read_cpu_counts(struct section *section)
{
	struct features *features = section->features;

	features->cpus_available = cursor_u32(&section->bytes);
	features->cpus_online = cursor_u32(&section->bytes);
	if (MAX(features->cpus_available, features->cpus_online) > LIMIT_CPUS) {
		features->cpus_available = features->cpus_online = 0;
		cursor_fail(&section->bytes);
	}
}

static void read_event_descriptions(struct section *section)
{
	struct events *events = section->events;
	const size_t count = read_count(section, 8);
	const uint32_t attr_size = cursor_u32(&section->bytes);

	for (size_t i = 0; i < count && !section->bytes.overrun; i++) {
		cursor_take(&section->bytes, attr_size);

		const uint64_t id_count = cursor_u32(&section->bytes);
		const struct cursor name = read_string_bytes(section);
		struct cursor ids = cursor_split(&section->bytes, id_count * sizeof(uint64_t));
		struct event *event = id_count ? events_with_id(events, cursor_u64(&ids)) : NULL;

		if (!event && i < events->list.count)
			event = events->list.items[i];
		if (event && !section->bytes.overrun)
			event_set_name(events, event, (const char *)name.at, cursor_left(&name));
	}
}

static void read_cpu_topology(struct section *section)
{
	struct features *features = section->features;
	struct cursor *bytes = &section->bytes;

	read_list(section, &features->socket_siblings);
	read_list(section, &features->core_siblings);
	/* Each of the later parts came with a newer perf, and a pipe pads the last. */
	if (!features->cpus_available || cursor_left(bytes) / 8 < features->cpus_available)
		return;
	for (uint32_t cpu = 0; cpu < features->cpus_available; cpu++) {
		struct cpu_place *place = vector_add(&features->cpu_places);

		place->core = cursor_s32(bytes);
		place->socket = cursor_s32(bytes);
		place->die = -1;
	}
	if (cursor_left(bytes) / 4 <= features->cpus_available)
		return;
	read_list(section, &features->die_siblings);
	if (features->die_siblings.strings.count) {
		vector_for_each(place, &features->cpu_places)
			place->die = cursor_s32(bytes);
	}
}

static void read_numa_topology(struct section *section)
{
	for (size_t count = read_count(section, 24); count-- && !section->bytes.overrun;) {
		struct numa_node *node = vector_add(&section->features->numa_nodes);

		node->number = cursor_u32(&section->bytes);
		node->total_kb = cursor_u64(&section->bytes);
		node->free_kb = cursor_u64(&section->bytes);
		node->cpu_list = read_string(section);

		struct error *error =
			*node->cpu_list ? ranges_parse(&node->cpus, node->cpu_list, LIMIT_CPUS - 1)
					: NULL;

		if (error)
			cursor_fail(&section->bytes);
		error_free(error);
	}
}

static void read_pmu_mappings(struct section *section)
{
	for (size_t count = read_count(section, 8); count-- && !section->bytes.overrun;) {
		struct pmu_mapping *pmu = vector_add(&section->features->pmus);

		pmu->type = cursor_u32(&section->bytes);
		pmu->name = read_string(section);
	}
}

static void read_groups(struct section *section)
{
	struct events *events = section->events;
	uint64_t first_free = 0;

	for (size_t count = read_count(section, 12); count--;) {
		const char *name = read_string(section);
		const uint64_t first = cursor_u32(&section->bytes);
		const uint32_t size = cursor_u32(&section->bytes);

		if (!size || first < first_free || first + size > events->list.count) {
			cursor_fail(&section->bytes);
			return;
		}

		struct event *leader = events->list.items[first];

		leader->group_size = size;
		leader->group_name = text_equal(name, "{anon_group}") ? NULL : name;
		for (first_free = first; first_free < first + size; first_free++)
			events->list.items[first_free]->leader = leader;
	}
}

static void read_caches(struct section *section)
{
	cursor_u32(&section->bytes); /* the version */
	for (size_t count = read_count(section, 28); count-- && !section->bytes.overrun;) {
		struct cpu_cache *cache = vector_add(&section->features->caches);

		cache->level = cursor_u32(&section->bytes);
		cache->line_size = cursor_u32(&section->bytes);
		cache->sets = cursor_u32(&section->bytes);
		cache->ways = cursor_u32(&section->bytes);
		cache->type = read_string(section);
		cache->size = read_string(section);
		cache->cpu_list = read_string(section);
	}
}

static void read_memory_topology(struct section *section)
{
	struct cursor *bytes = &section->bytes;

	cursor_u64(bytes); /* the version */
	section->features->memory_block_size = cursor_u64(bytes);
	for (size_t count = cursor_count(bytes, cursor_u64(bytes), 24);
	     count-- && !bytes->overrun;) {
		struct memory_node *node = vector_add(&section->features->memory_nodes);

		node->number = cursor_u64(bytes);
		cursor_u64(bytes); /* the number of bits, which comes twice */

		const uint64_t bits = cursor_u64(bytes);

		for (size_t words = cursor_count(bytes, bits / 64 + !!(bits % 64), 8); words--;)
			vector_push(&node->bitmap, cursor_u64(bytes));
	}
}

static void read_capabilities(struct section *section, bool named)
{
	struct features *features = section->features;
	const size_t first = features->capabilities.count;

	for (size_t count = read_count(section, 8); count-- && !section->bytes.overrun;) {
		struct pmu_capability *capability = vector_add(&features->capabilities);

		capability->name = read_string(section);
		capability->value = read_string(section);
	}

	const char *pmu = named ? read_string(section) : "cpu";

	for (size_t i = first; i < features->capabilities.count; i++)
		features->capabilities.items[i].pmu = pmu;
}

static void read_cpu_capabilities(struct section *section)
{
	read_capabilities(section, false);
}

static void read_pmu_capabilities(struct section *section)
{
	for (size_t count = read_count(section, 8); count-- && !section->bytes.overrun;)
		read_capabilities(section, true);
}

static void read_hybrid_topology(struct section *section)
{
	for (size_t count = read_count(section, 8); count-- && !section->bytes.overrun;) {
		struct hybrid_pmu *pmu = vector_add(&section->features->hybrid_pmus);

		pmu->name = read_string(section);
		pmu->cpu_list = read_string(section);
	}
}

static void read_sample_times(struct section *section)
{
	const uint64_t first = cursor_u64(&section->bytes), last = cursor_u64(&section->bytes);

	section->features->first_sample_time = first < FIRST_MADE_UP_TIME ? first : 0;
	section->features->last_sample_time = last < FIRST_MADE_UP_TIME ? last : 0;
}

static void read_compression(struct section *section)
{
	cursor_u32(&section->bytes); /* the version */
	section->features->compression.type = cursor_u32(&section->bytes);
	section->features->compression.level = cursor_u32(&section->bytes);
	section->features->compression.ratio = cursor_u32(&section->bytes);
	section->features->compression.ring_size = cursor_u32(&section->bytes);
}

static void read_clock(struct section *section)
{
	cursor_u32(&section->bytes); /* the version */
	section->features->clock.id = cursor_u32(&section->bytes);
	section->features->clock.wall_time = cursor_u64(&section->bytes);
	section->features->clock.clock_time = cursor_u64(&section->bytes);
}

/* simpleperf names its events in lines of "name,type,config", in the events' order. */
static void read_simpleperf_meta(struct section *section)
{
	AUTO_STRBUF struct strbuf line = { 0 };
	struct events *events = section->events;

	while (cursor_left(&section->bytes)) {
		const char *key = cursor_string(&section->bytes);
		const char *rest = cursor_string(&section->bytes);

		for (size_t i = 0; text_equal(key, "event_type_info") && i < events->list.count &&
				   text_next_item(&rest, '\n', &line);
		     i++) {
			const char *text = strbuf_text(&line);

			event_set_name(events, events->list.items[i], text, strcspn(text, ","));
		}
	}
}

static void read_simpleperf_files(struct section *section)
{
	stored_symbols_read(&section->features->stored_symbols, &section->bytes);
}

static void read_simpleperf_files2(struct section *section)
{
	stored_symbols_read_protobuf(&section->features->stored_symbols, &section->bytes);
}

enum plain_kind {
	PLAIN_NONE,
	PLAIN_STRING,
	PLAIN_LIST,
	PLAIN_U32,
	PLAIN_U64,
};

/* A feature is read by a function, or is one plain value, or is not needed. */
struct feature_reader {
	const char *name;
	void (*read)(struct section *section);
	enum plain_kind kind;
	size_t offset;
};

#define PLAIN(kind, member) NULL, kind, offsetof(struct features, member)
static const struct feature_reader readers[] = {
	[FEATURE_TRACING_DATA] = { "TRACING_DATA" },
	[FEATURE_BUILD_ID] = { "BUILD_ID", read_build_ids },
	[FEATURE_HOSTNAME] = { "HOSTNAME", PLAIN(PLAIN_STRING, hostname) },
	[FEATURE_OSRELEASE] = { "OSRELEASE", PLAIN(PLAIN_STRING, os_release) },
	[FEATURE_VERSION] = { "VERSION", PLAIN(PLAIN_STRING, perf_version) },
	[FEATURE_ARCH] = { "ARCH", PLAIN(PLAIN_STRING, arch) },
	[FEATURE_NRCPUS] = { "NRCPUS", read_cpu_counts },
	[FEATURE_CPUDESC] = { "CPUDESC", PLAIN(PLAIN_STRING, cpu_description) },
	[FEATURE_CPUID] = { "CPUID", PLAIN(PLAIN_STRING, cpu_id) },
	[FEATURE_TOTAL_MEM] = { "TOTAL_MEM", PLAIN(PLAIN_U64, total_memory_kb) },
	[FEATURE_CMDLINE] = { "CMDLINE", PLAIN(PLAIN_LIST, command_line) },
	[FEATURE_EVENT_DESC] = { "EVENT_DESC", read_event_descriptions },
	[FEATURE_CPU_TOPOLOGY] = { "CPU_TOPOLOGY", read_cpu_topology },
	[FEATURE_NUMA_TOPOLOGY] = { "NUMA_TOPOLOGY", read_numa_topology },
	[FEATURE_BRANCH_STACK] = { "BRANCH_STACK" },
	[FEATURE_PMU_MAPPINGS] = { "PMU_MAPPINGS", read_pmu_mappings },
	[FEATURE_GROUP_DESC] = { "GROUP_DESC", read_groups },
	[FEATURE_AUXTRACE] = { "AUXTRACE" },
	[FEATURE_STAT] = { "STAT" },
	[FEATURE_CACHE] = { "CACHE", read_caches },
	[FEATURE_SAMPLE_TIME] = { "SAMPLE_TIME", read_sample_times },
	[FEATURE_MEM_TOPOLOGY] = { "MEM_TOPOLOGY", read_memory_topology },
	[FEATURE_CLOCKID] = { "CLOCKID", PLAIN(PLAIN_U64, clock_resolution) },
	[FEATURE_DIR_FORMAT] = { "DIR_FORMAT", PLAIN(PLAIN_U64, directory_version) },
	[FEATURE_BPF_PROG_INFO] = { "BPF_PROG_INFO" },
	[FEATURE_BPF_BTF] = { "BPF_BTF" },
	[FEATURE_COMPRESSED] = { "COMPRESSED", read_compression },
	[FEATURE_CPU_PMU_CAPS] = { "CPU_PMU_CAPS", read_cpu_capabilities },
	[FEATURE_CLOCK_DATA] = { "CLOCK_DATA", read_clock },
	[FEATURE_HYBRID_TOPOLOGY] = { "HYBRID_TOPOLOGY", read_hybrid_topology },
	[FEATURE_PMU_CAPS] = { "PMU_CAPS", read_pmu_capabilities },
	[FEATURE_CPU_DOMAIN_INFO] = { "CPU_DOMAIN_INFO" },
	[FEATURE_E_MACHINE] = { "E_MACHINE", PLAIN(PLAIN_U32, elf_machine) },
	[FEATURE_CLN_SIZE] = { "CLN_SIZE", PLAIN(PLAIN_U32, cache_line_size) },
	[FEATURE_SIMPLEPERF_FILE] = { "SIMPLEPERF_FILE", read_simpleperf_files },
	[FEATURE_SIMPLEPERF_META] = { "SIMPLEPERF_META", read_simpleperf_meta },
	[FEATURE_SIMPLEPERF_FILE2] = { "SIMPLEPERF_FILE2", read_simpleperf_files2 },
};

const char *feature_name(unsigned feature)
{
	return feature < ARRAY_SIZE(readers) ? readers[feature].name : NULL;
}

bool feature_is_needed(unsigned feature)
{
	return feature_name(feature) && (readers[feature].read || readers[feature].kind);
}

struct error *features_read(struct features *features, struct events *events, unsigned feature,
			    struct cursor contents)
{
	struct section section = { contents, features, events };

	if (!feature_is_needed(feature))
		return NULL;

	const struct feature_reader *reader = &readers[feature];
	void *field = (char *)features + reader->offset;

	if (reader->read)
		reader->read(&section);
	else if (reader->kind == PLAIN_STRING)
		*(const char **)field = read_string(&section);
	else if (reader->kind == PLAIN_LIST)
		read_list(&section, field);
	else if (reader->kind == PLAIN_U32)
		*(uint32_t *)field = cursor_u32(&section.bytes);
	else
		*(uint64_t *)field = cursor_u64(&section.bytes);
	if (section.bytes.overrun)
		return error_new(ERR_CORRUPT, "a length or count in it is out of range");
	return NULL;
}

void features_deinit(struct features *features)
{
	vector_for_each(node, &features->numa_nodes)
		ranges_deinit(&node->cpus);
	vector_for_each(node, &features->memory_nodes)
		vector_deinit(&node->bitmap);
	vector_deinit(&features->command_line.strings);
	vector_deinit(&features->binaries);
	vector_deinit(&features->socket_siblings.strings);
	vector_deinit(&features->core_siblings.strings);
	vector_deinit(&features->die_siblings.strings);
	vector_deinit(&features->cpu_places);
	vector_deinit(&features->numa_nodes);
	vector_deinit(&features->memory_nodes);
	vector_deinit(&features->caches);
	vector_deinit(&features->pmus);
	vector_deinit(&features->capabilities);
	vector_deinit(&features->hybrid_pmus);
	stored_symbols_deinit(&features->stored_symbols);
	arena_deinit(&features->arena);
}

static bool is_line_size(uint32_t size)
{
	return size >= 16 && size <= 4096 && powerof2(size);
}

uint32_t features_cache_line_size(const struct features *features)
{
	if (is_line_size(features->cache_line_size))
		return features->cache_line_size;
	vector_for_each(cache, &features->caches) {
		if (is_line_size(cache->line_size))
			return cache->line_size;
	}
	return DEFAULT_CACHE_LINE_SIZE;
}

unsigned features_elf_machine(const struct features *features)
{
	static const struct {
		const char *prefix;
		unsigned machine;
	} machines[] = {
		{ "x86_64", EM_X86_64 }, { "amd64", EM_X86_64 },    { "x86", EM_386 },
		{ "i386", EM_386 },	 { "i486", EM_386 },	    { "i586", EM_386 },
		{ "i686", EM_386 },	 { "aarch64", EM_AARCH64 }, { "arm64", EM_AARCH64 },
		{ "arm", EM_ARM },	 { "ppc64", EM_PPC64 },	    { "ppc", EM_PPC },
		{ "s390", EM_S390 },	 { "riscv", EM_RISCV },
	};

	for (size_t i = 0; features->arch && i < ARRAY_SIZE(machines); i++) {
		if (text_starts_with(features->arch, machines[i].prefix))
			return machines[i].machine;
	}
	return features->elf_machine;
}

const char *features_capability(const struct features *features, const char *name)
{
	vector_for_each(capability, &features->capabilities) {
		if (text_equal(capability->name, name))
			return capability->value;
	}
	return NULL;
}
