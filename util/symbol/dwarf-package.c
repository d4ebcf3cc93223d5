#include "util/symbol/dwarf-package.h"

#include "util/base/table.h"

#include <dwarf.h>

#define INDEX_SECTION ".debug_cu_index"
#define INDEX_VERSION_GNU 2 /* for DWARF 4 */

/* A unit's part of .debug_rnglists.dwo has such a header, then the offsets of its lists. */
#define RANGE_LISTS_HEADER_SIZE 12
#define RANGE_LISTS_HEADER_SIZE_64 20

/* The sections of the file that libdw is shown. The first come from the package. */
enum piece {
	PIECE_INFO,
	PIECE_ABBREV,
	PIECE_LOC,
	PIECE_LOCLISTS,
	PIECE_STR_OFFSETS,
	PIECE_RNGLISTS,
	PIECE_STR,
	PIECE_ADDR, /* from the binary */
	PIECE_RANGES,
	PIECE_COUNT,
};

#define NAME_SIZE 24

static const struct {
	char name[NAME_SIZE];
	uint32_t gnu_column, column; /* what each version of the index calls it; 0 for nothing */
} pieces[PIECE_COUNT] = {
	[PIECE_INFO] = { ".debug_info.dwo", 1, 1 },
	[PIECE_ABBREV] = { ".debug_abbrev.dwo", 3, 3 },
	[PIECE_LOC] = { ".debug_loc.dwo", 5, 0 },
	[PIECE_LOCLISTS] = { ".debug_loclists.dwo", 0, 5 },
	[PIECE_STR_OFFSETS] = { ".debug_str_offsets.dwo", 6, 6 },
	[PIECE_RNGLISTS] = { ".debug_rnglists.dwo", 0, 8 },
	[PIECE_STR] = { ".debug_str.dwo" },
	[PIECE_ADDR] = { ".debug_addr.dwo" },
	[PIECE_RANGES] = { ".debug_ranges.dwo" },
};

struct package_index {
	bool is_gnu;
	uint32_t column_count;
	struct table rows; /* by unit id; each points to a row's number in the file */
	struct cursor columns, offsets, sizes;
	struct cursor sections[PIECE_ADDR];
};

static struct error *read_index(struct package_index *index, struct cursor in)
{
	struct cursor first_word = in;

	index->is_gnu = cursor_u32(&first_word) == INDEX_VERSION_GNU;
	if (cursor_u16(&in) != 5 && !index->is_gnu)
		return error_new(ERR_UNSUPPORTED, "missing, or of an unknown version");
	in = first_word;
	index->column_count = (uint32_t)cursor_count(&in, cursor_u32(&in), sizeof(uint32_t));

	const uint64_t row_size = index->column_count * sizeof(uint32_t);
	const size_t unit_count = cursor_count(&in, cursor_u32(&in), MAX(row_size, 1));
	const uint64_t slot_count = cursor_u32(&in);
	struct cursor ids = cursor_split(&in, slot_count * sizeof(uint64_t));
	struct cursor rows = cursor_split(&in, slot_count * sizeof(uint32_t));

	index->columns = cursor_split(&in, row_size);
	index->offsets = cursor_split(&in, unit_count * row_size);
	index->sizes = cursor_split(&in, unit_count * row_size);
	if (in.overrun)
		return error_new(ERR_CORRUPT, "its tables overrun it");
	while (cursor_left(&rows)) {
		const uint8_t *row = rows.at;
		const uint64_t id = cursor_u64(&ids);

		if (cursor_u32(&rows) && !table_get(&index->rows, id))
			table_add(&index->rows, id, (void *)row);
	}
	return NULL;
}

static struct error *read_package(struct dwarf_package *package, const char *path)
{
	TRY(elf_file_open(&package->file, path));
	TRY(dwarf_file_init(&package->dwarf, &package->file));
	package->index = NEW(struct package_index);
	for (size_t i = 0; i < PIECE_ADDR; i++)
		package->index->sections[i] = dwarf_file_section(&package->dwarf, pieces[i].name);
	return error_wrap(
		read_index(package->index, dwarf_file_section(&package->dwarf, INDEX_SECTION)),
		"%s: section " INDEX_SECTION, path);
}

struct error *dwarf_package_open(struct dwarf_package *package, const char *path)
{
	struct error *error = read_package(package, path);

	if (error)
		dwarf_package_close(package);
	return error;
}

void dwarf_package_close(struct dwarf_package *package)
{
	if (package->index)
		table_deinit(&package->index->rows);
	free(TAKE(package->index));
	dwarf_file_deinit(&package->dwarf);
	elf_file_close(&package->file);
}

static uint64_t unit_id(Dwarf_Die *root)
{
	uint64_t id = 0;

	dwarf_cu_info(root->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
	return id;
}

bool dwarf_package_has_unit(const struct dwarf_package *package, Dwarf_Die *skeleton)
{
	return package->index && table_get(&package->index->rows, unit_id(skeleton));
}

/* Fills in the unit's part of each of the package's sections. */
static bool cut_pieces(const struct dwarf_package *package, uint64_t id, struct cursor *parts)
{
	const struct package_index *index = package->index;
	struct cursor row =
		elf_file_cursor(&package->file, table_get(&index->rows, id), sizeof(uint32_t));
	struct cursor columns = index->columns, offsets = index->offsets, sizes = index->sizes;
	const uint64_t skipped = (cursor_u32(&row) - UINT64_C(1)) * cursor_left(&columns);
	bool is_sound = true;

	cursor_take(&offsets, skipped);
	cursor_take(&sizes, skipped);
	parts[PIECE_STR] = index->sections[PIECE_STR];
	while (cursor_left(&columns)) {
		const uint32_t column = cursor_u32(&columns);
		const uint32_t offset = cursor_u32(&offsets), size = cursor_u32(&sizes);

		for (size_t i = 0; column && i < PIECE_STR; i++) {
			if (column != (index->is_gnu ? pieces[i].gnu_column : pieces[i].column))
				continue;

			struct cursor section = index->sections[i];

			cursor_take(&section, offset);
			parts[i] = cursor_split(&section, size);
			is_sound &= !section.overrun;
		}
	}
	return is_sound && !sizes.overrun;
}

/* A section of the binary, from the offset that one of the skeleton's attributes gives. */
static struct cursor piece_of_binary(Dwarf_Die *skeleton, const char *name, unsigned attribute_name)
{
	const struct elf_file binary = { .elf = dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu)) };
	struct cursor in = cursor_over("", 0, false);
	struct elf_section section;
	Dwarf_Attribute attribute;
	Dwarf_Word offset = 0;

	if (elf_file_find_section(&binary, name, &section))
		in = elf_section_cursor(&binary, &section);
	dwarf_formudata(dwarf_attr(skeleton, attribute_name, &attribute), &offset);
	cursor_take(&in, offset);
	return in;
}

/* An ELF file of empty sections, in the package's byte order. */
struct image {
	Elf64_Ehdr header;
	Elf64_Shdr sections[PIECE_COUNT + 2]; /* the null one, the pieces, and the names */
	char names[PIECE_COUNT + 1][NAME_SIZE];
};

static void convert(void *bytes, size_t size, Elf_Type type, unsigned byte_order)
{
	Elf_Data data = { .d_buf = bytes, .d_type = type, .d_version = EV_CURRENT, .d_size = size };

	elf64_xlatetof(&data, &data, byte_order);
}

static struct image *new_image(const GElf_Ehdr *package)
{
	struct image *image = NEW(struct image);

	image->header = (Elf64_Ehdr){ .e_type = ET_REL,
				      .e_machine = package->e_machine,
				      .e_version = EV_CURRENT,
				      .e_shoff = offsetof(struct image, sections),
				      .e_ehsize = sizeof(Elf64_Ehdr),
				      .e_shentsize = sizeof(Elf64_Shdr),
				      .e_shnum = PIECE_COUNT + 2,
				      .e_shstrndx = PIECE_COUNT + 1 };
	memcpy(image->header.e_ident, package->e_ident, EI_NIDENT);
	image->header.e_ident[EI_CLASS] = ELFCLASS64;
	for (uint32_t i = 1; i <= PIECE_COUNT; i++) {
		image->sections[i] =
			(Elf64_Shdr){ .sh_name = i * NAME_SIZE, .sh_type = SHT_PROGBITS };
		memcpy(image->names[i], pieces[i - 1].name, NAME_SIZE);
	}
	image->sections[PIECE_COUNT + 1] = (Elf64_Shdr){ .sh_type = SHT_STRTAB,
							 .sh_offset = offsetof(struct image, names),
							 .sh_size = sizeof(image->names) };
	convert(&image->header, sizeof(image->header), ELF_T_EHDR, package->e_ident[EI_DATA]);
	convert(image->sections, sizeof(image->sections), ELF_T_SHDR, package->e_ident[EI_DATA]);
	return image;
}

static bool show_to_libdw(struct packaged_unit *unit, const struct cursor *parts)
{
	Elf *elf = unit->handle.elf = allocated(elf_memory(unit->image, sizeof(struct image)));
	Dwarf_CU *first;

	for (size_t i = 0; i < PIECE_COUNT; i++) {
		if (!dwarf_section_replace(elf_getscn(elf, i + 1), parts[i].at,
					   cursor_left(&parts[i])))
			return false;
	}
	unit->handle.dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	return !dwarf_get_units(unit->handle.dwarf, NULL, &first, NULL, NULL, &unit->root, NULL) &&
	       unit->root.cu;
}

struct error *packaged_unit_open(const struct dwarf_package *package, Dwarf_Die *skeleton,
				 struct packaged_unit **result)
{
	CLEANUP(packaged_unit_close_cleanup) struct packaged_unit *unit = NEW(struct packaged_unit);
	const uint64_t id = unit_id(skeleton);
	struct cursor parts[PIECE_COUNT];

	for (size_t i = 0; i < PIECE_COUNT; i++)
		parts[i] = cursor_over("", 0, false);
	parts[PIECE_ADDR] =
		piece_of_binary(skeleton, ".debug_addr",
				package->index->is_gnu ? DW_AT_GNU_addr_base : DW_AT_addr_base);
	if (package->index->is_gnu)
		parts[PIECE_RANGES] =
			piece_of_binary(skeleton, ".debug_ranges", DW_AT_GNU_ranges_base);
	unit->image = new_image(&package->file.header);
	if (!cut_pieces(package, id, parts) || !show_to_libdw(unit, parts) ||
	    unit_id(&unit->root) != id)
		return error_new(ERR_CORRUPT,
				 "%s: unit %#" PRIx64 " is damaged, or not where the index says",
				 package->file.path, id);
	unit->range_lists = parts[PIECE_RNGLISTS];
	dwarf_lowpc(skeleton, &unit->base);
	*result = TAKE(unit);
	return NULL;
}

void packaged_unit_close(struct packaged_unit *unit)
{
	dwarf_handle_close(&unit->handle);
	free(unit->image);
	free(unit);
}

/* Where a DWARF 5 list is in the unit's part of the section, or 0. */
static uint64_t list_offset(const struct packaged_unit *unit, Dwarf_Attribute *ranges,
			    size_t offset_size)
{
	const size_t header_size = offset_size == sizeof(uint64_t) ? RANGE_LISTS_HEADER_SIZE_64
								   : RANGE_LISTS_HEADER_SIZE;
	struct cursor in = unit->range_lists;
	Dwarf_Word value;

	if (dwarf_formudata(ranges, &value))
		return 0;
	if (dwarf_whatform(ranges) == DW_FORM_rnglistx) {
		cursor_take(&in, header_size + value * offset_size);
		value = header_size + cursor_word(&in, offset_size);
	}
	return !in.overrun && value >= header_size && value < cursor_left(&unit->range_lists)
		       ? value
		       : 0;
}

ptrdiff_t packaged_unit_first_range(const struct packaged_unit *unit, Dwarf_Die *entry,
				    Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end)
{
	Dwarf_Attribute ranges;
	Dwarf_Half version;
	uint8_t offset_size;

	if (!unit->base || !dwarf_attr(entry, DW_AT_ranges, &ranges) ||
	    dwarf_cu_info(entry->cu, &version, NULL, NULL, NULL, NULL, NULL, &offset_size))
		return dwarf_ranges(entry, 0, base, start, end);
	*base = unit->base;
	/* Given a list's offset, libdw carries on from there with the caller's base. */
	if (version >= 5) {
		const uint64_t offset = list_offset(unit, &ranges, offset_size);

		return offset ? dwarf_ranges(entry, (ptrdiff_t)offset, base, start, end) : -1;
	}

	/* An older list may be at offset 0, but it has only ranges that count from a base. */
	const ptrdiff_t next = dwarf_ranges(entry, 0, base, start, end);

	if (next > 0 && !*base) {
		*base = unit->base;
		*start += *base;
		*end += *base;
	}
	return next;
}
