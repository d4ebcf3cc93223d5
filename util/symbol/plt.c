/*
 * Stub n is not always relocation n, and every linker lays stubs out its own way. So each stub's
 * jump is decoded, and the slot that it reads is matched with the relocation that fills it.
 */
#include "util/symbol/plt.h"

#include "util/base/cursor.h"
#include "util/base/table.h"
#include "util/symbol/elf-symbols.h"
#include "util/symbol/names.h"

struct stub {
	uint64_t start, size;
	uint64_t slot;	   /* the address of the pointer that it jumps through */
	uint64_t resolver; /* of an indirect function, whose relocation has no symbol */
	const char *name;
};

struct stubs {
	VECTOR(struct stub) list;
};

/* A section of stubs, whose instructions are little-endian on every machine that we decode. */
struct code {
	const uint8_t *bytes;
	size_t size;
	uint64_t address;
};

static struct cursor code_at(const struct code *code, size_t offset)
{
	offset = MIN(offset, code->size);
	return cursor_over(code->bytes + offset, code->size - offset, false);
}

static uint32_t word_at(const struct code *code, size_t offset)
{
	struct cursor cursor = code_at(code, offset);

	return cursor_u32(&cursor);
}

static bool skip_opcode(struct cursor *cursor, const char *opcode)
{
	const size_t size = strlen(opcode);

	return cursor_left(cursor) >= size && !memcmp(cursor->at, opcode, size) &&
	       cursor_take(cursor, size);
}

/* `got` is what i386 code keeps in ebx. */
static void find_x86_stubs(const struct code *code, bool is_64_bit, uint64_t got,
			   struct stubs *stubs)
{
	for (size_t offset = 0, size; offset < code->size; offset += size) {
		struct cursor cursor = code_at(code, offset);
		uint64_t base;

		size = 8;
		skip_opcode(&cursor,
			    is_64_bit ? "\xf3\x0f\x1e\xfa" : "\xf3\x0f\x1e\xfb"); /* endbr */
		if (skip_opcode(&cursor, "\x41\xbb")) /* mov $index, %r11d */
			cursor_u32(&cursor);
		skip_opcode(&cursor, "\xf2");	      /* bnd */
		if (skip_opcode(&cursor, "\xff\x25")) /* jmp *slot */
			base = is_64_bit ? code->address + (size_t)(cursor.at - code->bytes) + 4
					 : 0;
		else if (!is_64_bit && skip_opcode(&cursor, "\xff\xa3")) /* jmp *slot(%ebx) */
			base = got;
		else
			continue;

		const uint64_t slot = base + (uint64_t)cursor_s32(&cursor);

		if (skip_opcode(&cursor, "\x68") || cursor.at > code->bytes + offset + size)
			size = 16; /* a lazy stub goes on with a push */
		vector_push(&stubs->list, (struct stub){ code->address + offset, size, slot });
	}
}

static void find_arm64_stubs(const struct code *code, struct stubs *stubs)
{
	const uint32_t bti_c = 0xd503245f, autia1716 = 0xd503219f;

	for (size_t offset = 0; offset + 16 <= code->size; offset += 4) {
		const uint32_t adrp = word_at(code, offset), load = word_at(code, offset + 4);

		/* adrp x16, page; ldr x17, [x16, offset] */
		if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
			continue;

		const uint32_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
		const uint64_t page = ((code->address + offset) & ~UINT64_C(0xfff)) +
				      (uint64_t)((int64_t)(int32_t)(pages << 11) * 2);
		const size_t before = offset && word_at(code, offset - 4) == bti_c ? 4 : 0;
		const size_t after = word_at(code, offset + 12) == autia1716 ? 20 : 16;

		vector_push(&stubs->list,
			    (struct stub){ code->address + offset - before, before + after,
					   page + (uint64_t)(load >> 10 & 0xfff) * 8 });
	}
}

static uint32_t arm_immediate(uint32_t instruction)
{
	const uint32_t value = instruction & 0xff, rotation = (instruction >> 8 & 0xf) * 2;

	return value >> rotation | value << (-rotation & 31);
}

static void find_arm_stubs(const struct code *code, struct stubs *stubs)
{
	const uint32_t add_ip_pc = 0xe28fc, add_ip_ip = 0xe28cc, load_pc = 0xe5bcf;

	for (size_t offset = 0; offset < code->size; offset += 4) {
		if (word_at(code, offset) >> 12 != add_ip_pc)
			continue;

		const uint64_t start = code->address + offset;
		uint32_t slot = (uint32_t)start + 8 + arm_immediate(word_at(code, offset));
		size_t last = offset + 4;

		for (; word_at(code, last) >> 12 == add_ip_ip; last += 4)
			slot += arm_immediate(word_at(code, last));
		if (word_at(code, last) >> 12 == load_pc)
			vector_push(&stubs->list,
				    (struct stub){ start, last + 4 - offset,
						   slot + (word_at(code, last) & 0xfff) });
	}
}

static void find_stubs(const struct elf_file *file, const struct code *code, struct stubs *stubs)
{
	const unsigned machine = file->header.e_machine;
	struct elf_section got;

	if (machine == EM_X86_64)
		find_x86_stubs(code, true, 0, stubs);
	else if (machine == EM_386 && (elf_file_find_section(file, ".got.plt", &got) ||
				       elf_file_find_section(file, ".got", &got)))
		find_x86_stubs(code, false, got.header.sh_addr, stubs);
	else if (machine == EM_AARCH64)
		find_arm64_stubs(code, stubs);
	else if (machine == EM_ARM)
		find_arm_stubs(code, stubs);
}

static bool is_indirect(const struct elf_file *file, const GElf_Rela *relocation)
{
	const uint64_t type = GELF_R_TYPE(relocation->r_info);

	return file->header.e_machine == EM_X86_64 ? type == R_X86_64_IRELATIVE
						   : type == R_AARCH64_IRELATIVE;
}

static struct error *match_relocations(const struct elf_file *file,
				       const struct elf_section *section,
				       const struct table *stub_of_slot)
{
	struct elf_symbols symbols = { 0 };
	GElf_Rela relocation;
	Elf_Data *data;

	TRY(elf_section_data(file, section, &data));
	for (int i = 0; elf_relocation_get(data, i, &relocation); i++) {
		const size_t index = GELF_R_SYM(relocation.r_info);
		GElf_Sym symbol;

		if (!index && !is_indirect(file, &relocation))
			continue;

		struct stub *stub = table_get(stub_of_slot, relocation.r_offset);

		if (!stub)
			continue;
		if (index && !symbols.entries)
			TRY(elf_symbols_open(&symbols, file, section->header.sh_link));
		if (index)
			stub->name = elf_symbols_get(&symbols, index, &symbol);
		else
			stub->resolver = (uint64_t)relocation.r_addend;
	}
	return NULL;
}

static struct error *name_stubs(const struct elf_file *file, struct stubs *stubs)
{
	CLEANUP(table_deinit) struct table stub_of_slot = { 0 };

	vector_for_each(stub, &stubs->list) {
		if (!table_get(&stub_of_slot, stub->slot))
			table_add(&stub_of_slot, stub->slot, stub);
	}
	for (struct elf_section section = { 0 }; elf_file_next_section(file, &section);) {
		const GElf_Shdr *header = &section.header;

		if ((header->sh_type == SHT_RELA || header->sh_type == SHT_REL) &&
		    header->sh_flags & SHF_ALLOC)
			TRY(match_relocations(file, &section, &stub_of_slot));
	}
	return NULL;
}

/* An indirect function's symbol stands at its resolver. */
static void name_indirect_stubs(struct symtab *table, struct stubs *stubs)
{
	bool finished = false;

	vector_for_each(stub, &stubs->list) {
		if (!stub->resolver)
			continue;
		if (!finished)
			symtab_finish(table);
		finished = true;

		const struct symtab_entry *target = name_choose_public(table, stub->resolver);

		if (target && target->start == stub->resolver)
			stub->name = target->name;
	}
}

struct error *plt_add_stubs(struct symtab *table, const struct elf_file *file)
{
	static const char *const names[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	AUTO_VECTOR struct stubs stubs = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct elf_section section;
		Elf_Data *data;

		if (!elf_file_find_section(file, names[i], &section))
			continue;
		TRY(elf_section_data(file, &section, &data));
		find_stubs(file,
			   &(struct code){ data->d_buf, data->d_size, section.header.sh_addr },
			   &stubs);
	}
	TRY(name_stubs(file, &stubs));
	name_indirect_stubs(table, &stubs);
	vector_for_each(stub, &stubs.list) {
		if (stub->name && *stub->name)
			vector_push(&table->entries,
				    (struct symtab_entry){ .start = stub->start,
							   .name = stub->name,
							   .size = symtab_size(stub->size),
							   .binding = BINDING_GLOBAL,
							   .is_plt = true });
	}
	return NULL;
}
