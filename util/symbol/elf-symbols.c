#include "util/symbol/elf-symbols.h"

#include "util/base/text.h"

#include <lzma.h>

#define MINI_DEBUG_INFO_LIMIT (256 * MIB)
#define UNPACK_STEP (256 * KIB)

/* What a symbol needs to know of its section. */
struct section_range {
	uint64_t start, end;
	bool is_loaded, is_code;
};

struct section_ranges {
	VECTOR(struct section_range) list; /* by section index */
};

static struct error *section_data_at(const struct elf_file *file, size_t index, const char *role,
				     struct elf_section *section, Elf_Data **data)
{
	*section = (struct elf_section){ .handle = elf_getscn(file->elf, index), .name = role };
	if (!index || !section->handle || !gelf_getshdr(section->handle, &section->header))
		return error_new(ERR_CORRUPT, "%s: section %zu, %s, does not exist", file->path,
				 index, role);
	return elf_section_data(file, section, data);
}

struct error *elf_symbols_open(struct elf_symbols *symbols, const struct elf_file *file,
			       size_t section_index)
{
	struct elf_section table, strings;
	Elf_Data *entries = NULL, *names = NULL;

	*symbols = (struct elf_symbols){ 0 };
	TRY(section_data_at(file, section_index, "of symbols", &table, &entries));
	TRY(section_data_at(file, table.header.sh_link, "of symbol names", &strings, &names));

	const size_t count = entries->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
	const char *end = names->d_size ? memrchr(names->d_buf, '\0', names->d_size) : NULL;

	if (entries->d_type != ELF_T_SYM || strings.header.sh_type != SHT_STRTAB || !end)
		return error_at(ERR_CORRUPT, table.header.sh_offset,
				"%s: section %zu is not a symbol table with names", file->path,
				section_index);
	if (count > SYMTAB_MOST_ENTRIES / 4)
		return error_new(ERR_UNSUPPORTED, "%s: %zu symbols are past the limit of %u",
				 file->path, count, SYMTAB_MOST_ENTRIES / 4);
	*symbols = (struct elf_symbols){ entries, count, names->d_buf,
					 (size_t)(end + 1 - (const char *)names->d_buf) };
	return NULL;
}

const char *elf_symbols_get(const struct elf_symbols *symbols, size_t index, GElf_Sym *symbol)
{
	if (index >= symbols->count || !gelf_getsym(symbols->entries, (int)index, symbol) ||
	    symbol->st_name >= symbols->names_size)
		return NULL;
	return symbols->names + symbol->st_name;
}

bool elf_relocation_get(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info };
	return true;
}

static void list_sections(const struct elf_file *file, struct section_ranges *ranges)
{
	vector_add(&ranges->list);
	for (struct elf_section section = { 0 }; elf_file_next_section(file, &section);) {
		const GElf_Shdr *header = &section.header;
		const bool is_placed =
			file->header.e_type != ET_REL || text_equal(section.name, ".text");

		vector_push(&ranges->list,
			    (struct section_range){ header->sh_addr,
						    header->sh_addr + header->sh_size,
						    is_placed && header->sh_flags & SHF_ALLOC,
						    header->sh_flags & SHF_EXECINSTR });
	}
}

static bool is_wanted(const GElf_Sym *symbol, const char *name, const struct section_range *range)
{
	if (!range->is_loaded || !symbol->st_name)
		return false;
	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
		return true;
	case STT_OBJECT:
		return symbol->st_size;
	case STT_NOTYPE:
		/* $x and the like mark kinds of code; annobin and .L labels name nothing. */
		return (range->is_code || symbol->st_size) && name[0] != '$' && name[0] != '.';
	default:
		return false;
	}
}

static enum symbol_binding binding_of(const GElf_Sym *symbol)
{
	const unsigned binding = GELF_ST_BIND(symbol->st_info);

	if (binding == STB_LOCAL)
		return BINDING_LOCAL;
	return binding == STB_WEAK ? BINDING_WEAK : BINDING_GLOBAL;
}

static void add_symbol(struct symtab *table, const struct elf_file *file, const GElf_Sym *symbol,
		       const char *name, const struct section_range *range)
{
	const bool may_be_thumb =
		file->header.e_machine == EM_ARM && GELF_ST_TYPE(symbol->st_info) != STT_OBJECT;
	const uint64_t start = symbol->st_value & ~(uint64_t)may_be_thumb;
	const uint64_t to_end = start < range->end ? range->end - start : 0;

	vector_push(&table->entries,
		    (struct symtab_entry){ .start = start,
					   .name = name,
					   .size = symtab_size(symbol->st_size ?: to_end),
					   .binding = binding_of(symbol),
					   .is_label = !symbol->st_size });
}

struct error *elf_symbols_add(struct symtab *table, const struct elf_file *file,
			      const char *section_name)
{
	AUTO_VECTOR struct section_ranges ranges = { 0 };
	struct elf_section section;
	struct elf_symbols symbols;
	size_t nameless = 0;

	if (!elf_file_find_section(file, section_name, &section))
		return NULL;
	TRY(elf_symbols_open(&symbols, file, elf_ndxscn(section.handle)));
	list_sections(file, &ranges);
	vector_reserve(&table->entries, table->entries.count + symbols.count);
	for (size_t i = 0; i < symbols.count; i++) {
		GElf_Sym symbol;
		const char *name = elf_symbols_get(&symbols, i, &symbol);

		nameless += !name;
		if (name && symbol.st_shndx < MIN(ranges.list.count, SHN_LORESERVE) &&
		    is_wanted(&symbol, name, &ranges.list.items[symbol.st_shndx]))
			add_symbol(table, file, &symbol, name, &ranges.list.items[symbol.st_shndx]);
	}
	if (nameless)
		return error_at(ERR_CORRUPT, section.header.sh_offset,
				"%s: section %s: %zu names lie outside the string table",
				file->path, section_name, nameless);
	return NULL;
}

static bool unpack_xz(const Elf_Data *packed, struct strbuf *out)
{
	CLEANUP(lzma_end) lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = lzma_stream_decoder(&stream, MINI_DEBUG_INFO_LIMIT, 0);

	stream.next_in = packed->d_buf;
	stream.avail_in = packed->d_size;
	while (status == LZMA_OK && out->length < MINI_DEBUG_INFO_LIMIT) {
		stream.next_out = (uint8_t *)strbuf_extend(out, UNPACK_STEP);
		stream.avail_out = UNPACK_STEP;
		status = lzma_code(&stream, LZMA_FINISH);
		out->length -= stream.avail_out;
	}
	if (status == LZMA_MEM_ERROR)
		out_of_memory();
	return status == LZMA_STREAM_END;
}

struct error *elf_open_mini_debug_info(const struct elf_file *file, struct elf_file *mini)
{
	AUTO_STRBUF struct strbuf image = { 0 };
	struct elf_section section;
	Elf_Data *packed;

	if (!elf_file_find_section(file, ".gnu_debugdata", &section))
		return NULL;
	TRY(elf_section_data(file, &section, &packed));

	AUTO_FREE char *name = xasprintf("%s: MiniDebugInfo", file->path);

	if (!unpack_xz(packed, &image))
		return error_at(ERR_CORRUPT, section.header.sh_offset,
				"%s: not sound xz data of at most %zu MiB", name,
				MINI_DEBUG_INFO_LIMIT / MIB);

	const size_t size = image.length;

	return elf_file_adopt(mini, name, strbuf_take(&image), size);
}
