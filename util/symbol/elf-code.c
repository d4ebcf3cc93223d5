#include "util/symbol/elf-code.h"

#include "util/symbol/elf-symbols.h"

static void add_slots(struct elf_code *code, const struct elf_file *file,
		      const struct elf_section *section, const GElf_Shdr *got)
{
	Elf_Data *data = elf_getdata(section->handle, NULL);
	struct elf_symbols symbols;
	GElf_Rela relocation;
	GElf_Sym symbol;

	error_free(elf_symbols_open(&symbols, file, section->header.sh_link));
	for (int i = 0; data && elf_relocation_get(data, i, &relocation); i++) {
		const size_t index = GELF_R_SYM(relocation.r_info);
		const char *name = index ? elf_symbols_get(&symbols, index, &symbol) : NULL;
		const uint64_t type = GELF_R_TYPE(relocation.r_info);
		const bool is_relative = file->header.e_machine == EM_X86_64
						 ? type == R_X86_64_RELATIVE
						 : type == R_AARCH64_RELATIVE;

		if (relocation.r_offset - got->sh_addr < got->sh_size &&
		    (name ? *name : is_relative))
			vector_push(&code->slots,
				    (struct got_slot){ relocation.r_offset, name,
						       (uint64_t)relocation.r_addend });
	}
}

static void read_table(struct elf_code *code, const struct elf_file *file, const char *name)
{
	struct elf_section got;

	if (!elf_file_find_section(file, name, &got))
		return;
	code->got = got.header.sh_addr;
	for (struct elf_section section = { 0 }; elf_file_next_section(file, &section);) {
		const GElf_Shdr *header = &section.header;

		if ((header->sh_type == SHT_RELA || header->sh_type == SHT_REL) &&
		    header->sh_flags & SHF_ALLOC)
			add_slots(code, file, &section, &got.header);
	}
}

static enum region_kind kind_of_function(uint64_t address)
{
	return address & 1 ? REGION_THUMB : REGION_CODE;
}

/* The mapping symbols are $a or $x, $t and $d, perhaps with a dot and more. */
static void add_regions(struct elf_code *code, const struct elf_file *file, const char *table)
{
	struct elf_section section;
	struct elf_symbols symbols;
	GElf_Sym symbol;

	if (!file->elf || !elf_file_find_section(file, table, &section))
		return;
	error_free(elf_symbols_open(&symbols, file, elf_ndxscn(section.handle)));
	for (size_t i = 0; i < symbols.count; i++) {
		const char *name = elf_symbols_get(&symbols, i, &symbol);
		struct code_region region = { name ? symbol.st_value & ~UINT64_C(1) : 0 };

		if (!region.start || symbol.st_shndx == SHN_UNDEF)
			continue;
		if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
			region.kind = kind_of_function(symbol.st_value);
		} else if (name[0] == '$' && name[1] && strchr("axtd", name[1])) {
			region.kind =
				name[1] == 'd' ? REGION_DATA : kind_of_function(name[1] == 't');
			code->has_all_regions = true;
		} else {
			continue;
		}
		vector_push(&code->regions, region);
	}
}

static int compare_regions(const void *left, const void *right)
{
	const struct code_region *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(b->kind, a->kind);
}

void elf_code_read(struct elf_code *code, const struct elf_file *binary,
		   const struct elf_file *debug)
{
	const GElf_Ehdr *header = &binary->header;

	read_table(code, binary, ".got");
	read_table(code, binary, ".got.plt");
	vector_sort(&code->slots, compare_u64);
	if (header->e_machine != EM_ARM && header->e_machine != EM_AARCH64)
		return;
	add_regions(code, binary, ".symtab");
	add_regions(code, debug, ".symtab");
	add_regions(code, binary, ".dynsym");
	if (!code->has_all_regions)
		vector_push(&code->regions,
			    (struct code_region){ 0, kind_of_function(header->e_entry) });
	vector_sort(&code->regions, compare_regions);
}

void elf_code_deinit(struct elf_code *code)
{
	vector_deinit(&code->slots);
	vector_deinit(&code->regions);
}

const struct got_slot *elf_code_slot(const struct elf_code *code, uint64_t address)
{
	const struct got_slot *slot = vector_floor(&code->slots, address, address);

	return slot && slot->address == address ? slot : NULL;
}
