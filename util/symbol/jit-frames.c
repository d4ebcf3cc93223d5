#include "util/symbol/jit-frames.h"

#define SECTION_NAMES "\0.eh_frame"

/* What comes before the .eh_frame and the .eh_frame_hdr. */
struct image_start {
	Elf64_Ehdr header;
	Elf64_Phdr segments[2];
	Elf64_Shdr sections[3];
	char section_names[16];
};

static struct image_start describe(uint64_t address, uint64_t frames_size, uint64_t index_size)
{
	const uint64_t offset = sizeof(struct image_start), size = frames_size + index_size;

	return (struct image_start){
		.header = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
				     BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB,
				     EV_CURRENT },
			.e_type = ET_DYN,
			.e_version = EV_CURRENT,
			.e_phoff = offsetof(struct image_start, segments),
			.e_shoff = offsetof(struct image_start, sections),
			.e_ehsize = sizeof(Elf64_Ehdr),
			.e_phentsize = sizeof(Elf64_Phdr),
			.e_phnum = 2,
			.e_shentsize = sizeof(Elf64_Shdr),
			.e_shnum = 3,
			.e_shstrndx = 2,
		},
		.segments = {
			{ PT_LOAD, PF_R, offset, address, .p_filesz = size, .p_memsz = size },
			{ PT_GNU_EH_FRAME, PF_R, offset + frames_size, address + frames_size,
			  .p_filesz = index_size, .p_memsz = index_size },
		},
		.sections = {
			[1] = { 1, SHT_PROGBITS, SHF_ALLOC, address, offset, frames_size },
			[2] = { .sh_type = SHT_STRTAB,
				.sh_offset = offsetof(struct image_start, section_names),
				.sh_size = sizeof(SECTION_NAMES) },
		},
		.section_names = SECTION_NAMES,
	};
}

bool jit_frames_init(struct jit_frames *frames, struct arena *arena, struct cursor record,
		     uint64_t code_size)
{
	const uint64_t size = cursor_u64(&record), index_size = cursor_u64(&record);

	cursor_u64(&record); /* how much of it the process has mapped */

	const void *tables = cursor_take(&record, size);

	*frames = (struct jit_frames){ 0 };
	if (record.overrun || index_size > size)
		return false;
	/* An index alone stands for code with a frame pointer. */
	if (index_size == size || record.swap)
		return true;

	const struct image_start start =
		describe((code_size + JIT_TABLE_ALIGNMENT - 1) & -JIT_TABLE_ALIGNMENT,
			 size - index_size, index_size);

	/* libunwind reads whole words, also at the end. */
	frames->size = sizeof(start) + size + sizeof(uint64_t);
	frames->image = arena_alloc(arena, frames->size);
	memcpy(mempcpy(frames->image, &start, sizeof(start)), tables, size);
	frames->index = cursor_over(frames->image + sizeof(start), size, false);
	frames->rules = cursor_split(&frames->index, size - index_size);
	return true;
}

void jit_frames_deinit(struct jit_frames *frames)
{
	elf_end(frames->elf);
}

Elf *jit_frames_elf(struct jit_frames *frames)
{
	if (frames->image && !frames->elf && elf_version(EV_CURRENT) != EV_NONE)
		frames->elf = elf_memory(frames->image, frames->size);
	return frames->elf;
}
