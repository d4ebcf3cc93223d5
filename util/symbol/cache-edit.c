#include "util/symbol/cache-edit.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/symbol/content-id.h"
#include "util/symbol/elf-file.h"
#include "util/symbol/paths.h"
#include "util/symbol/process.h"

/* As the kernel would give it in a map record. A file that is gone may still have its folder. */
static char *recorded_name(const char *path, int root)
{
	if (root >= 0 || *path == '[')
		return xstrdup(path);

	AUTO_FREE char *folder = path_folder(path);
	AUTO_FREE char *real = realpath(folder, NULL);

	return realpath(path, NULL) ?: real ? path_join(real, path_base(path)) : xstrdup(path);
}

/* The descriptor is the caller's to close, also after a failure. */
static struct error *identify(const char *path, int root, struct cache_file *file)
{
	AUTO_ELF_FILE struct elf_file elf = { 0 };

	if (root < 0)
		TRY(file_open_regular(path, &file->fd));
	else if (*path != '/' || (file->fd = root_open_file(root, path)) < 0)
		return error_new(ERR_UNSUPPORTED, "%s: is no full path of a file in that process",
				 path);
	if (fstat(file->fd, &file->status))
		return error_os("%s", path);
	if (!elf_file_peek(&elf, file->fd))
		return error_new(ERR_UNSUPPORTED, "%s: is not an ELF file", path);
	file->id = elf.build_id.size ? elf.build_id : content_id_of_file(file->fd);
	file->leaf =
		elf_file_has_dwarf(&elf) && !elf_file_has_section(&elf, ".text") ? "debug" : "elf";
	return file->id.size ? NULL : error_new(ERR_UNSUPPORTED, "%s: cannot be read", path);
}

static struct error *remove_matches(const char *cache, const struct cache_file *file)
{
	CLEANUP(cache_entries_deinit) struct cache_entries entries;
	bool found = false;

	TRY(cache_entries_read(&entries, cache));
	vector_for_each(entry, &entries.list) {
		if (file->id.size ? build_id_equal(&entry->id, &file->id)
				  : text_equal(entry->name, file->name)) {
			TRY(cache_entries_remove(&entries, entry));
			found = true;
		}
	}
	return found ? NULL : error_new(ERR_UNSUPPORTED, "%s: is not in the cache", file->name);
}

struct error *cache_edit(const char *cache, enum cache_action action, const char *path, int root)
{
	AUTO_FREE char *name = recorded_name(path, root);
	struct cache_file file = { name, .fd = -1, .replaces = action == CACHE_UPDATE };
	struct error *error = action == CACHE_PURGE ? NULL : identify(path, root, &file);

	if (!error && (action == CACHE_ADD || action == CACHE_UPDATE)) {
		cache_drop_stray_links(cache, &file);
		error = build_id_cache_add_file(cache, &file);
	} else if (!error) {
		error = remove_matches(cache, &file);
	}
	file_close(&file.fd);
	return error;
}
