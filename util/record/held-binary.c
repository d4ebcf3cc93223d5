#include "util/record/held-binary.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/text.h"
#include "util/symbol/content-id.h"
#include "util/symbol/debug-link.h"
#include "util/symbol/paths.h"
#include "util/symbol/process.h"
#include "util/symbol/zip.h"

#include <fcntl.h>

/* Keeps a copy of the descriptor, unless the cache has that file. */
static void hold(struct held_binary *held, const char *cache, struct cache_file file)
{
	if (!cache || fstat(file.fd, &file.status) || build_id_cache_has(cache, &file))
		return;
	file.fd = fcntl(file.fd, F_DUPFD_CLOEXEC, 0);
	if (file.fd >= 0)
		held->files[held->file_count++] = file;
}

/* Debug info in the root, if it has this id. Without one, the reader checks the link's checksum. */
static int open_debug_file(struct elf_file *file, int root, const char *path,
			   const struct build_id *id)
{
	int fd = root_open_file(root, path);

	if (fd >= 0 && elf_file_peek(file, fd) && build_id_equal(&file->build_id, id) &&
	    (elf_file_has_dwarf(file) || elf_file_has_section(file, ".symtab") ||
	     elf_file_has_section(file, ".debug_str")))
		return fd;
	elf_file_close(file);
	file_close(&fd);
	return -1;
}

/* The section .gnu_debugaltlink holds the dwz file's path, then its build id. */
static void hold_dwz_file(struct held_binary *held, const struct elf_file *debug, int root,
			  const char *debug_path, const char *cache, struct arena *arena)
{
	struct elf_section section;
	const Elf_Data *data = elf_file_find_section(debug, ".gnu_debugaltlink", &section)
				       ? elf_getdata(section.handle, NULL)
				       : NULL;
	const char *name = data ? data->d_buf : NULL;
	const size_t length = name ? strnlen(name, data->d_size) + 1 : 0;

	if (!name || length >= data->d_size)
		return;

	const struct build_id id = build_id_from(name + length, data->d_size - length);
	AUTO_FREE char *folder = path_folder(debug_path);
	AUTO_FREE char *by_name = path_join(folder, name);
	AUTO_FREE char *by_id = build_id_path(SYSTEM_DEBUG_FOLDER, &id, ".debug");
	AUTO_ELF_FILE struct elf_file file = { 0 };
	AUTO_CLOSE int fd = open_debug_file(&file, root, by_id, &id);

	if (fd < 0)
		fd = open_debug_file(&file, root, by_name, &id);
	if (fd >= 0)
		hold(held, cache,
		     (struct cache_file){ arena_strdup(arena, path_base(name)), id, "debug", fd });
}

static void hold_debug_files(struct held_binary *held, const struct elf_file *binary,
			     const struct mmap_record *map, const char *cache, struct arena *arena)
{
	AUTO_CLOSE int root = process_open_root(map->pid);
	const char *path = process_own_path(map->pid, map->path);

	if (elf_file_has_dwarf(binary)) {
		hold_dwz_file(held, binary, root, path, cache, arena);
		return;
	}

	AUTO_DEBUG_PLACES struct debug_places places = debug_places_of(binary, path);

	vector_for_each(place, &places.paths) {
		AUTO_ELF_FILE struct elf_file file = { 0 };
		AUTO_CLOSE int fd = open_debug_file(&file, root, *place, &binary->build_id);

		if (fd >= 0) {
			hold(held, cache, (struct cache_file){ map->path, held->id, "debug", fd });
			hold_dwz_file(held, &file, root, *place, cache, arena);
			return;
		}
	}
}

/* A package's files keep the date of their build, unlike those that somebody copies there. */
static bool is_from_package(const struct held_binary *held, int fd, const char *path)
{
	return held->is_at_path && path_is_packaged(path) &&
	       timespec_to_ns(held->status.st_mtim) < file_birth(fd);
}

static void identify(struct held_binary *held, int fd, const struct mmap_record *map,
		     const char *cache, struct arena *arena)
{
	const bool is_vdso = text_equal(map->path, VDSO32_NAME);
	AUTO_ELF_FILE struct elf_file file = { 0 };

	if (!elf_file_peek(&file, fd) ||
	    (file.header.e_type != ET_EXEC && file.header.e_type != ET_DYN)) {
		held->state = HELD_NO_PROGRAM;
		return;
	}
	if (file.build_id.size)
		held->id = file.build_id;
	else if ((uint64_t)held->status.st_size <= CACHE_FILE_LIMIT)
		held->id = content_id_of_file(fd);
	if (!held->id.size)
		return;
	held->state = HELD_IDENTIFIED;
	hold(held, cache,
	     (struct cache_file){ map->path, held->id, is_vdso ? "vdso" : "elf", fd,
				  .may_link = is_from_package(held, fd, map->path) });
	if (cache && !is_vdso && process_has_own_root(map->pid))
		hold_debug_files(held, &file, map, cache, arena);
}

void held_binary_take(struct held_binary *held, int whole, const struct mmap_record *map,
		      const char *cache, struct arena *arena)
{
	*held = (struct held_binary){ HELD_UNREAD };
	if (whole < 0 || fstat(whole, &held->status))
		return;
	held->is_at_path = file_is_at(whole, map->path);
	held->part = zip_find_library(whole, map->page_offset);

	AUTO_CLOSE int library = held->part.size ? zip_extract(whole, &held->part) : -1;

	identify(held, library >= 0 ? library : whole, map, cache, arena);
}

bool held_binary_was_rewritten(const struct held_binary *held, const struct mmap_record *map)
{
	AUTO_FREE char *in_root = xasprintf("/proc/%d/root%s", map->pid, map->path);
	struct stat now;

	return !stat(held->is_at_path ? map->path : in_root, &now) &&
	       status_is_same_file(&now, &held->status) &&
	       (now.st_size != held->status.st_size ||
		timespec_to_ns(now.st_ctim) != timespec_to_ns(held->status.st_ctim));
}

void held_binary_save(struct held_binary *held, struct saver *saver)
{
	for (size_t i = 0; i < held->file_count; i++)
		saver_add(saver, &held->files[i]);
	held->file_count = 0;
}

void held_binary_drop(struct held_binary *held)
{
	while (held->file_count)
		file_close(&held->files[--held->file_count].fd);
}
