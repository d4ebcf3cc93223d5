#include "util/record/binaries.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/record/pack.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/host.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define PAGE_BITS 12
#define MMAP2_IDENTITY_OFFSET 40

struct mapped_binary {
	const char *path;
	const char *source; /* where it was found; NULL for the kernel's own */
	struct file_identity file;
	struct build_id id;
	enum cpu_mode mode;
	struct mapped_binary *twin; /* an earlier one with the same path and id, or NULL */
	bool was_replaced;	    /* before its id could be read */
	bool is_successor;	    /* its path is announced with another id */
	bool hit;
};

void binaries_deinit(struct binaries *binaries)
{
	arena_deinit(&binaries->arena);
	vector_deinit(&binaries->list);
	table_deinit(&binaries->by_path);
	vector_deinit(&binaries->spans);
	table_deinit(&binaries->hit_pages);
}

static bool is_same_file(const void *item, const void *wanted)
{
	const struct mapped_binary *a = item, *b = wanted;

	return text_equal(a->path, b->path) && !memcmp(&a->file, &b->file, sizeof(a->file));
}

static bool announces_path(const void *item, const void *path)
{
	const struct mapped_binary *binary = item;

	return binary->id.size && !binary->is_successor && !binary->twin &&
	       text_equal(binary->path, path);
}

/* A new file often gets the inode of the one just removed; the generation tells them apart. */
static bool is_mapped_file(int fd, const struct file_identity *file)
{
	struct stat status;
	unsigned long generation = 0;

	return !fstat(fd, &status) && status.st_ino == file->inode &&
	       (!file->generation || ioctl(fd, FS_IOC_GETVERSION, &generation) ||
		(uint32_t)generation == (uint32_t)file->generation);
}

static bool identify_at(struct mapped_binary *binary, const char *source, struct arena *arena)
{
	AUTO_CLOSE int fd = -1;

	error_free(file_open_regular(source, &fd));
	if (fd < 0)
		return false;
	binary->was_replaced = !is_mapped_file(fd, &binary->file);
	if (binary->was_replaced)
		return false;
	error_free(build_id_of_file(source, &binary->id));
	binary->source = arena_strdup(arena, source);
	return true;
}

static void identify(struct mapped_binary *binary, pid_t pid, struct arena *arena)
{
	if (text_equal(binary->path, KERNEL_NAME)) {
		binary->id = host_kernel_build_id();
	} else if (binary->mode == MODE_KERNEL) {
		AUTO_FREE char *module = xstrndup(binary->path + 1, strlen(binary->path) - 2);

		binary->id = host_module_build_id(module);
	} else if (text_equal(binary->path, VDSO_NAME)) {
		AUTO_ELF_FILE struct elf_file vdso = { 0 };

		error_free(host_open_vdso(&vdso));
		binary->id = vdso.build_id;
	} else if (!identify_at(binary, binary->path, arena)) {
		AUTO_FREE char *in_container = xasprintf("/proc/%d/root%s", pid, binary->path);

		identify_at(binary, in_container, arena);
	}
}

static void pack_build_id(struct strbuf *out, const struct mapped_binary *binary)
{
	const size_t place = pack_record(out, RECORD_HEADER_BUILD_ID,
					 (uint16_t)(binary->mode | MISC_BUILD_ID_SIZE));

	pack_u32(out, HOST_PID);
	strbuf_add(out, binary->id.bytes, sizeof(binary->id.bytes));
	strbuf_add_char(out, (char)binary->id.size);
	strbuf_repeat(out, '\0', 3);
	pack_text(out, binary->path);
	strbuf_repeat(out, '\0', sizeof(uint32_t));
	pack_record_end(out, place);
}

static struct mapped_binary *add_binary(struct binaries *binaries,
					const struct mapped_binary *wanted, uint64_t hash,
					pid_t pid, struct strbuf *announcements)
{
	struct mapped_binary *announced =
		table_find(&binaries->by_path, hash, announces_path, wanted->path);
	struct mapped_binary *binary = arena_copy(&binaries->arena, wanted, sizeof(*wanted));

	binary->path = arena_strdup(&binaries->arena, wanted->path);
	identify(binary, pid, &binaries->arena);
	if (announced && build_id_equal(&announced->id, &binary->id))
		binary->twin = announced;
	else if (announced)
		binary->is_successor = binary->id.size;
	else if (binary->id.size)
		pack_build_id(announcements, binary);
	table_add(&binaries->by_path, hash, binary);
	vector_push(&binaries->list, binary);
	return binary;
}

static void put_id_in_map(void *bytes, const struct build_id *id)
{
	struct perf_event_header *header = bytes;
	uint8_t *identity = (uint8_t *)bytes + MMAP2_IDENTITY_OFFSET;

	header->misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	memset(identity, 0, sizeof(uint32_t));
	identity[0] = id->size;
	memcpy(identity + sizeof(uint32_t), id->bytes, sizeof(id->bytes));
}

static bool shows_binary(const struct record *record)
{
	const struct mmap_record *map = &record->mmap;

	/* A process of another word size has another vdso than ours. */
	if (text_equal(map->path, VDSO_NAME))
		return (map->start > UINT32_MAX) == (sizeof(void *) > sizeof(uint32_t));
	return record->mode == MODE_KERNEL || (map->protection & PROT_EXEC && map->file.inode);
}

void binaries_see_map(struct binaries *binaries, const struct record *record, void *bytes,
		      struct strbuf *announcements)
{
	const struct mmap_record *map = &record->mmap;

	if (!shows_binary(record))
		return;

	const struct mapped_binary wanted = {
		.path = text_starts_with(map->path, KERNEL_NAME) ? KERNEL_NAME : map->path,
		.file = map->file,
		.mode = record->mode,
	};
	const uint64_t hash = hash_text(wanted.path);
	struct mapped_binary *binary = table_find(&binaries->by_path, hash, is_same_file, &wanted);

	if (!binary)
		binary = add_binary(binaries, &wanted, hash, map->pid, announcements);
	if (binary->is_successor)
		put_id_in_map(bytes, &binary->id);
	vector_push(&binaries->spans, (struct code_span){ map->start, map->start + map->length,
							  binary->twin ? binary->twin : binary });
}

/*
 * Hits are kept by address alone, which costs the recorded program almost nothing and needs no
 * order among the records. Two programs at one address both count as hit, which is harmless.
 */
static void see_address(struct binaries *binaries, uint64_t address)
{
	if (!table_get(&binaries->hit_pages, address >> PAGE_BITS))
		table_add(&binaries->hit_pages, address >> PAGE_BITS, binaries);
}

void binaries_see_sample(struct binaries *binaries, const struct sample *sample)
{
	see_address(binaries, sample->ip);
	for (size_t i = 0; i < sample->callchain_length; i++) {
		if (!callchain_value_is_marker(sample->callchain[i]))
			see_address(binaries, sample->callchain[i]);
	}
	for (size_t i = 0; i < sample->branches.count; i++) {
		see_address(binaries, sample->branches.entries[i].from);
		see_address(binaries, sample->branches.entries[i].to);
	}
}

struct page {
	uint64_t address;
};

static int compare_pages(const void *a, const void *b)
{
	return COMPARE(((const struct page *)a)->address, ((const struct page *)b)->address);
}

void binaries_settle(struct binaries *binaries, bool all_count_as_hit, struct notes *notes)
{
	AUTO_VECTOR VECTOR(struct page) pages = { 0 };

	for (size_t i = 0; i < binaries->hit_pages.capacity; i++) {
		const struct table_slot *slot = &binaries->hit_pages.slots[i];

		if (slot->item)
			vector_push(&pages, (struct page){ slot->key << PAGE_BITS });
	}
	vector_sort(&pages, compare_pages);
	vector_for_each(span, &binaries->spans) {
		const struct page *last = vector_floor(&pages, address, span->end - 1);
		const bool hit = last && last->address >> PAGE_BITS >= span->start >> PAGE_BITS;

		span->binary->hit |= hit || all_count_as_hit;
		if (hit && span->binary->was_replaced)
			notes_add(
				notes, NOTE_WARNING,
				"%s was replaced before its build id could be read, so its symbols "
				"may be wrong",
				span->binary->path);
	}
}

void binaries_describe(const struct binaries *binaries, struct strbuf *build_id_table)
{
	vector_for_each(entry, &binaries->list) {
		const struct mapped_binary *binary = *entry;

		if (binary->hit && binary->id.size && !binary->is_successor)
			pack_build_id(build_id_table, binary);
	}
}

static struct error *store(const struct mapped_binary *binary, const char *cache)
{
	struct build_id id;

	if (text_equal(binary->path, VDSO_NAME))
		return build_id_cache_add_vdso(cache, &id);
	if (!binary->source)
		return NULL;
	TRY(build_id_of_file(binary->source, &id));
	if (!build_id_equal(&id, &binary->id))
		return error_new(ERR_UNSUPPORTED, "%s changed during the recording", binary->path);
	return build_id_cache_add_binary(cache, binary->path, binary->source, &id);
}

void binaries_store(const struct binaries *binaries, const char *cache, struct notes *notes)
{
	struct error *first = NULL;
	size_t failures = 0;

	vector_for_each(binary, &binaries->list) {
		struct error *error =
			(*binary)->hit && (*binary)->id.size ? store(*binary, cache) : NULL;

		if (error && !failures++)
			first = error;
		else
			error_free(error);
	}
	notes_add_error(
		notes, error_wrap(first, "the build-id cache lacks %zu of the binaries", failures));
}
