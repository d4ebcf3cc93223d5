#include "util/symbol/jit-elf.h"

#include "util/symbol/contents.h"
#include "util/symbol/jit-dwarf.h"

/* The sections, by number. */
enum {
	TEXT = 1,
	RULES,
	RULE_INDEX,
	SYMBOLS,
	NAMES,
	INFO,
	ABBREVIATIONS,
	LINES,
	RANGES,
	NOTE,
	SECTIONS
};

struct section_plan {
	const char *name;
	Elf64_Shdr header;
	const void *bytes;
};

struct id_note {
	Elf64_Nhdr header;
	char owner[sizeof(ELF_NOTE_GNU)];
	uint8_t id[BUILD_ID_MAX_SIZE];
};

size_t jit_function_number(const struct symbol *function)
{
	const struct symtab *table = function->dso->contents->table;

	return (size_t)(symtab_first_at(table, function->start) - table->entries.items);
}

static struct section_plan plan(const char *name, uint32_t type, uint64_t flags, uint64_t alignment,
				const void *bytes, size_t size)
{
	return (struct section_plan){
		name,
		{ .sh_type = type, .sh_flags = flags, .sh_size = size, .sh_addralign = alignment },
		bytes
	};
}

static struct section_plan plan_debug(const char *name, const struct strbuf *contents)
{
	return plan(name, SHT_PROGBITS, 0, 1, contents->bytes, contents->length);
}

static struct section_plan plan_table(const char *name, uint64_t alignment, struct cursor contents)
{
	return plan(name, SHT_PROGBITS, SHF_ALLOC, alignment, contents.at, cursor_left(&contents));
}

static uint64_t end_of(const struct section_plan *section)
{
	return section->header.sh_offset + section->header.sh_size;
}

/* Names and places the sections. An empty one keeps its number, but is inactive. */
static void lay_out(struct section_plan *sections, struct strbuf *names)
{
	uint64_t offset = JIT_ELF_CODE;

	for (size_t i = TEXT; i < SECTIONS; i++) {
		sections[i].header.sh_name = (uint32_t)names->length;
		strbuf_add(names, sections[i].name, strlen(sections[i].name) + 1);
	}
	sections[NAMES].bytes = names->bytes;
	sections[NAMES].header.sh_size = names->length;
	for (size_t i = TEXT; i < SECTIONS; i++) {
		Elf64_Shdr *header = &sections[i].header;

		if (!header->sh_size) {
			*header = (Elf64_Shdr){ .sh_type = SHT_NULL, .sh_offset = offset };
			continue;
		}
		header->sh_offset = roundup(offset, header->sh_addralign);
		header->sh_addr = header->sh_flags & SHF_ALLOC ? header->sh_offset : 0;
		offset = end_of(&sections[i]);
	}
}

static struct build_id id_of_sections(const struct section_plan *sections)
{
	uint64_t hashes[3] = { 0, 1, 2 };

	for (size_t i = TEXT; i < NOTE; i++) {
		for (size_t k = 0; k < ARRAY_SIZE(hashes); k++)
			hashes[k] = XXH3_64bits_withSeed(sections[i].bytes,
							 sections[i].header.sh_size, hashes[k]);
	}
	return build_id_from(hashes, sizeof(hashes));
}

static Elf64_Phdr segment(uint32_t type, uint32_t flags, uint64_t start, uint64_t size,
			  uint64_t alignment)
{
	return (Elf64_Phdr){ type, flags, start, start, start, size, size, alignment };
}

static bool add_section(Elf *elf, const struct section_plan *planned)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf64_Shdr *header = elf64_getshdr(section);
	Elf_Data *data = elf_newdata(section);

	if (!header || !data)
		return false;
	*header = planned->header;
	data->d_buf = (void *)planned->bytes;
	data->d_size = header->sh_size;
	data->d_align = 1;
	return true;
}

static bool fill_file(Elf *elf, unsigned machine, const struct section_plan *sections,
		      uint64_t mapped_size)
{
	const Elf64_Shdr *index = &sections[RULE_INDEX].header;
	Elf64_Ehdr *header = elf64_newehdr(elf);
	Elf64_Phdr *segments = elf64_newphdr(elf, index->sh_size ? 2 : 1);

	if (!header || !segments)
		return false;
	header->e_ident[EI_DATA] = BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB;
	header->e_type = ET_DYN;
	header->e_machine = (uint16_t)machine;
	header->e_version = EV_CURRENT;
	header->e_phoff = sizeof(*header);
	header->e_shoff = roundup(end_of(&sections[NOTE]), sizeof(uint64_t));
	header->e_shstrndx = NAMES;
	segments[0] = segment(PT_LOAD, PF_R | PF_X, JIT_ELF_CODE, mapped_size, JIT_ELF_CODE);
	if (index->sh_size)
		segments[1] = segment(PT_GNU_EH_FRAME, PF_R, index->sh_offset, index->sh_size, 1);
	for (size_t i = TEXT; i < SECTIONS; i++) {
		if (!add_section(elf, &sections[i]))
			return false;
	}
	elf_flagelf(elf, ELF_C_SET, ELF_F_LAYOUT | ELF_F_PERMISSIVE);
	return elf_update(elf, ELF_C_WRITE) >= 0;
}

static struct error *write_file(int fd, unsigned machine, const struct section_plan *sections,
				uint64_t mapped_size)
{
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
	struct error *error = elf && fill_file(elf, machine, sections, mapped_size)
				      ? NULL
				      : error_new(ERR_UNSUPPORTED, "%s", elf_errmsg(-1));

	elf_end(elf);
	return error;
}

struct error *jit_elf_write(int fd, const struct code_image *image, const struct symbol *function,
			    struct jit_elf *written)
{
	const struct jit_dump *dump = &function->dso->contents->jit_dump;
	const struct jit_piece *piece = jit_dump_piece_at(dump, function->start);
	const struct jit_frames frames = piece ? piece->frames : (struct jit_frames){ 0 };
	const Elf64_Sym symbols[] = { { 0 },
				      { 1, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), STV_DEFAULT, TEXT,
					JIT_ELF_CODE, function->size } };
	struct id_note note = { { sizeof(note.owner), sizeof(note.id), NT_GNU_BUILD_ID },
				ELF_NOTE_GNU };
	CLEANUP(jit_dwarf_deinit) struct jit_dwarf dwarf = { 0 };
	AUTO_STRBUF struct strbuf code = { 0 };
	AUTO_STRBUF struct strbuf names = { 0 };

	TRY(code_image_read(image, function->start, function->size, &code));
	jit_dwarf_write(&dwarf, dump, function, JIT_ELF_CODE);
	strbuf_add_char(&names, '\0');
	strbuf_add(&names, function->linkage_name, strlen(function->linkage_name) + 1);

	struct section_plan sections[SECTIONS] = {
		[TEXT] = plan(".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 1, code.bytes,
			      code.length),
		[RULES] = plan_table(".eh_frame", JIT_TABLE_ALIGNMENT, frames.rules),
		[RULE_INDEX] = plan_table(".eh_frame_hdr", 1, frames.index),
		[SYMBOLS] =
			plan(".symtab", SHT_SYMTAB, 0, sizeof(uint64_t), symbols, sizeof(symbols)),
		[NAMES] = plan(".strtab", SHT_STRTAB, 0, 1, NULL, 0),
		[INFO] = plan_debug(".debug_info", &dwarf.info),
		[ABBREVIATIONS] = plan_debug(".debug_abbrev", &dwarf.abbreviations),
		[LINES] = plan_debug(".debug_line", &dwarf.lines),
		[RANGES] = plan_debug(".debug_aranges", &dwarf.ranges),
		[NOTE] = plan(".note.gnu.build-id", SHT_NOTE, 0, sizeof(uint32_t), &note,
			      sizeof(note)),
	};

	sections[SYMBOLS].header.sh_link = NAMES;
	sections[SYMBOLS].header.sh_info = 1; /* the first symbol that is not local */
	sections[SYMBOLS].header.sh_entsize = sizeof(*symbols);
	lay_out(sections, &names);

	const uint64_t end = MAX(end_of(&sections[TEXT]),
				 MAX(end_of(&sections[RULES]), end_of(&sections[RULE_INDEX])));

	*written = (struct jit_elf){ id_of_sections(sections), end - JIT_ELF_CODE };
	memcpy(note.id, written->id.bytes, sizeof(note.id));
	return write_file(fd, image->machine, sections, written->mapped_size);
}
