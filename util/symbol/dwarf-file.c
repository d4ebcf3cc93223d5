#include "util/symbol/dwarf-file.h"

#include "util/base/cursor.h"
#include "util/base/file.h"
#include "util/base/parallel.h"
#include "util/base/text.h"

#include <libdeflate.h>
#include <zstd.h>

#define COMPRESSED_ZSTD 2 /* ELFCOMPRESS_ZSTD, which older headers lack */

/* Deflate can do no better, and debug info under zstd comes nowhere near. */
#define GREATEST_RATIO 1032
#define INFLATED_SIZE_LIMIT (UINT64_C(16) << 30)

static struct error *add_packed(struct dwarf_file *dwarf, const struct elf_section *section)
{
	const struct elf_file *file = dwarf->file;
	const Elf_Data *raw = elf_rawdata(section->handle, NULL);
	const size_t header_size = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
	const uint64_t offset = section->header.sh_offset;
	GElf_Chdr header;

	if (!raw || raw->d_size < header_size || !gelf_getchdr(section->handle, &header))
		return error_at(ERR_CORRUPT, offset, "%s: section %s: %s", file->path,
				section->name, elf_errmsg(-1));
	if (header.ch_type != ELFCOMPRESS_ZLIB && header.ch_type != COMPRESSED_ZSTD)
		return error_at(ERR_UNSUPPORTED, offset, "%s: section %s: unknown compression %u",
				file->path, section->name, header.ch_type);
	if (header.ch_size > MIN(INFLATED_SIZE_LIMIT, (uint64_t)raw->d_size * GREATEST_RATIO + MIB))
		return error_at(ERR_UNSUPPORTED, offset,
				"%s: section %s: %zu bytes may not inflate to %" PRIu64, file->path,
				section->name, raw->d_size, header.ch_size);
	vector_push(&dwarf->sections,
		    (struct packed_section){ elf_ndxscn(section->handle), section->name,
					     header.ch_type, offset,
					     (const uint8_t *)raw->d_buf + header_size,
					     raw->d_size - header_size, header.ch_size });
	return NULL;
}

static int compare_larger_first(const void *a, const void *b)
{
	const struct packed_section *first = a, *second = b;

	return COMPARE(second->size, first->size) ?: COMPARE(first->index, second->index);
}

struct error *dwarf_file_init(struct dwarf_file *dwarf, const struct elf_file *file)
{
	*dwarf = (struct dwarf_file){ .file = file };
	for (struct elf_section section = { 0 }; elf_file_next_section(file, &section);) {
		if (section.header.sh_flags & SHF_COMPRESSED &&
		    section.header.sh_type != SHT_NOBITS &&
		    text_starts_with(section.name, ".debug_"))
			TRY(add_packed(dwarf, &section));
	}
	vector_sort(&dwarf->sections, compare_larger_first);
	return NULL;
}

void dwarf_file_deflate(struct dwarf_file *dwarf)
{
	vector_for_each(section, &dwarf->sections)
		free(TAKE(section->bytes));
}

void dwarf_file_deinit(struct dwarf_file *dwarf)
{
	dwarf_file_deflate(dwarf);
	vector_deinit(&dwarf->sections);
}

static bool is_needed(const char *name, enum dwarf_need need)
{
	static const char *const sections[][9] = {
		[DWARF_FOR_FUNCTIONS] = { "info", "abbrev", "line_str", "str", "ranges", "rnglists",
					  "str_offsets", "addr", "aranges" },
		[DWARF_FOR_LINES] = { "line" },
		[DWARF_FOR_ALL] = { "frame", "loc", "loclists", "types" },
	};

	for (size_t level = 0; level <= need; level++) {
		for (size_t i = 0; i < ARRAY_SIZE(*sections) && sections[level][i]; i++) {
			if (text_equal(name + strlen(".debug_"), sections[level][i]))
				return true;
		}
	}
	return false;
}

static bool inflate_into(const struct packed_section *section, void *bytes)
{
	if (section->method == COMPRESSED_ZSTD) {
		ZSTD_DCtx *decoder = allocated(ZSTD_createDCtx());
		const size_t size = ZSTD_decompressDCtx(decoder, bytes, section->size,
							section->packed, section->packed_size);

		ZSTD_freeDCtx(decoder);
		return size == section->size;
	}

	struct libdeflate_decompressor *inflater = allocated(libdeflate_alloc_decompressor());
	const enum libdeflate_result result = libdeflate_zlib_decompress(
		inflater, section->packed, section->packed_size, bytes, section->size, NULL);

	libdeflate_free_decompressor(inflater);
	return result == LIBDEFLATE_SUCCESS;
}

static void inflate_one(void *context, size_t index)
{
	struct packed_section *section = ((struct packed_section **)context)[index];
	AUTO_FREE void *bytes = xmalloc_dense(section->size);

	section->is_damaged = !inflate_into(section, bytes);
	if (!section->is_damaged)
		section->bytes = TAKE(bytes);
}

struct error *dwarf_file_inflate(struct dwarf_file *dwarf, enum dwarf_need need, unsigned jobs)
{
	AUTO_VECTOR VECTOR(struct packed_section *) wanted = { 0 };

	vector_for_each(section, &dwarf->sections) {
		if (!section->bytes && !section->is_damaged && is_needed(section->name, need))
			vector_push(&wanted, section);
	}
	parallel_for(jobs, wanted.count, inflate_one, wanted.items);
	if (wanted.count)
		elf_file_shed_pages(dwarf->file);
	vector_for_each(section, &dwarf->sections) {
		if (section->is_damaged && is_needed(section->name, need))
			return error_at(ERR_CORRUPT, section->offset,
					"%s: section %s: the compressed data is damaged",
					dwarf->file->path, section->name);
	}
	return NULL;
}

struct cursor dwarf_file_section(struct dwarf_file *dwarf, const char *name)
{
	struct elf_section plain;

	vector_for_each(section, &dwarf->sections) {
		if (!text_equal(section->name, name))
			continue;
		if (!section->bytes && !section->is_damaged)
			inflate_one(&section, 0);
		return elf_file_cursor(dwarf->file, section->bytes, section->size);
	}
	return elf_file_find_section(dwarf->file, name, &plain)
		       ? elf_section_cursor(dwarf->file, &plain)
		       : elf_file_cursor(dwarf->file, NULL, 0);
}

bool dwarf_section_replace(Elf_Scn *handle, const void *bytes, size_t size)
{
	WATCH_ALLOCATIONS;
	Elf_Data *data = bytes ? elf_getdata(handle, NULL) : NULL;
	Elf_Data *raw = data ? elf_rawdata(handle, NULL) : NULL;
	GElf_Shdr header;

	if (!gelf_getshdr(handle, &header))
		return false;
	header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	if (raw) {
		data->d_buf = (void *)bytes;
		data->d_size = size;
		data->d_type = ELF_T_BYTE;
		*raw = *data; /* which newer versions of libdw read instead */
	} else {
		header.sh_type = SHT_NOBITS;
	}
	return gelf_update_shdr(handle, &header);
}

struct error *dwarf_handle_open(struct dwarf_handle *handle, const struct dwarf_file *dwarf)
{
	WATCH_ALLOCATIONS;
	const char *path = dwarf->file->path;
	AUTO_CLOSE int fd = -1;

	if (!dwarf->file->keeps_fd)
		TRY(file_open_regular(path, &fd));
	handle->elf =
		elf_begin(dwarf->file->keeps_fd ? dwarf->file->fd : fd, ELF_C_READ_MMAP, NULL);

	bool is_ready = handle->elf;

	vector_for_each(section, &dwarf->sections)
		is_ready =
			is_ready && dwarf_section_replace(elf_getscn(handle->elf, section->index),
							  section->bytes, section->size);
	handle->dwarf = is_ready ? dwarf_begin_elf(handle->elf, DWARF_C_READ, NULL) : NULL;
	/* libdw has learnt the file's folder. From here on, libelf has only what it could map. */
	if (handle->dwarf && !elf_cntl(handle->elf, ELF_C_FDDONE))
		return NULL;
	dwarf_handle_close(handle);
	return error_new(ERR_CORRUPT, "%s: libdw cannot read the debug info: %s", path,
			 is_ready ? dwarf_errmsg(-1) : elf_errmsg(-1));
}

void dwarf_handle_close(struct dwarf_handle *handle)
{
	dwarf_end(handle->dwarf);
	elf_end(handle->elf);
	*handle = (struct dwarf_handle){ 0 };
}
