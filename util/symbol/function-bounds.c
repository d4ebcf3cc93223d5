#include "util/symbol/function-bounds.h"

#include "util/base/table.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#define FORMAT_BITS 0x0f

struct eh_frame {
	const struct elf_file *file;
	struct elf_section section;
	Elf_Data *data;
	struct table encodings; /* of each CIE's addresses, by its offset; points into the file */
};

/* A number in one of the DW_EH_PE formats. */
static uint64_t read_number(const struct eh_frame *frames, struct cursor *in, uint8_t encoding)
{
	switch (encoding & FORMAT_BITS) {
	case DW_EH_PE_absptr:
		return cursor_word(in, elf_word_size(frames->file));
	case DW_EH_PE_uleb128:
		return cursor_uleb128(in);
	case DW_EH_PE_udata2:
		return cursor_u16(in);
	case DW_EH_PE_sdata2:
		return (uint64_t)(int16_t)cursor_u16(in);
	case DW_EH_PE_udata4:
		return cursor_u32(in);
	case DW_EH_PE_sdata4:
		return (uint64_t)cursor_s32(in);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cursor_u64(in);
	default:
		cursor_fail(in);
		return 0;
	}
}

/* The augmentation's letters say what its data holds; R stands for the encoding of addresses. */
static const uint8_t *find_encoding(const struct eh_frame *frames, const Dwarf_CIE *cie)
{
	static const uint8_t usual = DW_EH_PE_absptr;
	struct cursor in =
		elf_file_cursor(frames->file, cie->augmentation_data, cie->augmentation_data_size);

	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*letter == 'R')
			return cursor_take(&in, 1);
		if (*letter == 'L')
			cursor_u8(&in);
		else if (*letter == 'P')
			read_number(frames, &in, cursor_u8(&in));
	}
	return &usual;
}

static bool add_function(struct symtab *table, const struct eh_frame *frames, const Dwarf_FDE *fde)
{
	const uint8_t *encoding = table_get(&frames->encodings, fde->CIE_pointer);

	if (!encoding || *encoding & ~(FORMAT_BITS | DW_EH_PE_pcrel) || fde->start > fde->end)
		return false;

	struct cursor in =
		elf_file_cursor(frames->file, fde->start, (size_t)(fde->end - fde->start));
	uint64_t start = read_number(frames, &in, *encoding);
	const uint64_t size = read_number(frames, &in, *encoding);

	if (*encoding & DW_EH_PE_pcrel)
		start += frames->section.header.sh_addr +
			 (uint64_t)(fde->start - (const uint8_t *)frames->data->d_buf);
	/* Linkers put discarded code at 0. */
	if (start && !in.overrun)
		vector_push(&table->entries,
			    (struct symtab_entry){ .start = start, .size = symtab_size(size) });
	return !in.overrun && table->entries.count < SYMTAB_MOST_ENTRIES;
}

static bool add_entry(struct symtab *table, struct eh_frame *frames, Dwarf_Off offset,
		      const Dwarf_CFI_Entry *entry)
{
	if (!dwarf_cfi_cie_p(entry))
		return add_function(table, frames, &entry->fde);

	const uint8_t *encoding = find_encoding(frames, &entry->cie);

	if (encoding)
		table_add(&frames->encodings, offset, (void *)encoding);
	return encoding;
}

struct error *function_bounds_add(struct symtab *table, const struct elf_file *file)
{
	struct eh_frame frames = { file };
	Dwarf_Off offset = 0, next;
	Dwarf_CFI_Entry entry;
	int status;

	if (file->header.e_type == ET_REL ||
	    !elf_file_find_section(file, ".eh_frame", &frames.section))
		return NULL;
	TRY(elf_section_data(file, &frames.section, &frames.data));
	while (!(status = dwarf_next_cfi(file->header.e_ident, frames.data, true, offset, &next,
					 &entry)) &&
	       add_entry(table, &frames, offset, &entry))
		offset = next;
	table_deinit(&frames.encodings);
	if (status > 0)
		return NULL;
	return error_at(
		ERR_CORRUPT, frames.section.header.sh_offset + offset,
		"%s: section .eh_frame: an entry cannot be read, so later functions have no bounds",
		file->path);
}
