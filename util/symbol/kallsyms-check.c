#include "util/symbol/kallsyms-check.h"

#include "util/base/text.h"

/* Old recorders stretch the kernel's map to the first module, or to the end of memory. */
#define LONGEST_KERNEL (128 * MIB)
#define X86_64_FIRST_MODULE UINT64_C(0xffffffffc0000000) /* KASLR can put it nearer than that */
#define FUNCTIONS_COMPARED 256

bool kallsyms_slide(const struct symtab *list, const struct dso *kernel, uint64_t *slide)
{
	const struct dso_contents *contents = kernel->contents;
	const bool is_anchored = contents->page_offset && *contents->anchor;
	const struct symtab_entry *anchor =
		is_anchored ? symtab_find_name(list, contents->anchor) : NULL;

	*slide = anchor ? contents->page_offset - anchor->start : 0;
	return anchor || !is_anchored;
}

/* Recorders end the map at one of several symbols, and may round it up. */
static bool may_end_at(const struct symtab *list, uint64_t end)
{
	static const char *const ends[] = { "_etext", "_edata", "_end" };
	bool has_any = false;

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		const struct symtab_entry *entry = symtab_find_name(list, ends[i]);

		if (entry && end - entry->start < KERNEL_PAGE_SIZE)
			return true;
		has_any |= entry != NULL;
	}
	return !has_any;
}

const char *kallsyms_contradicts_map(const struct symtab *list, const struct dso *kernel)
{
	const struct dso_contents *contents = kernel->contents;
	const uint64_t end = contents->start + contents->length;
	uint64_t slide;

	if (!contents->page_offset || !*contents->anchor || !kallsyms_slide(list, kernel, &slide))
		return NULL;
	if (slide % KERNEL_PAGE_SIZE)
		return "its kernel starts at another place in a page";
	if (contents->length <= LONGEST_KERNEL && end < X86_64_FIRST_MODULE &&
	    !may_end_at(list, end - slide))
		return "its kernel has another size";
	return NULL;
}

static bool has_symbol(const struct symtab *list, uint64_t address, const char *name)
{
	const struct symtab_entry *entry = vector_floor(&list->entries, start, address);

	for (size_t left = entry ? (size_t)(entry - list->entries.items) + 1 : 0; left--;) {
		entry = &list->entries.items[left];
		if (entry->start != address || text_equal(entry->name, name))
			return entry->start == address;
	}
	return false;
}

const char *kallsyms_contradicts_list(const struct symtab *list, const struct symtab *known,
				      const struct dso *kernel)
{
	const size_t step = list->entries.count / FUNCTIONS_COMPARED + 1;
	size_t compared = 0, different = 0;
	uint64_t slide, known_slide;

	if (!kernel->contents->page_offset || !kallsyms_slide(list, kernel, &slide) ||
	    !kallsyms_slide(known, kernel, &known_slide))
		return NULL;
	for (size_t i = 0; i < list->entries.count; i += step) {
		const struct symtab_entry *entry = &list->entries.items[i];

		if (!kallsyms_is_code(entry))
			continue;
		compared++;
		different += !has_symbol(known, entry->start + slide - known_slide, entry->name);
	}
	/* A System.map has a few names that kallsyms leaves out. */
	return different > compared / 8 ? "the recorded build has other functions" : NULL;
}
