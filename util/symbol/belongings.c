#include "util/symbol/belongings.h"

#include "util/symbol/binary.h"
#include "util/symbol/build-id-cache.h"
#include "util/symbol/debug-info.h"
#include "util/symbol/paths.h"
#include "util/symbol/sources.h"

void belongings_deinit(struct belongings *belongings)
{
	vector_for_each(belonging, &belongings->list) {
		free(belonging->place);
		free(belonging->source);
	}
	vector_deinit(&belongings->list);
}

static void add_file(struct belongings *belongings, const char *place, const char *source)
{
	vector_push(&belongings->list, (struct belonging){ xstrdup(place), xstrdup(source) });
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

	AUTO_FREE char *folder = path_folder(dso->path);

	return xasprintf("%s/.debug/%s", folder, path_base(file->path));
}

/* libdw seeks a .dwo file beside the file that names it, unless the name is absolute. */
static void add_split_units(struct belongings *belongings, const struct debug_info *info,
			    const char *beside, struct notes *notes)
{
	CLEANUP(debug_reader_close) struct debug_reader reader = { 0 };
	AUTO_FREE char *folder = path_folder(beside);

	notes_add_error(notes, debug_reader_open(&reader, info));
	vector_for_each(offset, &info->unit_offsets) {
		Dwarf_Die root;

		if (!dwarf_offdie(reader.main.dwarf, *offset, &root) || !unit_split_name(&root))
			continue;

		const char *name = unit_split_name(&root);
		AUTO_FREE char *source = debug_info_split_path(info, &root);
		AUTO_FREE char *place = path_join(folder, name);
		Dwarf_Die split = { 0 };

		if (source && *name != '/')
			dwarf_cu_info(root.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
		if (split.cu)
			add_file(belongings, place, source);
		else
			notes_add(notes, NOTE_WARNING, "%s is not packed: %s", name,
				  *name == '/' ? "libdw reads it only from that path"
					       : "it is missing or damaged");
	}
}

static void add_debug_info(struct belongings *belongings, struct dso *dso, const char *binary_place)
{
	struct notes *notes = dso->contents->owner->notes;
	const struct elf_file *file = binary_debug_file(dso, notes);
	const struct debug_info *info = dso_debug_info(dso);
	const bool is_separate = file->elf && file != &dso->contents->binary;
	AUTO_FREE char *place =
		is_separate ? place_of_debug_file(dso, file) : xstrdup(binary_place);

	if (is_separate)
		add_file(belongings, place, file->path);
	if (info && info->shared_file.elf) {
		AUTO_FREE char *shared_place = place_of_debug_file(dso, &info->shared_file);

		add_file(belongings, shared_place, info->shared_file.path);
	}
	if (info)
		add_split_units(belongings, info, place, notes);
}

static void add_binary(struct belongings *belongings, struct dso *dso)
{
	const struct elf_file *binary = &dso->contents->binary;
	AUTO_FREE char *place = place_of_binary(dso);

	if (binary->image) {
		struct belonging *belonging = vector_add(&belongings->list);

		belonging->place = xstrdup(place);
		belonging->image = elf_rawfile(binary->elf, &belonging->size);
	} else {
		add_file(belongings, place, binary->path);
	}
	add_debug_info(belongings, dso, place);
}

void belongings_add(struct belongings *belongings, struct dso *dso)
{
	const struct dso_contents *contents = dso_use(dso);

	if (contents->binary.elf)
		add_binary(belongings, dso);
	else if (dso->kind == DSO_MODULE && contents->table)
		add_file(belongings, KERNEL_NAME, contents->kernel->contents->text_path);
	else if (contents->text_path && contents->table && contents->table->entries.count)
		add_file(belongings, dso->path, contents->text_path);
}
