#include "util/record/binaries.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/text.h"
#include "util/record/file-notes.h"
#include "util/record/held-binary.h"
#include "util/symbol/content-id.h"
#include "util/symbol/host.h"
#include "util/symbol/jit-source.h"
#include "util/symbol/jit.h"
#include "util/symbol/process.h"
#include "util/symbol/zip.h"

#include <sys/mman.h>
#include <unistd.h>

#define JIT_INTERVAL (100 * NS_PER_MS)
#define PAUSE_PER_SPAN 4000   /* in nanoseconds: keeps the search for hits to 1% of a core */
#define MOST_CLOCK_DRIFT 1000 /* one part in so many */

/* In a lasting recording, a binary that was mapped so often counts as hit, to bound the spans. */
#define MOST_SPANS 256

struct mapped_binary {
	const char *path;
	struct file_identity file;
	enum cpu_mode mode;
	struct held_binary held;
	pid_t sought_in;		    /* the process that was last asked for it */
	struct mapped_binary *next_held;    /* of the same process */
	struct mapped_binary *duplicate_of; /* an earlier one with the same path and id, or NULL */
	bool is_announced;		    /* perf takes its path to have its id */
	bool needs_id_in_map;		    /* its path or inode is announced with another id */
	bool is_outdated;		    /* it was rewritten between its mapping and our look */
	bool hit, awaits_saving;
	size_t span_count;
};

void binaries_init(struct binaries *binaries, const char *cache, bool all_count_as_hit)
{
	*binaries = (struct binaries){ .all_count_as_hit = all_count_as_hit,
				       .most_descriptors = getdtablesize() / 4 * 3,
				       .jit_files.saver = &binaries->saver };
	saver_init(&binaries->saver, cache);
}

void binaries_deinit(struct binaries *binaries)
{
	if (!binaries->jit_files.saver)
		return;
	saver_deinit(&binaries->saver);
	jit_files_deinit(&binaries->jit_files);
	vector_for_each(binary, &binaries->list)
		held_binary_drop(&(*binary)->held);
	arena_deinit(&binaries->arena);
	vector_deinit(&binaries->list);
	table_deinit(&binaries->by_file);
	table_deinit(&binaries->by_path);
	table_deinit(&binaries->by_holder);
	vector_deinit(&binaries->spans);
	hit_pages_deinit(&binaries->hits);
}

static uint64_t hash_file(const struct mmap_record *map)
{
	return hash_pair(hash_text(map->path), hash_bytes(&map->file, sizeof(map->file)));
}

static bool is_mapped_by(const void *item, const void *wanted)
{
	const struct mapped_binary *binary = item;
	const struct mmap_record *map = wanted;

	return text_equal(binary->path, map->path) &&
	       !memcmp(&binary->file, &map->file, sizeof(map->file)) &&
	       file_part_holds(&binary->held.part, map->page_offset);
}

static bool has_path(const void *binary, const void *path)
{
	return text_equal(((const struct mapped_binary *)binary)->path, path);
}

static void mark_hit(struct binaries *binaries, struct mapped_binary *binary)
{
	binary->hit = true;
	if (binary->duplicate_of)
		binary->duplicate_of->hit = true;
	held_binary_save(&binary->held, &binaries->saver);
}

static struct build_id id_on_host(const struct mapped_binary *binary)
{
	AUTO_ELF_FILE struct elf_file vdso = { 0 };

	if (text_equal(binary->path, KERNEL_NAME))
		return host_kernel_build_id();
	if (binary->mode == MODE_KERNEL)
		return host_module_build_id(binary->path);
	error_free(host_open_vdso(&vdso));
	return vdso.build_id;
}

/* A process that has ended may have left another in its container. */
static int open_file(struct binaries *binaries, const struct mmap_record *map)
{
	struct mmap_record other = *map;
	int fd = process_open_mapped_file(map);

	for (size_t i = 0; fd < 0 && i < MIN(binaries->container_count, RECENT_CONTAINERS); i++) {
		other.pid = other.tid = binaries->container_pids[i];
		fd = process_open_mapped_file(&other);
	}
	return fd;
}

static void remember_container(struct binaries *binaries, pid_t pid)
{
	for (size_t i = 0; i < RECENT_CONTAINERS; i++) {
		if (binaries->container_pids[i] == pid)
			return;
	}
	if (process_has_own_root(pid))
		binaries->container_pids[binaries->container_count++ % RECENT_CONTAINERS] = pid;
}

/* While a process runs, what it has mapped is what the file holds. */
static bool was_written_since(const struct binaries *binaries, const struct stat *status,
			      const struct record *record)
{
	return record->at.time && binaries->clock_offset &&
	       status_last_write(status) > record->at.time + binaries->clock_offset &&
	       !process_is_running(record->mmap.pid);
}

static void open_binary(struct binaries *binaries, struct mapped_binary *binary,
			const struct record *record)
{
	struct held_binary *held = &binary->held;
	struct mmap_record map = record->mmap;
	const bool is_vdso32 = text_equal(binary->path, VDSO32_NAME);

	map.path = binary->path;
	binary->sought_in = map.pid;
	if (!is_vdso32 && (binary->mode == MODE_KERNEL || text_equal(map.path, VDSO_NAME))) {
		*held = (struct held_binary){ HELD_IDENTIFIED, id_on_host(binary) };
		return;
	}

	AUTO_CLOSE int fd = is_vdso32 ? process_copy_mapping(&map) : open_file(binaries, &map);
	const bool saves_later = binaries->is_lasting && fd >= 0 && file_is_at(fd, map.path);

	held_binary_take(held, fd, &map, saves_later ? NULL : binaries->saver.cache,
			 &binaries->arena);
	binary->awaits_saving = saves_later && held->state == HELD_IDENTIFIED;
	if (binaries->lent && held->state == HELD_IDENTIFIED)
		lent_files_add(binaries->lent, &held->id, fd);
	if (!is_vdso32 && held->state == HELD_IDENTIFIED &&
	    was_written_since(binaries, &held->status, record)) {
		held_binary_drop(held);
		held->id = content_id_unknown();
		binary->is_outdated = binary->needs_id_in_map = true;
	}
	if (!held->is_at_path)
		remember_container(binaries, map.pid);
}

/* perf would refuse a file that does not carry the id. */
static bool carries_own_id(const struct held_binary *held)
{
	return held->id.size && !build_id_is_made(&held->id) && !held->part.size;
}

static void announce(struct binaries *binaries, struct mapped_binary *binary, struct strbuf *out)
{
	const struct held_binary *held = &binary->held;
	const uint64_t hash = hash_text(binary->path);
	struct mapped_binary *first = table_find(&binaries->by_path, hash, has_path, binary->path);

	if (binary->file.inode && held->state != HELD_NO_PROGRAM && !binary->needs_id_in_map)
		pack_file_note(out, binary->path, &held->id,
			       &(struct file_note){ binary->file, held->part });
	if (!carries_own_id(held))
		return;
	if (!first) {
		binary->is_announced = true;
		pack_build_id(out, binary->path, binary->mode, &held->id);
		table_add(&binaries->by_path, hash, binary);
	} else if (build_id_equal(&first->held.id, &held->id)) {
		binary->duplicate_of = first;
	} else {
		binary->needs_id_in_map = true;
	}
}

/*
 * An open file keeps its file system busy. So one that may be unmounted is saved at once, or if its
 * process was running already and may never be sampled, when that ends.
 */
static void plan_saving(struct binaries *binaries, struct mapped_binary *binary, bool is_new_map)
{
	const struct held_binary *held = &binary->held;
	const uint64_t holder = (uint32_t)binary->sought_in;
	struct stat root;

	if (binaries->all_count_as_hit)
		mark_hit(binaries, binary);
	if (!held->file_count)
		return;

	const bool may_be_unmounted =
		!held->is_at_path || stat("/", &root) || root.st_dev != held->status.st_dev;

	if ((may_be_unmounted && is_new_map) || held->files[0].fd > binaries->most_descriptors) {
		held_binary_save(&binary->held, &binaries->saver);
	} else if (may_be_unmounted) {
		binary->next_held = table_get(&binaries->by_holder, holder);
		if (binary->next_held)
			table_remove(&binaries->by_holder, holder, binary->next_held);
		table_add(&binaries->by_holder, holder, binary);
	}
}

static void see_exit(struct binaries *binaries, pid_t pid)
{
	struct mapped_binary *binary = table_get(&binaries->by_holder, (uint32_t)pid);

	if (binary)
		table_remove(&binaries->by_holder, (uint32_t)pid, binary);
	for (; binary; binary = binary->next_held)
		held_binary_save(&binary->held, &binaries->saver);
}

static bool needs_reopening(const struct mapped_binary *binary, const struct mmap_record *map)
{
	if (binary->held.state == HELD_UNREAD)
		return binary->sought_in != map->pid;
	return binary->is_outdated ||
	       (binary->file.inode && held_binary_was_rewritten(&binary->held, map));
}

static struct mapped_binary *add_binary(struct binaries *binaries, const struct record *record,
					const struct mmap_record *map, struct mapped_binary *last,
					struct strbuf *announcements)
{
	struct mapped_binary binary = {
		.path = last ? last->path : arena_strdup(&binaries->arena, map->path),
		.file = map->file,
		.mode = record->mode,
	};

	open_binary(binaries, &binary, record);
	if (last && last->held.state == binary.held.state &&
	    build_id_equal(&last->held.id, &binary.held.id) &&
	    last->held.part.start == binary.held.part.start) {
		last->sought_in = binary.sought_in;
		last->held.status = binary.held.status;
		/* If it was touched before it was saved, only this look's copy will do. */
		held_binary_drop(&last->held);
		held_binary_save(&binary.held, &binaries->saver);
		return last;
	}
	/* An inode has one note. A map record has no room for a place in a zip. */
	if (last && last->held.id.size) {
		binary.needs_id_in_map = true;
		if (!binary.held.id.size || binary.held.part.size)
			binary.held.id = content_id_unknown();
	}

	struct mapped_binary *added = arena_copy(&binaries->arena, &binary, sizeof(binary));

	vector_push(&binaries->list, added);
	announce(binaries, added, announcements);
	plan_saving(binaries, added, record->at.time);
	return added;
}

static const char *name_of_binary(const struct mmap_record *map)
{
	if (text_starts_with(map->path, KERNEL_NAME))
		return KERNEL_NAME;
	/* A process of another word size has another vdso than ours. */
	if (text_equal(map->path, VDSO_NAME) &&
	    (map->start > UINT32_MAX) != (sizeof(void *) > sizeof(uint32_t)))
		return VDSO32_NAME;
	return map->path;
}

static struct mapped_binary *find_binary(struct binaries *binaries, const struct record *record,
					 struct strbuf *announcements)
{
	struct mmap_record map = record->mmap;

	map.path = name_of_binary(&map);

	const uint64_t hash = hash_file(&map);
	struct mapped_binary *last = table_find(&binaries->by_file, hash, is_mapped_by, &map);

	if (last && !needs_reopening(last, &map))
		return last;

	struct mapped_binary *binary = add_binary(binaries, record, &map, last, announcements);

	if (last)
		table_remove(&binaries->by_file, hash, last);
	table_add(&binaries->by_file, hash, binary);
	return binary;
}

static void see_map(struct binaries *binaries, const struct record *record, void *bytes,
		    struct strbuf *announcements)
{
	const struct mmap_record *map = &record->mmap;
	const bool is_host = record->mode == MODE_KERNEL || text_equal(map->path, VDSO_NAME);

	if (!is_host && !(map->protection & PROT_EXEC))
		return;
	if (!is_host && (jit_may_fill(map->path) || jit_is_dump_name(map->path))) {
		if (!binaries->skips_jit_files)
			jit_files_see_map(&binaries->jit_files, map, announcements);
		return;
	}
	if (!is_host && !map->file.inode)
		return;

	struct mapped_binary *binary = find_binary(binaries, record, announcements);

	if (binary->held.state != HELD_IDENTIFIED && !is_host && !binaries->skips_jit_files)
		jit_files_see_map(&binaries->jit_files, map, announcements);
	if (binary->needs_id_in_map ||
	    (binaries->puts_ids_in_maps && record->type == PERF_RECORD_MMAP2 &&
	     carries_own_id(&binary->held)))
		put_id_in_map(bytes, &binary->held.id);
	if (binaries->is_lasting && ++binary->span_count == MOST_SPANS)
		mark_hit(binaries, binary);
	if (!binary->hit)
		vector_push(&binaries->spans,
			    (struct code_span){ map->start, map->start + map->length, binary });
}

void binaries_see_record(struct binaries *binaries, const struct record *record, void *bytes,
			 struct strbuf *announcements)
{
	binaries->latest_time = MAX(binaries->latest_time, record->at.time);
	if (record->type == PERF_RECORD_SAMPLE || record_is_user_data(record))
		hit_pages_add(&binaries->hits, &record->sample);
	else if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		see_map(binaries, record, bytes, announcements);
	else if (record->type == PERF_RECORD_FORK)
		jit_files_see_fork(&binaries->jit_files, &record->task, announcements);
	else if (record->type == PERF_RECORD_EXIT && record->task.pid == record->task.tid)
		see_exit(binaries, record->task.pid);
}

static void find_hits(struct binaries *binaries)
{
	size_t kept = 0;

	hit_pages_turn(&binaries->hits);
	vector_for_each(span, &binaries->spans) {
		if (!span->binary->hit && hit_pages_touch(&binaries->hits, span->start, span->end))
			mark_hit(binaries, span->binary);
		if (!span->binary->hit)
			binaries->spans.items[kept++] = *span;
	}
	binaries->spans.count = kept;
}

/* No record is from the future, so each round bounds the offset between the two clocks. */
static void compare_clocks(struct binaries *binaries, uint64_t now)
{
	const uint64_t bound = clock_now(CLOCK_REALTIME) - binaries->latest_time;
	const uint64_t drifted =
		binaries->clock_offset + (now - binaries->last_round) / MOST_CLOCK_DRIFT;

	if (binaries->latest_time)
		binaries->clock_offset = binaries->clock_offset ? MIN(bound, drifted) : bound;
	binaries->last_round = now;
}

void binaries_end_round(struct binaries *binaries)
{
	const uint64_t now = monotonic_now();

	compare_clocks(binaries, now);
	if (now >= binaries->next_hits) {
		find_hits(binaries);
		binaries->next_hits = now + binaries->spans.count * PAUSE_PER_SPAN;
	}
	if (now >= binaries->next_jit) {
		jit_files_save(&binaries->jit_files, binaries->latest_time);
		binaries->next_jit = now + JIT_INTERVAL;
	}
}

void binaries_settle(struct binaries *binaries, struct notes *notes)
{
	const char *first = NULL;
	size_t count = 0;

	find_hits(binaries);
	jit_files_save(&binaries->jit_files, binaries->latest_time);
	vector_for_each(entry, &binaries->list) {
		const struct mapped_binary *binary = *entry;
		const struct mmap_record map = { .path = binary->path, .file = binary->file };
		const bool stayed_unread = binary->held.state == HELD_UNREAD &&
					   table_find(&binaries->by_file, hash_file(&map),
						      is_mapped_by, &map) == binary;

		if (binary->hit && (stayed_unread || binary->is_outdated) && !count++)
			first = binary->path;
	}
	if (count)
		notes_add(notes, NOTE_WARNING,
			  "%zu of the binaries (%s%s) changed, were gone or may not be read, and "
			  "may have no names",
			  count, first, count > 1 ? " and others" : "");
	if (binaries->jit_files.lost_maps)
		notes_add(
			notes, NOTE_WARNING,
			"%zu of the processes lost their JIT map to a later one with the same pid, and "
			"may lack names; give each container its own /tmp",
			binaries->jit_files.lost_maps);
}

/* It goes under the id that it has by now. */
static void save_from_path(struct binaries *binaries, struct mapped_binary *binary)
{
	const struct mmap_record map = { .pid = getpid(),
					 .path = binary->path,
					 .page_offset = binary->held.part.start };
	AUTO_CLOSE int fd = -1;
	struct held_binary held;

	binary->awaits_saving = false;
	error_free(file_open_regular(binary->path, &fd));
	held_binary_take(&held, fd, &map, binaries->saver.cache, &binaries->arena);
	held_binary_save(&held, &binaries->saver);
}

void binaries_save_hits(struct binaries *binaries)
{
	vector_for_each(binary, &binaries->list) {
		if ((*binary)->hit && (*binary)->awaits_saving)
			save_from_path(binaries, *binary);
	}
}

void binaries_describe(struct binaries *binaries, struct strbuf *build_id_table)
{
	find_hits(binaries);
	vector_for_each(entry, &binaries->list) {
		const struct mapped_binary *binary = *entry;

		if (binary->hit && binary->is_announced)
			pack_build_id(build_id_table, binary->path, binary->mode, &binary->held.id);
	}
}

void binaries_finish_saving(struct binaries *binaries, struct notes *notes)
{
	const struct mapped_binary *vdso =
		table_find(&binaries->by_path, hash_text(VDSO_NAME), has_path, VDSO_NAME);

	saver_finish(&binaries->saver, notes);
	if (binaries->saver.cache && vdso && vdso->hit)
		notes_add_error(notes, error_wrap(build_id_cache_add_vdso(binaries->saver.cache),
						  "the build-id cache lacks the vdso"));
}
