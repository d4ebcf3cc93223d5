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
		const size_t size = strlen(path) + 1;

		known = xcalloc(1, sizeof(*known) + size);
		memcpy(known->path, path, size);
		table_add(&dsos->paths, hash, known);
	}
	return known;
}

void known_path_destroy(struct known_path *known)
{
	vector_deinit(&known->build_ids);
	vector_deinit(&known->dsos);
	free(known);
}

struct dso *dsos_add(struct dsos *dsos, enum dso_kind kind, const char *path)
{
	AUTO_STRBUF struct strbuf name = { 0 };
	struct dso *dso = NEW(struct dso);

	text_add_printable(&name, path, SIZE_MAX);
	dso->kind = kind;
	dso->index = (uint32_t)dsos->list.count;
	dso->path = path;
	dso->name = xstrdup(strbuf_text(&name));
	dso->short_name = *dso->name == '[' ? dso->name : path_base(dso->name);
	dso->contents = NEW(struct dso_contents);
	dso->contents->owner = dsos;
	dso->contents->text_fd = -1;
	pthread_mutex_init(&dso->contents->lock, NULL);
	vector_push(&dsos->list, dso);
	return dso;
}

void dso_destroy(struct dso *dso)
{
	dso_unload(dso);
	free(dso->contents);
	free((char *)dso->name);
	free(dso);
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
