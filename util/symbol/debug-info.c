#include "util/symbol/debug-info.h"

#include "util/symbol/paths.h"
#include "util/symbol/search.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <sys/stat.h>
#include <unistd.h>

/* Units can overlap where a linker merged equal functions; so many are tried for an address. */
#define MOST_OVERLAPS 64

/* Linkers put discarded code at 0, or at 1 where 0 would end a list. */
static bool holds_code(uint64_t start, uint64_t end)
{
	return start > 1 && start < end;
}

bool code_ranges_add(struct code_ranges *ranges, Dwarf_Die *entry,
		     const struct packaged_unit *packaged, uint64_t owner)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = packaged ? packaged_unit_first_range(packaged, entry, &base, &start, &end)
				  : dwarf_ranges(entry, 0, &base, &start, &end);

	for (; next > 0; next = dwarf_ranges(entry, next, &base, &start, &end)) {
		if (holds_code(start, end))
			vector_push(&ranges->list, (struct code_range){ start, end, owner });
	}
	return next == 0;
}

/* Of equal ranges the first owner's comes last, where a search meets it first. */
static int compare_ranges(const void *a, const void *b)
{
	const struct code_range *first = a, *second = b;

	return COMPARE(first->start, second->start) ?: COMPARE(second->owner, first->owner);
}

static int compare_owners(const void *a, const void *b)
{
	return COMPARE(((const struct code_range *)a)->owner,
		       ((const struct code_range *)b)->owner);
}

void code_ranges_sort(struct code_ranges *ranges)
{
	vector_sort(&ranges->list, compare_ranges);
}

const struct code_range *code_ranges_find(const struct code_ranges *ranges, uint64_t address)
{
	const struct code_range *range = vector_floor(&ranges->list, start, address);

	for (int tried = 0; range && tried < MOST_OVERLAPS; tried++) {
		if (address < range->end)
			return range;
		range = range == ranges->list.items ? NULL : range - 1;
	}
	return NULL;
}

const char *entry_text(Dwarf_Die *entry, unsigned attribute_name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(entry, attribute_name, &attribute));
}

uint32_t entry_number(Dwarf_Die *entry, unsigned attribute_name, uint32_t absent)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	if (dwarf_formudata(dwarf_attr_integrate(entry, attribute_name, &attribute), &value))
		return absent;
	return value < UINT32_MAX ? (uint32_t)value : absent;
}

/* Unlike entry_text(), this does not make libdw open a skeleton's .dwo file. */
static const char *own_text(Dwarf_Die *entry, unsigned attribute_name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(entry, attribute_name, &attribute));
}

const char *unit_split_name(Dwarf_Die *root)
{
	return own_text(root, DW_AT_dwo_name) ?: own_text(root, DW_AT_GNU_dwo_name);
}

static struct error *find_shared_file(struct debug_info *info, struct dso *dso, const char *name,
				      const struct build_id *id)
{
	AUTO_SEARCH struct file_search search = search_for(dso, id, &info->shared_file);
	AUTO_FREE char *real = realpath(info->main.file->path, NULL);
	AUTO_FREE char *folder = path_folder(real ?: info->main.file->path);

	if (search_debug_folder(&search) ||
	    (*name == '/' ? search_try(&search, "%s%s", search.dsos->root, name)
			  : search_try(&search, "%s/%s", folder, name)) ||
	    search_servers(&search, DOWNLOAD_DEBUG_INFO, dso))
		return NULL;
	return TAKE(search.reason)
		       ?: error_new(ERR_UNSUPPORTED, "%s: its dwz file %s was not found",
				    info->main.file->path, name);
}

static struct error *open_shared_file(struct debug_info *info, struct dso *dso, Dwarf *main)
{
	const char *name;
	const void *bytes;
	const ssize_t size = dwelf_dwarf_gnu_debugaltlink(main, &name, &bytes);

	if (elf_file_has_section(info->main.file, ".debug_sup"))
		return error_new(ERR_UNSUPPORTED,
				 "%s: libdw cannot read a supplementary file (dwz --dwarf-5)",
				 info->main.file->path);
	if (size <= 0)
		return NULL;

	const struct build_id id = build_id_from(bytes, (size_t)size);

	TRY(find_shared_file(info, dso, name, &id));
	TRY(dwarf_file_init(&info->shared, &info->shared_file));
	return dwarf_file_inflate(&info->shared, DWARF_FOR_FUNCTIONS, dso->contents->owner->jobs);
}

/* A package has no build id. It is the binary's if it has the id of one of its units. */
static bool try_package(struct debug_info *info, const struct dso *dso, Dwarf *main,
			const char *before, const char *binary)
{
	AUTO_FREE char *path = xasprintf("%s%s" PACKAGE_SUFFIX, before, binary);
	struct notes *notes = dso->contents->owner->notes;
	Dwarf_Die root;

	if (access(path, F_OK))
		return false;
	notes_add_error(notes, dwarf_package_open(&info->package, path));
	if (!info->package.file.elf)
		return false;
	vector_for_each(offset, &info->unit_offsets) {
		if (dwarf_offdie(main, *offset, &root) &&
		    dwarf_package_has_unit(&info->package, &root))
			return true;
	}
	dwarf_package_close(&info->package);
	notes_add(notes, NOTE_WARNING, "%s is from another build, and is not used", path);
	return false;
}

static bool find_package(struct debug_info *info, const struct dso *dso, Dwarf *main)
{
	const char *root = dso->contents->owner->root;
	AUTO_FREE char *debug_folder = xasprintf("%s" SYSTEM_DEBUG_FOLDER, root);

	return try_package(info, dso, main, root, dso->path) ||
	       try_package(info, dso, main, "", info->main.file->path) ||
	       try_package(info, dso, main, debug_folder, dso->path);
}

/*
 * Takes what .debug_aranges says, which spares reading the first entry of every unit. The ranges
 * are owned by the offsets of those entries, and come in their order.
 */
static void read_range_index(struct code_ranges *index, Dwarf *dwarf)
{
	Dwarf_Aranges *ranges;
	size_t count;

	if (dwarf_getaranges(dwarf, &ranges, &count))
		return;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Addr start;
		Dwarf_Word size;
		Dwarf_Off root;

		if (!dwarf_getarangeinfo(dwarf_onearange(ranges, i), &start, &size, &root) &&
		    holds_code(start, start + size))
			vector_push(&index->list, (struct code_range){ start, start + size, root });
	}
	vector_sort(&index->list, compare_owners);
}

/* `*next` steps through the index. Many compilers leave their units out of it. */
static bool add_unit_ranges(struct debug_info *info, Dwarf_Die *root,
			    const struct code_ranges *index, size_t *next)
{
	const Dwarf_Off offset = dwarf_dieoffset(root);
	const size_t unit = info->unit_offsets.count, before = info->unit_ranges.list.count;

	for (; *next < index->list.count && index->list.items[*next].owner <= offset; ++*next) {
		const struct code_range *range = &index->list.items[*next];

		if (range->owner == offset)
			vector_push(&info->unit_ranges.list,
				    (struct code_range){ range->start, range->end, unit });
	}
	return info->unit_ranges.list.count > before ||
	       code_ranges_add(&info->unit_ranges, root, NULL, unit);
}

static struct error *list_units(struct debug_info *info, Dwarf *dwarf)
{
	WATCH_ALLOCATIONS;
	AUTO_VECTOR struct code_ranges index = { 0 };
	size_t next = 0;
	Dwarf_CU *unit = NULL;
	Dwarf_Die root;
	uint8_t type;
	int status;

	read_range_index(&index, dwarf);
	while (!(status = dwarf_get_units(dwarf, unit, &unit, NULL, &type, &root, NULL))) {
		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		if (!add_unit_ranges(info, &root, &index, &next)) {
			status = -1;
			break;
		}
		vector_push(&info->unit_offsets, dwarf_dieoffset(&root));
		info->is_split |= type == DW_UT_skeleton;
	}
	code_ranges_sort(&info->unit_ranges);
	if (status > 0)
		return NULL;
	return error_new(ERR_CORRUPT, "%s: libdw cannot read unit %zu of the debug info: %s",
			 info->main.file->path, info->unit_offsets.count + 1, dwarf_errmsg(-1));
}

struct error *debug_info_init(struct debug_info *info, struct dso *dso, const struct elf_file *file,
			      struct debug_reader *reader)
{
	struct dsos *dsos = dso->contents->owner;

	TRY(dwarf_file_init(&info->main, file));
	TRY(dwarf_file_inflate(&info->main, DWARF_FOR_FUNCTIONS, dsos->jobs));
	TRY(dwarf_handle_open(&reader->main, &info->main));
	TRY(open_shared_file(info, dso, reader->main.dwarf));
	TRY(debug_reader_open(reader, info));
	if (elf_file_has_dwarf(file))
		notes_add_error(dsos->notes, list_units(info, reader->main.dwarf));
	if (info->is_split)
		find_package(info, dso, reader->main.dwarf);
	elf_shed_pages(reader->main.elf);
	return NULL;
}

void debug_info_deinit(struct debug_info *info)
{
	dwarf_file_deinit(&info->main);
	dwarf_file_deinit(&info->shared);
	elf_file_close(&info->shared_file);
	dwarf_package_close(&info->package);
	vector_deinit(&info->unit_offsets);
	vector_deinit(&info->unit_ranges.list);
}

struct error *debug_info_inflate(struct debug_info *info, enum dwarf_need need, unsigned jobs)
{
	TRY(dwarf_file_inflate(&info->main, need, jobs));
	return dwarf_file_inflate(&info->shared, MIN(need, DWARF_FOR_LINES), jobs);
}

void debug_info_deflate(struct debug_info *info)
{
	dwarf_file_deflate(&info->main);
	dwarf_file_deflate(&info->shared);
}

struct error *debug_reader_open(struct debug_reader *reader, const struct debug_info *info)
{
	if (!reader->main.dwarf)
		TRY(dwarf_handle_open(&reader->main, &info->main));
	if (info->shared.file && !reader->shared.dwarf) {
		TRY(dwarf_handle_open(&reader->shared, &info->shared));
		dwarf_setalt(reader->main.dwarf, reader->shared.dwarf);
	}
	return NULL;
}

void debug_reader_close(struct debug_reader *reader)
{
	struct packaged_unit *unit;

	table_for_each(unit, &reader->packaged)
		packaged_unit_close(unit);
	table_deinit(&reader->packaged);
	dwarf_handle_close(&reader->main);
	dwarf_handle_close(&reader->shared);
}

char *debug_info_split_path(const struct debug_info *info, Dwarf_Die *skeleton)
{
	const char *name = unit_split_name(skeleton);
	const char *built_in = own_text(skeleton, DW_AT_comp_dir) ?: ".";
	AUTO_FREE char *real = realpath(info->main.file->path, NULL);
	AUTO_FREE char *beside = path_folder(real ?: info->main.file->path);
	AUTO_FREE char *folder = path_join(beside, built_in);
	AUTO_FREE char *first = path_join(beside, name);
	AUTO_FREE char *second = path_join(folder, name);
	struct stat status;

	/* libdw would wait for ever on a FIFO in either place. */
	const bool has_second = !stat(second, &status);

	if (has_second && !S_ISREG(status.st_mode))
		return NULL;
	if (!stat(first, &status))
		return S_ISREG(status.st_mode) ? TAKE(first) : NULL;
	return has_second ? TAKE(second) : NULL;
}

static struct error *use_package(struct debug_reader *reader, const struct debug_info *info,
				 size_t index, struct unit_roots *roots)
{
	struct packaged_unit *unit = table_get(&reader->packaged, index);

	if (!unit) {
		TRY(packaged_unit_open(&info->package, &roots->lines, &unit));
		table_add(&reader->packaged, index, unit);
	}
	roots->packaged = unit;
	roots->entries = unit->root;
	return NULL;
}

struct error *debug_reader_unit(struct debug_reader *reader, const struct debug_info *info,
				size_t index, struct unit_roots *roots)
{
	WATCH_ALLOCATIONS;
	const char *path = info->main.file->path;
	Dwarf_Die split;

	*roots = (struct unit_roots){ 0 };
	if (!dwarf_offdie(reader->main.dwarf, info->unit_offsets.items[index], &roots->lines))
		return error_new(ERR_CORRUPT, "%s: %s", path, dwarf_errmsg(-1));
	roots->entries = roots->lines;

	const char *name = unit_split_name(&roots->lines);

	if (!name)
		return NULL;
	if (dwarf_package_has_unit(&info->package, &roots->lines))
		return use_package(reader, info, index, roots);

	AUTO_FREE char *split_path = debug_info_split_path(info, &roots->lines);

	if (!split_path ||
	    dwarf_cu_info(roots->lines.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) || !split.cu)
		return error_new(
			ERR_UNSUPPORTED,
			"%s: no inlined functions from %s: it is %s, and no .dwp package has it",
			path, name, split_path ? "damaged, or from another build" : "missing");
	roots->entries = split;
	return NULL;
}
