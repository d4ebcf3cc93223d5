#include "util/symbol/forget.h"

#include "util/base/file.h"
#include "util/symbol/dso-list.h"
#include "util/symbol/jit-source.h"
#include "util/symbol/process.h"

void dsos_in_use_deinit(struct dsos_in_use *used)
{
	table_deinit(&used->dsos);
	table_deinit(&used->pids);
}

void dsos_in_use_add(struct dsos_in_use *used, const struct dso *dso)
{
	if (dso && !table_get(&used->dsos, (uintptr_t)dso))
		table_add(&used->dsos, (uintptr_t)dso, used);
}

void dsos_in_use_add_process(struct dsos_in_use *used, int32_t pid)
{
	if (!table_get(&used->pids, (uint32_t)pid))
		table_add(&used->pids, (uint32_t)pid, used);
}

struct dso *dso_latest(struct dso *dso)
{
	while (dso->contents->successor)
		dso = dso->contents->successor;
	return dso;
}

static bool is_jit_file(const struct dso *dso)
{
	return dso->kind == DSO_JIT_MAP || dso->kind == DSO_JIT_DUMP;
}

/* The other kinds are few, and refer to each other. */
static bool is_kept(const struct dsos_in_use *used, const struct dso *dso)
{
	return (dso->kind != DSO_USER && dso->kind != DSO_KSYMBOL && !is_jit_file(dso)) ||
	       table_get(&used->dsos, (uintptr_t)dso);
}

static void forget_processes(struct known_files *files, struct dsos_in_use *used)
{
	struct table kept = { 0 };

	for (size_t i = 0; i < files->processes.capacity; i++) {
		const struct table_slot *slot = &files->processes.slots[i];
		struct known_process *process = slot->item;

		if (!process || !table_get(&used->pids, slot->key)) {
			free(process);
			continue;
		}
		dsos_in_use_add(used, process->jit_map);
		dsos_in_use_add(used, process->jit_dump);
		table_add(&kept, slot->key, process);
	}
	table_deinit(&files->processes);
	files->processes = kept;
}

static void keep_latest_readings(const struct dsos *dsos, struct dsos_in_use *used)
{
	vector_for_each(dso, &dsos->list) {
		struct dso_contents *contents = (*dso)->contents;

		if (contents->successor && is_kept(used, *dso)) {
			contents->successor = dso_latest(*dso);
			dsos_in_use_add(used, contents->successor);
		}
	}
}

/* A file stays known, since the recorder tells of each only once. */
static void unlink_from_files(const struct table *files, const struct dsos_in_use *used)
{
	struct known_file *file;

	table_for_each(file, files) {
		if (file->dso && !is_kept(used, file->dso))
			file->dso = NULL;
	}
}

static void unlink_from_path(struct dsos *dsos, const struct dso *dso)
{
	struct known_path *known = dsos_know_path(dsos, dso->path);
	size_t count = 0;

	vector_for_each(other, &known->dsos) {
		if (*other != dso)
			known->dsos.items[count++] = *other;
	}
	known->dsos.count = count;
	if (!count && is_jit_file(dso) && !known->is_of_file) {
		table_remove(&dsos->paths, hash_text(known->path), known);
		known_path_destroy(known);
	}
}

void dsos_forget_unused(struct dsos *dsos, struct dsos_in_use *used)
{
	struct named_build *build;
	size_t count = 0;

	work_queue_flush(&dsos->prefetch);
	forget_processes(&dsos->files, used);
	keep_latest_readings(dsos, used);
	unlink_from_files(&dsos->files.exact, used);
	unlink_from_files(&dsos->files.by_inode, used);
	table_for_each(build, &dsos->builds) {
		if (build->dso && !is_kept(used, build->dso))
			build->dso = NULL;
	}
	vector_for_each(slot, &dsos->list) {
		struct dso *dso = *slot;

		if (is_kept(used, dso)) {
			dso->index = (uint32_t)count;
			dsos->list.items[count++] = dso;
			continue;
		}
		if (dso->kind != DSO_KSYMBOL)
			unlink_from_path(dsos, dso);
		dso_destroy(dso);
	}
	dsos->list.count = count;
}

/* 0 if the process has no map, or has ended. */
static uint64_t size_of_jit_map(pid_t pid)
{
	AUTO_CLOSE int root = process_open_root(pid);
	AUTO_FREE char *path = jit_map_path(process_inner_pid(pid));
	AUTO_CLOSE int map = root >= 0 ? root_open_file(root, path) : -1;
	struct stat status;

	return map < 0 || fstat(map, &status) ? 0 : (uint64_t)status.st_size;
}

static void renew_jit_map(struct dsos *dsos, struct dso *old)
{
	struct dso_contents *contents = old->contents;
	const uint64_t size = size_of_jit_map(contents->pid);

	if (!size || size == contents->seen_size)
		return;

	const struct mmap_record first = dso_first_mapping(old);
	struct dso *dso =
		dsos_add_mapped(dsos, DSO_JIT_MAP, dsos_know_path(dsos, old->path), &first);

	dso->short_name = arena_strdup(&dso->contents->arena, old->short_name);
	dso->contents->mapped_at = contents->mapped_at;
	dso->contents->process_started = contents->process_started;
	dso->contents->seen_size = contents->seen_size = size;
	/* A later process with the same pid may have written it. */
	dso_load(dso);
	if (dso->contents->table) {
		dso_use(dso);
		contents->successor = dso;
	}
}

void dsos_renew_jit_maps(struct dsos *dsos)
{
	for (size_t i = 0, count = dsos->list.count; i < count; i++) {
		struct dso *dso = dsos->list.items[i];

		if (dso->kind == DSO_JIT_MAP && dso->contents->is_in_use &&
		    !dso->contents->successor)
			renew_jit_map(dsos, dso);
	}
}
