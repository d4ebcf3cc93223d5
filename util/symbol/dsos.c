/* Which dso a map record shows, and what it is called. */
#include "util/base/text.h"
#include "util/data/recording.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/dso-list.h"
#include "util/symbol/jit-source.h"
#include "util/symbol/paths.h"
#include "util/symbol/unpacked.h"
#include "util/symbol/user-dsos.h"

#include <sys/mman.h>

#define KERNEL_PREFIX "[kernel.kallsyms"
#define GUEST_KERNEL_NAME "[guest.kernel.kallsyms]"

static void set_root(struct dsos *dsos, const char *root)
{
	dsos->root = arena_strdup(&dsos->arena, root);
	dsos->root_cache = *root ? xasprintf("%s/.debug", root) : NULL;
	dsos->caches.count = 0;
	if (dsos->root_cache)
		vector_push(&dsos->caches, dsos->root_cache);
	if (dsos->user_cache)
		vector_push(&dsos->caches, dsos->user_cache);
}

static void load_in_background(void *dso)
{
	dso_load(dso);
}

struct dsos *dsos_create(const struct symbol_options *options, const char *os_release,
			 unsigned jobs, struct notes *notes, const struct progress *progress)
{
	struct dsos *dsos = NEW(struct dsos);

	dsos->options = options;
	dsos->user_cache = build_id_cache_folder(options->build_id_cache);
	set_root(dsos, options->symfs ?: "");
	dsos->os_release = os_release;
	dsos->jobs = MAX(jobs, 1);
	dsos->notes = notes;
	work_queue_init(&dsos->prefetch, load_in_background);
	debuginfod_init(&dsos->debuginfod, notes, progress);
	dsos->debuginfod.is_enabled &= !options->only_stacks;
	return dsos;
}

void dsos_destroy(struct dsos *dsos)
{
	struct known_path *known;

	work_queue_deinit(&dsos->prefetch);
	debuginfod_deinit(&dsos->debuginfod);
	vector_for_each(dso, &dsos->list)
		dso_destroy(*dso);
	table_for_each(known, &dsos->paths)
		known_path_destroy(known);
	table_deinit(&dsos->paths);
	table_deinit(&dsos->builds);
	known_files_deinit(&dsos->files);
	vector_deinit(&dsos->list);
	arena_deinit(&dsos->arena);
	vector_deinit(&dsos->caches);
	free(dsos->root_cache);
	free(dsos->user_cache);
	free(dsos);
}

bool dsos_are_live(const struct dsos *dsos)
{
	return dsos->recording && dsos->recording->sources.count &&
	       dsos->recording->sources.items->is_live;
}

bool dsos_may_download(const struct dsos *dsos)
{
	return dsos->debuginfod.is_enabled;
}

size_t dsos_count(const struct dsos *dsos)
{
	return dsos->list.count;
}

struct dso *dsos_at(const struct dsos *dsos, size_t index)
{
	return dsos->list.items[index];
}

/* Where ".ko" starts in the name of a module's file, which may be compressed; else NULL. */
static const char *module_suffix(const char *path)
{
	const char *suffix = strstr(path_base(path), ".ko");

	return suffix && (!suffix[3] || suffix[3] == '.') ? suffix : NULL;
}

void dsos_add_build_id(struct dsos *dsos, const struct recorded_binary *binary)
{
	const char *path = binary->path;
	const enum cpu_mode mode = binary->mode;
	const struct build_id *id = &binary->build_id;

	if (binary->has_note) {
		/* A note on a process leads to a saved copy, and a running one needs none. */
		if (binary->note.pid && dsos_are_live(dsos))
			return;

		struct known_path *noted = dsos_know_path(dsos, path);

		noted->is_of_file = true;
		known_files_add_note(&dsos->files, noted->path, id, &binary->note);
		return;
	}
	if (!id->size || mode == MODE_GUEST_KERNEL || mode == MODE_GUEST_USER)
		return;

	/* perf lists the kernel under the path of its vmlinux, if it found one. */
	const bool is_kernel = text_starts_with(path, "[kernel.") ||
			       (mode == MODE_KERNEL && *path != '[' && !module_suffix(path));
	struct known_path *known = dsos_know_path(dsos, is_kernel ? KERNEL_NAME : path);

	if (known->build_ids.count && build_id_equal(vector_last(&known->build_ids), id))
		return;
	vector_push(&known->build_ids, *id);

	/* In a pipe, an id comes after the mapping but before the first sample in it. */
	struct dso *newest = known->dsos.count ? *vector_last(&known->dsos) : NULL;

	if (!newest || !newest->contents->takes_late_id)
		return;
	pthread_mutex_lock(&newest->contents->lock);
	if (!newest->build_id.size && !newest->contents->is_loaded)
		newest->build_id = *id;
	pthread_mutex_unlock(&newest->contents->lock);
}

void dsos_add_recording(struct dsos *dsos, const struct recording *recording)
{
	const struct features *features = &recording->features;
	AUTO_FREE char *unpacked = *dsos->root || !recording->path
					   ? NULL
					   : unpacked_find_symbols(recording, dsos->notes);

	dsos->recording = recording;
	if (unpacked) {
		set_root(dsos, unpacked);
		notes_add(dsos->notes, NOTE_VERBOSE, "reading symbols from %s", unpacked);
	}
	dsos->period = period_of(recording);
	vector_for_each(binary, &features->binaries)
		dsos_add_build_id(dsos, binary);
}

void dsos_see_record(struct dsos *dsos, const struct record *record)
{
	dsos->now = record->at.time;
	known_files_see_record(&dsos->files, record);
}

static bool shows(const struct dso *dso, enum dso_kind kind, const struct mmap_record *mmap)
{
	if (dso->kind != kind)
		return false;
	if (kind == DSO_KERNEL || kind == DSO_MODULE)
		return dso->contents->start == mmap->start;
	if (kind == DSO_VDSO && (dso->contents->start > UINT32_MAX) != (mmap->start > UINT32_MAX))
		return false;
	return !mmap->build_id.size || build_id_equal(&dso->build_id, &mmap->build_id);
}

static const char *module_name(struct dsos *dsos, const char *file_name)
{
	const char *suffix = module_suffix(file_name);

	if (!suffix)
		return file_name;

	AUTO_FREE char *name = xasprintf("[%.*s]", (int)(suffix - file_name), file_name);

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return arena_strdup(&dsos->arena, name);
}

static void describe(struct dsos *dsos, struct dso *dso, const struct mmap_record *mmap)
{
	struct dso_contents *contents = dso->contents;

	contents->takes_late_id = true;
	if (dso->kind == DSO_KERNEL) {
		const char *bracket = strchr(mmap->path, ']');

		contents->anchor = arena_strdup(&dsos->arena, bracket ? bracket + 1 : "");
		dsos->kernel = dso;
	} else if (dso->kind == DSO_MODULE) {
		contents->kernel = dsos->kernel;
		dso->short_name = module_name(dsos, dso->short_name);
	}
}

/* For all but the files of processes. Only so many of a path are compared, to stay quick. */
#define MOST_FILES_COMPARED 64

static struct dso *find_or_add(struct dsos *dsos, enum dso_kind kind, const char *path,
			       const struct mmap_record *mmap)
{
	struct known_path *known = dsos_know_path(dsos, path);

	for (size_t age = 0; age < MIN(known->dsos.count, MOST_FILES_COMPARED); age++) {
		struct dso *dso = known->dsos.items[known->dsos.count - 1 - age];

		if (shows(dso, kind, mmap))
			return dso;
	}

	struct dso *dso = dsos_add_mapped(dsos, kind, known, mmap);

	describe(dsos, dso, mmap);
	if (mmap->build_id.size)
		dso->build_id = mmap->build_id;
	else if (known->build_ids.count)
		dso->build_id = known->build_ids.items[0];
	return dso;
}

static struct dso *for_user_mapping(struct dsos *dsos, const struct mmap_record *mmap)
{
	const bool is_code = mmap->protection & PROT_EXEC;
	const char *path = mmap->path;

	if (is_code && jit_may_fill(path))
		return user_dso_of_jit_map(dsos, mmap);
	if (text_equal(path, VDSO_NAME)) {
		const bool is_compatible = mmap->start <= UINT32_MAX &&
					   dsos_know_path(dsos, VDSO32_NAME)->build_ids.count;

		return find_or_add(dsos, DSO_VDSO, is_compatible ? VDSO32_NAME : VDSO_NAME, mmap);
	}
	if (*path == '[' || !*path || jit_may_fill(path))
		return find_or_add(dsos, DSO_ANONYMOUS, path, mmap);

	struct dso *dso = user_dso_of_file(dsos, mmap);

	if (is_code && !dso->contents->holds_code) {
		dso->contents->code_offset = mmap->page_offset;
		dso->contents->holds_code = true;
	}
	return dso;
}

struct dso *dsos_for_mapping(struct dsos *dsos, const struct mmap_record *mmap, enum cpu_mode mode)
{
	if (mode == MODE_GUEST_KERNEL || mode == MODE_GUEST_USER) {
		const bool is_kernel = text_starts_with(mmap->path, "[guest.kernel");

		return find_or_add(dsos, DSO_GUEST, is_kernel ? GUEST_KERNEL_NAME : mmap->path,
				   mmap);
	}
	if (mode != MODE_KERNEL)
		return for_user_mapping(dsos, mmap);
	if (text_starts_with(mmap->path, KERNEL_PREFIX))
		return find_or_add(dsos, DSO_KERNEL, KERNEL_NAME, mmap);
	return find_or_add(dsos, DSO_MODULE, mmap->path, mmap);
}

struct dso *dsos_for_ksymbol(struct dsos *dsos, const struct ksymbol_record *ksymbol)
{
	struct dso *dso = dsos_add(dsos, DSO_KSYMBOL, ksymbol->name);

	dso->path = arena_strdup(&dso->contents->arena, ksymbol->name);
	dso->contents->start = ksymbol->address;
	dso->contents->length = ksymbol->length;
	return dso;
}

struct dso *dsos_for_jit_dump(struct dsos *dsos, const struct mmap_record *mmap,
			      const struct jit_load **loads, size_t *count)
{
	if (!(mmap->protection & PROT_EXEC) || !jit_is_dump_name(mmap->path))
		return NULL;

	struct dso *dso = user_dso_of_jit_dump(dsos, mmap);
	const struct dso_contents *contents = dso_use(dso);

	*loads = contents->jit_dump.loads.items;
	*count = contents->jit_dump.loads.count;
	return dso;
}
