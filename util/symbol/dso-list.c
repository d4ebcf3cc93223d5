#include "util/symbol/dso-list.h"

#include "util/base/text.h"
#include "util/symbol/paths.h"

static bool has_path(const void *known, const void *path)
{
	return text_equal(((const struct known_path *)known)->path, path);
}

struct known_path *dsos_know_path(struct dsos *dsos, const char *path)
{
	const uint64_t hash = hash_text(path);
	struct known_path *known = table_find(&dsos->paths, hash, has_path, path);

	if (!known) {
		known = ARENA_NEW(&dsos->arena, struct known_path);
		known->path = arena_strdup(&dsos->arena, path);
		table_add(&dsos->paths, hash, known);
	}
	return known;
}

struct dso *dsos_add(struct dsos *dsos, enum dso_kind kind, const char *path)
{
	struct dso *dso = ARENA_NEW(&dsos->arena, struct dso);

	dso->kind = kind;
	dso->index = (uint32_t)dsos->list.count;
	dso->path = path;
	dso->name = text_printable(&dsos->arena, path, SIZE_MAX);
	dso->short_name = *dso->name == '[' ? dso->name : path_base(dso->name);
	dso->contents = ARENA_NEW(&dsos->arena, struct dso_contents);
	dso->contents->owner = dsos;
	dso->contents->text_fd = -1;
	pthread_mutex_init(&dso->contents->lock, NULL);
	vector_push(&dsos->list, dso);
	return dso;
}

struct dso *dsos_add_mapped(struct dsos *dsos, enum dso_kind kind, struct known_path *known,
			    const struct mmap_record *mmap)
{
	struct dso *dso = dsos_add(dsos, kind, known->path);
	struct dso_contents *contents = dso->contents;

	vector_push(&known->dsos, dso);
	contents->pid = mmap->pid;
	contents->mapped_at = dsos->now;
	contents->start = mmap->start;
	contents->length = mmap->length;
	contents->page_offset = mmap->page_offset;
	contents->file = mmap->file;
	return dso;
}
