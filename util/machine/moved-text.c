#include "util/machine/moved-text.h"

#include "util/base/text.h"
#include "util/symbol/paths.h"

#include <gelf.h>

#define SMALLEST_PAGE_SIZE UINT64_C(4096)

/* The next string that the dynamic section has under a tag, from entry `*index` on, or NULL. */
static const char *next_dynamic_text(Elf *elf, int64_t tag, int *index)
{
	GElf_Shdr header = { 0 };
	GElf_Dyn entry;
	Elf_Scn *section = NULL;

	while (header.sh_type != SHT_DYNAMIC) {
		if (!(section = elf_nextscn(elf, section)) || !gelf_getshdr(section, &header))
			return NULL;
	}
	for (Elf_Data *data = elf_getdata(section, NULL); gelf_getdyn(data, (*index)++, &entry);) {
		if (entry.d_tag == tag)
			return elf_strptr(elf, header.sh_link, entry.d_un.d_val);
	}
	return NULL;
}

bool moved_text_is_permanent(const struct process *process, struct dso *file)
{
	if (!process->program || file == process->program)
		return process->program;

	int index = 0;
	const char *name = next_dynamic_text(dso_elf(file), DT_SONAME, &index) ?: file->path;

	index = 0;
	for (const char *needed;
	     (needed = next_dynamic_text(dso_elf(process->program), DT_NEEDED, &index));) {
		if (text_equal(path_base(needed), path_base(name)))
			return true;
	}
	return false;
}

/* Steps through a file's executable segments, as maps of whole pages at their file offsets. */
static bool next_text_pages(struct dso *file, int *index, struct map *pages)
{
	for (GElf_Phdr segment; gelf_getphdr(dso_elf(file), (*index)++, &segment);) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		pages->start = segment.p_offset & -SMALLEST_PAGE_SIZE;
		pages->end = (segment.p_offset + segment.p_filesz + SMALLEST_PAGE_SIZE - 1) &
			     -SMALLEST_PAGE_SIZE;
		return true;
	}
	return false;
}

static struct map file_map_at(const struct map *memory, const struct map *file, uint64_t offset)
{
	struct map map = *file;

	map.start = memory->start;
	map.end = memory->end;
	map.offset = map.page_offset = offset;
	map.protection = memory->protection;
	return map;
}

/* `rest` is text next to the memory, which stayed in the file. */
static bool continues_text(const struct map *memory, const struct map *rest, struct map *text)
{
	struct map pages;

	*text = file_map_at(memory, rest, map_dso_address(rest, memory->start));
	for (int index = 0; next_text_pages(rest->dso, &index, &pages);) {
		if (text->offset >= pages.start && text->offset < pages.end) {
			text->end = text->start +
				    MIN(text->end - text->start, pages.end - text->offset);
			return true;
		}
	}
	return false;
}

/* `below` and `above` are the file's data, on both sides of the memory. */
static bool replaces_segment(const struct map *memory, const struct map *below,
			     const struct map *above, struct map *text)
{
	struct map pages;

	for (int index = 0; next_text_pages(below->dso, &index, &pages);) {
		if (pages.end - pages.start == memory->end - memory->start &&
		    below->offset <= pages.start && pages.start <= above->offset) {
			*text = file_map_at(memory, below, pages.start);
			return true;
		}
	}
	return false;
}

bool moved_text_find_beside(const struct process *process, const struct map *memory,
			    struct map *text)
{
	const struct map *below = maps_find(&process->maps, memory->start - 1);
	const struct map *above = maps_find(&process->maps, memory->end);
	const struct map *const sides[] = { below, above };
	const bool is_enclosed =
		below && above && below->dso == above->dso && below->dso->kind == DSO_USER;

	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		if (map_is_file_text(sides[i]) &&
		    (is_enclosed || moved_text_is_permanent(process, sides[i]->dso)) &&
		    continues_text(memory, sides[i], text))
			return true;
	}
	return is_enclosed && replaces_segment(memory, below, above, text);
}
