#include "util/symbol/user-dsos.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/symbol/dso-list.h"
#include "util/symbol/identity.h"
#include "util/symbol/jit-source.h"
#include "util/symbol/paths.h"
#include "util/symbol/process.h"
#include "util/symbol/zip.h"

#include <sys/mman.h>

#define AMBIGUOUS \
	"the recording has several binaries of this path, and does not say which was mapped where (record with perfscope, or with perf record --buildid-mmap)"
#define REPLACED                                                                                               \
	"it was replaced during the recording, so its recorded build id may be the new file's (" HOW_TO_INSIST \
	")"
#define OF_HOST                                                                                                                    \
	"another file ran under this path, as in a container, and the recorded build id may be that of the host's (" HOW_TO_INSIST \
	")"

static bool is_same_build(const void *item, const void *wanted)
{
	const struct named_build *a = item, *b = wanted;

	return a->name == b->name && build_id_equal(&a->id, &b->id) &&
	       a->part_start == b->part_start;
}

static struct named_build *know_build(struct dsos *dsos, const struct known_path *name,
				      const struct build_id *id, const struct file_part *part)
{
	const struct named_build wanted = { name, *id, part->start };
	const uint64_t hash = hash_pair(hash_bytes(id->bytes, sizeof(id->bytes)), (uintptr_t)name);
	struct named_build *build = table_find(&dsos->builds, hash, is_same_build, &wanted);

	if (!build) {
		build = arena_copy(&dsos->arena, &wanted, sizeof(wanted));
		table_add(&dsos->builds, hash, build);
	}
	return build;
}

static const struct known_path *file_name_of(struct dsos *dsos, const char *path)
{
	const char *base = path_base(path);
	const size_t suffix = text_ends_with(base, DELETED_SUFFIX) ? strlen(DELETED_SUFFIX) : 0;
	AUTO_FREE char *name = xstrndup(base, strlen(base) - suffix);
	struct known_path *known = dsos_know_path(dsos, name);

	known->is_of_file = true;
	return known;
}

/* A copy under another file name stays apart, since reports show it by that name. */
static struct dso *dso_of_build(struct dsos *dsos, struct known_path *path,
				const struct mmap_record *mmap, const struct build_id *id,
				const struct file_part *part)
{
	struct named_build *here = know_build(dsos, path, id, part);

	if (here->dso)
		return here->dso;

	struct named_build *anywhere = know_build(dsos, file_name_of(dsos, path->path), id, part);

	if (!anywhere->dso || identity_is_better_copy(anywhere->dso, path->path)) {
		anywhere->dso = dsos_add_mapped(dsos, DSO_USER, path, mmap);
		anywhere->dso->build_id = *id;
		anywhere->dso->contents->part = *part;
	}
	return here->dso = anywhere->dso;
}

/* NULL, with a doubt if the table has ids for the path and none is surely this file's. */
static const struct build_id *id_in_table(const struct dsos *dsos, const struct known_path *path,
					  const struct mmap_record *mmap, const char **doubt)
{
	const struct build_id *id = path->build_ids.items;

	if (path->build_ids.count > 1 &&
	    !(id = identity_choose(dsos, mmap, id, path->build_ids.count)))
		*doubt = AMBIGUOUS;
	else if (id && identity_was_replaced(dsos, mmap, id))
		*doubt = REPLACED;
	else if (id && identity_may_be_hosts(dsos, mmap, id))
		*doubt = OF_HOST;
	return *doubt ? NULL : id;
}

static struct dso *dso_of_known_file(struct dsos *dsos, struct known_path *path,
				     const struct mmap_record *mmap, const struct known_file *file)
{
	const char *doubt = NULL;
	const struct build_id *id =
		file->is_noted ? &file->id : id_in_table(dsos, path, mmap, &doubt);

	if (id && id->size)
		return dso_of_build(dsos, path, mmap, id, &file->note.part);

	struct dso *dso = dsos_add_mapped(dsos, DSO_USER, path, mmap);

	dso->contents->doubt = doubt;
	dso->contents->part = file->note.part;
	dso->contents->takes_late_id = !file->is_noted && !doubt;
	return dso;
}

static struct file_part library_in_zip(const struct dsos *dsos, const struct mmap_record *mmap)
{
	AUTO_FREE char *path = xasprintf("%s%s", dsos->root, mmap->path);
	AUTO_CLOSE int fd = mmap->file.inode && !*dsos->root ? process_open_mapped_file(mmap) : -1;

	if (fd < 0)
		error_free(file_open_regular(path, &fd));
	return zip_find_library(fd, mmap->page_offset);
}

struct dso *user_dso_of_file(struct dsos *dsos, const struct mmap_record *mmap)
{
	struct known_path *path = dsos_know_path(dsos, mmap->path);
	struct file_part part = { 0 };

	path->is_of_file = true;
	if (mmap->build_id.size)
		return dso_of_build(dsos, path, mmap, &mmap->build_id, &part);

	struct known_file *file = known_files_find(&dsos->files, path->path, mmap);
	const bool is_settled =
		file && (file->is_noted || (file->dso && file->dso->contents->holds_code));

	if (!is_settled && !path->build_ids.count && mmap->protection & PROT_EXEC)
		part = library_in_zip(dsos, mmap);
	if (!file || part.size)
		file = known_files_add(&dsos->files, path->path, &mmap->file, &part);
	if (!file->dso)
		file->dso = dso_of_known_file(dsos, path, mmap, file);
	return file->dso;
}

static struct dso *add_jit_dso(struct dsos *dsos, enum dso_kind kind, const char *path,
			       const struct mmap_record *mmap, struct known_process *process)
{
	struct known_path *known = dsos_know_path(dsos, path);
	struct dso *dso = dsos_add_mapped(dsos, kind, known, mmap);

	dso->contents->jit_note = known_process_claim(process, known->path, dsos->now);
	dso->contents->process_started = process->started;
	return dso;
}

struct dso *user_dso_of_jit_map(struct dsos *dsos, const struct mmap_record *mmap)
{
	struct known_process *process = known_process_of(&dsos->files, mmap->pid);

	if (process->jit_map)
		return process->jit_map;

	AUTO_FREE char *path = jit_map_path(mmap->pid);
	AUTO_FREE char *name = xasprintf("[JIT] tid %d", mmap->pid);

	process->jit_map = add_jit_dso(dsos, DSO_JIT_MAP, path, mmap, process);
	process->jit_map->short_name = arena_strdup(&process->jit_map->contents->arena, name);
	return process->jit_map;
}

/* The first processes of two containers both write a jit-1.dump. */
struct dso *user_dso_of_jit_dump(struct dsos *dsos, const struct mmap_record *mmap)
{
	struct known_process *process = known_process_of(&dsos->files, mmap->pid);
	const struct dso *last = process->jit_dump;

	if (!last || !text_equal(last->path, mmap->path) ||
	    last->contents->file.inode != mmap->file.inode)
		process->jit_dump = add_jit_dso(dsos, DSO_JIT_DUMP, mmap->path, mmap, process);
	return process->jit_dump;
}
