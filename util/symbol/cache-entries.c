#include "util/symbol/cache-entries.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/symbol/paths.h"
#include "util/symbol/process.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <unistd.h>

/* All that perf and perfscope put in an entry. The first three stand for the binary. */
static const char *const leaves[] = { "elf", "vdso", "kallsyms", "debug", "jit", "probes" };
#define BINARY_LEAVES 3

static int open_cache(const char *cache)
{
	return open(cache, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* False for a folder that only has a name like an id. */
static bool measure(const struct cache_entries *entries, const char *path,
		    struct cache_entry *entry)
{
	AUTO_CLOSE int folder = root_open_folder(entries->root, path);
	bool has_leaf = false;
	struct stat status;

	for (size_t i = 0; i < ARRAY_SIZE(leaves); i++) {
		if (fstatat(folder, leaves[i], &status, AT_SYMLINK_NOFOLLOW) ||
		    S_ISDIR(status.st_mode))
			continue;
		has_leaf = true;
		entry->size += status.st_nlink == 1 ? (uint64_t)status.st_size : 0;
		entry->last_use = MAX(entry->last_use, MAX(status.st_atime, status.st_mtime));
	}
	return has_leaf;
}

static void see_folder(struct cache_entries *entries, const char *path)
{
	const char *base = path_base(path);
	struct cache_entry entry = { .id = build_id_parse(base, strlen(base)) };

	if (!entry.id.size || base == path || !measure(entries, path, &entry))
		return;
	entry.folder = xstrdup(path);
	entry.name = xasprintf("%s%.*s", *path == '[' ? "" : "/", (int)(base - path - 1), path);
	entries->size += entry.size;
	vector_push(&entries->list, entry);
}

static int compare_folders(const void *left, const void *right)
{
	const struct cache_entry *a = left, *b = right;

	return strcmp(a->name, b->name) ?: strcmp(a->folder, b->folder);
}

struct error *cache_entries_read(struct cache_entries *entries, const char *cache)
{
	*entries = (struct cache_entries){ xasprintf("%s/.", cache), open_cache(cache) };
	if (entries->root < 0)
		return errno == ENOENT ? NULL : error_os("%s", cache);

	FTS *walk = fts_open((char *[]){ entries->path, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
	struct error *error = NULL;

	if (!walk)
		return error_os("%s", cache);
	for (const FTSENT *found; !error && (found = fts_read(walk));) {
		if (found->fts_info == FTS_D && found->fts_level > 0)
			see_folder(entries, found->fts_path + strlen(entries->path) + 1);
		errno = found->fts_errno;
		if (found->fts_info == FTS_DNR || found->fts_info == FTS_ERR)
			error = error_os("%s", found->fts_path);
	}
	fts_close(walk);
	vector_sort(&entries->list, compare_folders);
	return error;
}

void cache_entries_deinit(struct cache_entries *entries)
{
	vector_for_each(entry, &entries->list) {
		free(entry->folder);
		free(entry->name);
	}
	vector_deinit(&entries->list);
	file_close(&entries->root);
	free(entries->path);
}

static int open_parent(int root, const char *path)
{
	AUTO_FREE char *parent = path_folder(path);

	return root_open_folder(root, parent);
}

static void remove_empty_folders(int root, const char *innermost)
{
	AUTO_FREE char *path = xstrdup(innermost);

	for (;;) {
		AUTO_CLOSE int parent = open_parent(root, path);
		char *slash = strrchr(path, '/');

		if (unlinkat(parent, path_base(path), AT_REMOVEDIR) || !slash)
			return;
		*slash = '\0';
	}
}

/* perf keeps one build under each of its paths. If the link has lost its own, it gets another. */
static void mend_link(const struct cache_entries *entries, const struct build_id *id)
{
	AUTO_FREE char *link = build_id_path(".", id, "");
	AUTO_FREE char *links = path_folder(link);
	AUTO_CLOSE int folder = root_open_folder(entries->root, links);
	AUTO_CLOSE int target = root_open_folder(entries->root, link);

	if (target >= 0 || unlinkat(folder, path_base(link), 0))
		return;
	vector_for_each(other, &entries->list) {
		if (other->is_removed || !build_id_equal(&other->id, id))
			continue;

		AUTO_FREE char *way = xasprintf("../../%s", other->folder);

		if (!symlinkat(way, folder, path_base(link)))
			return;
	}
	remove_empty_folders(entries->root, links);
}

struct error *cache_entries_remove(struct cache_entries *entries, struct cache_entry *entry)
{
	AUTO_CLOSE int folder = root_open_folder(entries->root, entry->folder);

	if (entry->is_removed)
		return NULL;
	for (size_t i = 0; folder >= 0 && i < ARRAY_SIZE(leaves); i++) {
		if (unlinkat(folder, leaves[i], 0) && errno != ENOENT && errno != EISDIR)
			return error_os("%s/%s/%s", entries->path, entry->folder, leaves[i]);
	}
	entry->is_removed = true;
	entries->size -= entry->size;
	remove_empty_folders(entries->root, entry->folder);
	mend_link(entries, &entry->id);
	return NULL;
}

static int compare_uses(const void *left, const void *right)
{
	const struct cache_entry *a = left, *b = right;

	return COMPARE(a->last_use, b->last_use) ?: compare_folders(a, b);
}

struct error *cache_entries_trim(struct cache_entries *entries, uint64_t size)
{
	vector_sort(&entries->list, compare_uses);
	vector_for_each(entry, &entries->list) {
		if (entries->size > size && entry->size)
			TRY(cache_entries_remove(entries, entry));
	}
	vector_sort(&entries->list, compare_folders);
	return NULL;
}

void cache_drop_stray_links(const char *cache, const struct cache_file *file)
{
	AUTO_CLOSE int root = open_cache(cache);
	AUTO_FREE char *link = build_id_path(".", &file->id, "");
	AUTO_CLOSE int links = open_parent(root, link);
	AUTO_CLOSE int folder = root_open_folder(root, link);
	struct stat leaf;

	if (folder < 0)
		unlinkat(links, path_base(link), 0);
	else if (!fstatat(folder, file->leaf, &leaf, AT_SYMLINK_NOFOLLOW) && S_ISLNK(leaf.st_mode))
		unlinkat(folder, file->leaf, 0);
}

bool cache_serves(const char *cache, const struct build_id *id)
{
	AUTO_FREE char *link = build_id_path(cache, id, "");

	for (size_t i = 0; i < BINARY_LEAVES; i++) {
		AUTO_FREE char *path = path_join(link, leaves[i]);

		if (!access(path, R_OK))
			return true;
	}
	return false;
}
