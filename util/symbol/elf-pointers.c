#include "util/symbol/elf-pointers.h"

/* A relocation without a symbol holds the pointer itself, and the file may have 0 in its place. */
static void relocate(struct elf_pointers *words, size_t word_size, uint64_t address,
		     Elf_Data *relocations)
{
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		const uint64_t index = (relocation.r_offset - address) / word_size;

		if (index < words->list.count && !GELF_R_SYM(relocation.r_info))
			words->list.items[index] = (uint64_t)relocation.r_addend;
	}
}

void elf_pointers_read(struct elf_pointers *words, const struct elf_file *file, uint64_t address,
		       struct cursor bytes)
{
	const size_t word_size = elf_word_size(file);

	while (cursor_left(&bytes) >= word_size)
		vector_push(&words->list, cursor_word(&bytes, word_size));
	for (struct elf_section section = { 0 }; elf_file_next_section(file, &section);) {
		if (section.header.sh_type == SHT_RELA && section.header.sh_flags & SHF_ALLOC)
			relocate(words, word_size, address, elf_getdata(section.handle, NULL));
	}
}
