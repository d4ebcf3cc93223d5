#include "util/symbol/needed-files.h"

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/symbol/binary.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/debug-info.h"
#include "util/symbol/jit-source.h"
#include "util/symbol/paths.h"
#include "util/symbol/sources.h"
#include "util/symbol/zip.h"

#include <sys/stat.h>

void needed_files_deinit(struct needed_files *files)
{
	vector_for_each(needed, &files->list) {
		free(needed->place);
		free(needed->source);
		strbuf_deinit(&needed->image);
	}
	vector_deinit(&files->list);
	vector_deinit(&files->unchecked);
	strbuf_deinit(&files->kallsyms);
}

static void add_file(struct needed_files *files, const char *place, const char *source)
{
	vector_push(&files->list, (struct needed_file){ xstrdup(place), xstrdup(source) });
}

/* Returns the buffer to fill, which is good until the next file is added. */
static struct strbuf *add_image(struct needed_files *files, const char *place)
{
	vector_push(&files->list, (struct needed_file){ xstrdup(place) });
	return &vector_last(&files->list)->image;
}

static void add_elf_file(struct needed_files *files, const char *place, const struct elf_file *file)
{
	size_t size = 0;
	const char *image = elf_rawfile(file->elf, &size);

	if (file->image || file->is_detached)
		strbuf_add(add_image(files, place), image, size);
	else
		add_file(files, place, file->path);
}

static char *place_of_binary(const struct dso *dso)
{
	if (dso->build_id.size)
		return build_id_path("/.debug", &dso->build_id,
				     dso->kind == DSO_VDSO ? "/vdso" : "/elf");
	return xstrdup(dso->kind == DSO_KERNEL ? SYMFS_VMLINUX : dso->path);
}

static char *place_of_debug_file(const struct dso *dso, const struct elf_file *file)
{
	if (file->build_id.size)
		return build_id_path(SYSTEM_DEBUG_FOLDER, &file->build_id, ".debug");
	if (dso->build_id.size)
		return build_id_path("/.debug", &dso->build_id, "/debug");

	AUTO_FREE char *folder = path_folder(dso->path);

	return xasprintf("%s/.debug/%s", folder, path_base(file->path));
}

/* libdw seeks a .dwo file beside the file that names it, unless the name is absolute. */
static void add_split_units(struct needed_files *files, const struct debug_info *info,
			    const char *beside, struct notes *notes)
{
	CLEANUP(debug_reader_close) struct debug_reader reader = { 0 };
	AUTO_FREE char *folder = path_folder(beside);

	notes_add_error(notes, debug_reader_open(&reader, info));
	vector_for_each(offset, &info->unit_offsets) {
		Dwarf_Die root;

		if (!dwarf_offdie(reader.main.dwarf, *offset, &root) || !unit_split_name(&root) ||
		    dwarf_package_has_unit(&info->package, &root))
			continue;

		const char *name = unit_split_name(&root);
		AUTO_FREE char *source = debug_info_split_path(info, &root);
		AUTO_FREE char *place = path_join(folder, name);
		Dwarf_Die split = { 0 };

		if (source && *name != '/')
			dwarf_cu_info(root.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
		if (split.cu)
			add_file(files, place, source);
		else
			notes_add(notes, NOTE_WARNING, "%s is not packed: %s", name,
				  *name == '/' ? "libdw reads it only from that path"
					       : "it is missing or damaged");
	}
}

static void add_debug_info(struct needed_files *files, struct dso *dso, const char *binary_place)
{
	struct notes *notes = dso->contents->owner->notes;
	const struct elf_file *file = binary_debug_file(dso, notes);
	const struct debug_info *info = dso_debug_info(dso);
	const bool is_separate = file->elf && file != &dso->contents->binary;
	AUTO_FREE char *place =
		is_separate ? place_of_debug_file(dso, file) : xstrdup(binary_place);

	if (is_separate)
		add_elf_file(files, place, file);
	if (info && info->shared_file.elf) {
		AUTO_FREE char *shared_place = place_of_debug_file(dso, &info->shared_file);

		add_file(files, shared_place, info->shared_file.path);
	}
	if (info && info->package.file.elf) {
		AUTO_FREE char *package_place = xasprintf("%s" PACKAGE_SUFFIX, dso->path);

		add_file(files, package_place, info->package.file.path);
	}
	if (info)
		add_split_units(files, info, place, notes);
}

/* Without an id, a library is found again only through its zip, whose other files stay out. */
static void add_to_zip(struct needed_files *files, const char *place, const struct dso *dso)
{
	struct file_part part = dso->contents->part;
	size_t size = 0;
	const char *library = elf_rawfile(dso->contents->binary.elf, &size);
	struct strbuf *zip = NULL;

	vector_for_each(file, &files->list) {
		if (!file->source && text_equal(file->place, place))
			zip = &file->image;
	}
	part.size = size;
	zip_put_library(zip ?: add_image(files, place), part, library);
}

static void add_binary(struct needed_files *files, struct dso *dso)
{
	const struct elf_file *binary = &dso->contents->binary;
	AUTO_FREE char *place = place_of_binary(dso);

	if (dso->contents->part.size && !dso->build_id.size)
		add_to_zip(files, place, dso);
	else
		add_elf_file(files, place, binary);
	add_debug_info(files, dso, place);
}

/* At the recorded addresses, since the kernel and each module may be listed as of another boot. */
static void add_kallsyms(struct needed_files *files, const struct dso *dso)
{
	const struct dso_contents *contents = dso->contents;
	const bool is_module = dso->kind == DSO_MODULE;

	vector_for_each(entry, &contents->table->entries)
		kallsyms_add_line(&files->kallsyms, entry,
				  contents->bias + (is_module ? contents->start : 0),
				  is_module ? dso->short_name : NULL);
}

/* The names point into the file's text, and of two for one address the later wins. */
static int compare_places_in_file(const void *a, const void *b)
{
	return COMPARE(((const struct symtab_entry *)a)->name,
		       ((const struct symtab_entry *)b)->name);
}

static void add_jit_map(struct needed_files *files, const struct dso *dso, const char *place)
{
	AUTO_VECTOR VECTOR(struct symtab_entry) entries = { 0 };
	struct strbuf *text = add_image(files, place);

	vector_for_each(entry, &dso->contents->table->entries)
		vector_push(&entries, *entry);
	vector_sort(&entries, compare_places_in_file);
	vector_for_each(entry, &entries)
		strbuf_addf(text, "%" PRIx64 " %" PRIx32 " %s\n", entry->start, entry->size,
			    entry->name);
}

/* Anybody can put a link in /tmp, and no build id shows that it leads to the right file. */
static bool add_jit_file(struct needed_files *files, const struct dso *dso)
{
	const char *path = dso->contents->text_path;
	const struct known_file *noted = dso->contents->jit_note;
	const bool is_held = dso->contents->text_fd >= 0;
	/* The processes of two containers may use one path. */
	AUTO_FREE char *place = noted && noted->id.size
					? build_id_path("/.debug", &noted->id, "/" JIT_LEAF)
					: xstrdup(dso->path);
	struct stat status;

	if (!is_held && !lstat(path, &status) && S_ISLNK(status.st_mode)) {
		notes_add(dso->contents->owner->notes, NOTE_WARNING,
			  "%s is not packed: it is a symbolic link", path);
		return false;
	}
	if (dso->kind == DSO_JIT_MAP)
		add_jit_map(files, dso, place);
	else if (is_held)
		notes_add_error(dso->contents->owner->notes,
				file_read_all(path, CACHE_FILE_LIMIT, add_image(files, place)));
	else
		add_file(files, place, path);
	return true;
}

static void note_unchecked_places(struct needed_files *files, const struct dso *dso)
{
	if (dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE)
		vector_push(&files->unchecked, KERNEL_NAME);
	if (!dso->build_id.size)
		vector_push(&files->unchecked, dso->kind == DSO_KERNEL ? SYMFS_VMLINUX : dso->path);
}

bool needed_files_add(struct needed_files *files, struct dso *dso)
{
	/* A file that was only read is the program's data, even if it is an ELF file. */
	if (dso->kind == DSO_KSYMBOL || dso->kind == DSO_ANONYMOUS ||
	    (dso->kind == DSO_USER && !dso->contents->holds_code))
		return true;

	const struct dso_contents *contents = dso_use(dso);

	note_unchecked_places(files, dso);
	if (contents->binary.elf) {
		if (contents->binary.header.e_type == ET_CORE)
			return false;
		add_binary(files, dso);
		return true;
	}
	if (contents->is_named_by_recording)
		return true;
	if (!contents->table || !contents->table->entries.count)
		return false;
	if (dso->kind != DSO_KERNEL && dso->kind != DSO_MODULE)
		return contents->text_path && add_jit_file(files, dso);
	add_kallsyms(files, dso);
	return true;
}

void needed_files_finish(struct needed_files *files)
{
	if (!files->kallsyms.length)
		return;
	*add_image(files, KERNEL_NAME) = files->kallsyms;
	files->kallsyms = (struct strbuf){ 0 };
}
