#include "util/inject/jit.h"

#include "util/base/file.h"
#include "util/base/leftovers.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/jit-elf.h"
#include "util/symbol/jit.h"
#include "util/symbol/paths.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct open_dump {
	struct code_image image;
	const char *prefix; /* of its files: FOLDER/jitted-PID; NULL if it cannot be converted */
};

struct jitted_file {
	const char *path;
	struct jit_elf elf;
};

static struct error *begin(void *context, struct rewritten_header *header)
{
	struct jit_injection *injection = context;

	injection->header = header;
	injection->cache =
		build_id_cache_folder(injection->hits.session->options.symbols.build_id_cache);
	return NULL;
}

/* Beside the jitdump. That place may be gone with its container, or be another user's. */
static char *folder_for(const struct dso *dump)
{
	AUTO_FREE char *folder = path_folder(dump->path);

	return realpath(access(dump->path, R_OK) || access(folder, W_OK) ? "." : folder, NULL);
}

static const struct open_dump *open_dump(struct jit_injection *injection, struct dso *dso)
{
	struct open_dump *dump = table_get(&injection->dumps, dso->index);

	if (dump)
		return dump;
	dump = ARENA_NEW(&injection->arena, struct open_dump);
	table_add(&injection->dumps, dso->index, dump);
	code_image_init(&dump->image, dso);

	AUTO_FREE char *folder = folder_for(dso);
	const char *pid = path_base(dso->path) + strlen("jit-"), *lack = dump->image.lack;

	if (dump->image.machine == EM_386 || dump->image.machine == EM_ARM)
		lack = "its code is 32-bit";
	else if (!folder)
		lack = "there is no folder to write to";
	if (lack) {
		notes_add(injection->hits.session->notes, NOTE_WARNING, "%s is not converted: %s",
			  dso->name, lack);
		return dump;
	}

	AUTO_FREE char *prefix = xasprintf("%s/jitted-%.*s", folder, (int)strcspn(pid, "."), pid);

	dump->prefix = arena_strdup(&injection->arena, prefix);
	return dump;
}

static void keep_in_cache(const struct jit_injection *injection, const struct jitted_file *file,
			  int fd)
{
	struct cache_file copy = { file->path, file->elf.id, "elf", fd };

	if (injection->cache && !fstat(fd, &copy.status)) {
		struct error *error = build_id_cache_add_file(injection->cache, &copy);

		if (error)
			notes_add(injection->hits.session->notes, NOTE_WARNING,
				  "%s cannot take the jitted files, so keep them where they are",
				  injection->cache);
		error_free(error);
	}
}

/* Anyone may have left a link under this name in /tmp, so a whole_file would be led astray. */
static struct error *write_file(const struct jit_injection *injection, const struct open_dump *dump,
				const struct symbol *function, struct jitted_file *file)
{
	CLEANUP(leftover_remove) char *partial = leftover_add(xasprintf("%s.XXXXXX", file->path));
	AUTO_CLOSE int fd = mkostemp(partial, O_CLOEXEC);

	if (fd < 0)
		return error_os("%s", file->path);
	TRY(error_wrap(jit_elf_write(fd, &dump->image, function, &file->elf), "%s", file->path));
	if (rename(partial, file->path))
		return error_os("%s", file->path);
	leftover_forget(&partial);
	keep_in_cache(injection, file, fd);
	return NULL;
}

static const struct jitted_file *file_of(struct jit_injection *injection,
					 const struct open_dump *dump,
					 const struct symbol *function, struct strbuf *out)
{
	struct jitted_file *file = table_get(&injection->files, (uintptr_t)function);

	if (file || injection->failure)
		return file;

	AUTO_FREE char *path = xasprintf("%s-%zu.so", dump->prefix, jit_function_number(function));

	file = ARENA_NEW(&injection->arena, struct jitted_file);
	file->path = arena_strdup(&injection->arena, path);
	injection->failure = write_file(injection, dump, function, file);
	if (injection->failure)
		return NULL;
	table_add(&injection->files, (uintptr_t)function, file);
	announce_build_id(injection->header, out, file->path, MODE_USER, &file->elf.id);
	return file;
}

/* perf reads the unwinding table through the map, so that covers it, up to the next code. */
static uint64_t end_with_table(const struct process *process, const struct map *map,
			       const struct symbol *function, const struct jit_elf *elf)
{
	const struct map *next = maps_at_or_after(&process->jit.maps, map->end);
	const uint64_t room = (next ? next->start : UINT64_MAX) - map->end;

	if (map_dso_address(map, map->end) != function->start + function->size)
		return map->end;
	return map->end + MIN(room, elf->mapped_size - function->size);
}

static void map_function(struct jit_injection *injection, const struct map *map,
			 const struct record *sample, struct strbuf *out)
{
	const struct thread *thread = injection->hits.thread;
	const struct open_dump *dump = open_dump(injection, map->dso);
	const struct symbol *function = dso_symbol_at(map->dso, map->offset);
	const struct jitted_file *file =
		dump->prefix && function ? file_of(injection, dump, function, out) : NULL;

	if (!file)
		return;

	const struct mmap_record mapping = {
		.pid = thread->pid,
		.tid = thread->tid,
		.start = map->start,
		.length = end_with_table(thread->process, map, function, &file->elf) - map->start,
		.page_offset = JIT_ELF_CODE + (map->offset - function->start),
		.build_id = file->elf.id,
		.protection = map->protection,
		.flags = MAP_PRIVATE,
		.path = file->path,
	};

	pack_map(out, &mapping, MODE_USER, sample);
}

static bool marks_dump(const struct record *record)
{
	return (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) &&
	       record->mode == MODE_USER && jit_is_dump_name(record->mmap.path);
}

static bool see_record(void *context, const struct record *record, struct strbuf *out)
{
	struct jit_injection *injection = context;

	hit_maps_find(&injection->hits, record);
	vector_for_each(map, &injection->hits.fresh) {
		if ((*map)->dso->kind == DSO_JIT_DUMP)
			map_function(injection, *map, record, out);
	}
	return marks_dump(record);
}

static void see_map(void *context, const struct record *record, struct strbuf *out)
{
	struct jit_injection *injection = context;
	const struct mmap_record *mmap = &record->mmap;

	if (record->mode != MODE_USER)
		return;

	const struct jit_code *code =
		&machine_thread(&injection->hits.session->machine, mmap->pid, mmap->tid)
			 ->process->jit;
	const struct map *covered = maps_at_or_after(&code->maps, mmap->start);

	/* A change of protection has a map record, which hides the functions from a reader. */
	if (covered &&
	    (covered->start < mmap->start || covered->start - mmap->start < mmap->length))
		injection->hits.epoch++;
	if (marks_dump(record) && (!code->dso || strcmp(code->dso->path, mmap->path) != 0 ||
				   !open_dump(injection, code->dso)->prefix))
		strbuf_add(out, record->bytes, record->size);
}

static struct error *finish(void *context, struct rewritten_header *header UNUSED)
{
	struct jit_injection *injection = context;
	const struct session *session = injection->hits.session;

	if (!injection->dumps.count)
		notes_add(session->notes, NOTE_WARNING, "%s has no jitdump that can be read",
			  session->recording->name);
	return TAKE(injection->failure);
}

struct rewrite_step jit_injection_step(struct jit_injection *injection)
{
	return (struct rewrite_step){ injection, begin, see_record, see_map, finish };
}

void jit_injection_deinit(struct jit_injection *injection)
{
	struct open_dump *dump;

	table_for_each(dump, &injection->dumps)
		code_image_deinit(&dump->image);
	table_deinit(&injection->dumps);
	table_deinit(&injection->files);
	hit_maps_deinit(&injection->hits);
	arena_deinit(&injection->arena);
	error_free(injection->failure);
	free(injection->cache);
}
