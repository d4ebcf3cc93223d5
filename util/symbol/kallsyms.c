#include "util/symbol/kallsyms.h"

#include "util/base/text.h"

#include <ctype.h>

#define TYPICAL_LINE_LENGTH 40

struct module_symbols {
	char *name;
	struct symtab table;
};

static bool has_name(const void *module, const void *name)
{
	return text_equal(((const struct module_symbols *)module)->name, name);
}

static struct module_symbols *find_module(const struct kallsyms *kallsyms, const char *name)
{
	return table_find(&kallsyms->modules, hash_text(name), has_name, name);
}

const struct symtab *kallsyms_module(const struct kallsyms *kallsyms, const char *name)
{
	const struct module_symbols *module = find_module(kallsyms, name);

	return module ? &module->table : NULL;
}

static struct symtab *module_table(struct kallsyms *kallsyms, const char *name)
{
	struct module_symbols *module = find_module(kallsyms, name);

	if (!module) {
		module = NEW(struct module_symbols);
		module->name = xstrdup(name);
		table_add(&kallsyms->modules, hash_text(name), module);
	}
	return &module->table;
}

/* Cuts a trailing "[module]" off the name. */
static struct symtab *owner_of(struct kallsyms *kallsyms, char *name)
{
	char *module = kallsyms->listing.line_end[-1] == ']' ? strpbrk(name, " \t") : NULL;

	if (!module)
		return &kallsyms->kernel;
	*module++ = '\0';
	return module_table(kallsyms, module + strspn(module, " \t"));
}

static bool is_code(char type)
{
	return type == 't' || type == 'T' || type == 'w' || type == 'W';
}

static bool read_line(struct kallsyms *kallsyms, char *line)
{
	uint64_t address;

	if (!listing_take_number(&line, &address) || !line[0] || !listing_is_blank(line[1]))
		return false;

	const char type = *line++;

	while (listing_is_blank(*line))
		line++;

	struct symtab *table = owner_of(kallsyms, line);

	kallsyms->hides_addresses |= !address;
	/* Arm marks the kinds of its code with $x and the like. */
	if (!address || *line == '$' || type == 'A' || type == 'a')
		return true;
	vector_push(
		&table->entries,
		(struct symtab_entry){ .start = address,
				       .name = listing_keep(&kallsyms->listing, line),
				       .size = UINT32_MAX,
				       .binding = is_code(type) ? BINDING_GLOBAL : BINDING_LOCAL,
				       .is_label = true });
	return true;
}

/*
 * Nothing says where the last function before data or the end stops, so it is trusted to the end
 * of the page after its own.
 */
static void finish_table(struct symtab *table)
{
	symtab_finish(table);

	uint64_t open_start = table->entries.count ? vector_last(&table->entries)->start : 0;

	for (size_t i = table->entries.count; i-- > 0;) {
		struct symtab_entry *entry = &table->entries.items[i];

		if (i + 1 < table->entries.count && kallsyms_is_code(entry) &&
		    !kallsyms_is_code(entry + 1))
			open_start = entry->start;
		if (entry->start == open_start)
			entry->size = MIN(entry->size,
					  KERNEL_PAGE_SIZE + -entry->start % KERNEL_PAGE_SIZE);
	}
}

static void parse(struct kallsyms *kallsyms, const char *path, struct notes *notes)
{
	struct listing *listing = &kallsyms->listing;
	struct module_symbols *module;

	vector_reserve(&kallsyms->kernel.entries, listing->text.length / TYPICAL_LINE_LENGTH);
	for (char *line; (line = listing_next_line(listing));) {
		if (!read_line(kallsyms, line))
			listing_reject_line(listing);
	}
	notes_add_error(notes, listing_check(listing, path, "ADDRESS TYPE NAME [MODULE]"));
	listing_trim(listing);
	finish_table(&kallsyms->kernel);
	table_for_each(module, &kallsyms->modules)
		finish_table(&module->table);
	kallsyms->hides_addresses &= !kallsyms->kernel.entries.count;
}

struct error *kallsyms_read(struct kallsyms *kallsyms, const char *path, struct notes *notes)
{
	TRY(listing_read(&kallsyms->listing, path, KALLSYMS_SIZE_LIMIT));
	parse(kallsyms, path, notes);
	return NULL;
}

struct error *kallsyms_read_given(struct kallsyms *kallsyms, const char *path, struct notes *notes)
{
	TRY(listing_read_given(&kallsyms->listing, path, KALLSYMS_SIZE_LIMIT));
	parse(kallsyms, path, notes);
	return NULL;
}

void kallsyms_read_text(struct kallsyms *kallsyms, const struct strbuf *text, const char *origin,
			struct notes *notes)
{
	strbuf_add(&kallsyms->listing.text, text->bytes, text->length);
	strbuf_text(&kallsyms->listing.text);
	parse(kallsyms, origin, notes);
}

void kallsyms_deinit(struct kallsyms *kallsyms)
{
	struct module_symbols *module;

	table_for_each(module, &kallsyms->modules) {
		symtab_deinit(&module->table);
		free(module->name);
		free(module);
	}
	table_deinit(&kallsyms->modules);
	symtab_deinit(&kallsyms->kernel);
	listing_deinit(&kallsyms->listing);
	kallsyms->hides_addresses = false;
}

const struct symtab_entry *kallsyms_first_code(const struct symtab *table)
{
	vector_for_each(entry, &table->entries) {
		if (kallsyms_is_code(entry))
			return entry;
	}
	return NULL;
}

bool kallsyms_code_fits(const struct symtab *table, uint64_t start, uint64_t size)
{
	vector_for_each(entry, &table->entries) {
		if (kallsyms_is_code(entry) && entry->start - start >= size)
			return false;
	}
	return kallsyms_first_code(table);
}

void kallsyms_add_line(struct strbuf *text, const struct symtab_entry *entry, uint64_t slide,
		       const char *module)
{
	strbuf_addf(text, "%016" PRIx64 " %c %s%s%s\n", entry->start + slide,
		    kallsyms_is_code(entry) ? 'T' : 'D', entry->name, module ? "\t" : "",
		    module ?: "");
}

bool kallsyms_text_has_addresses(const char *text)
{
	const char *symbol = strstr(text, " T ");

	while (symbol && symbol > text && symbol[-1] == '0')
		symbol--;
	return symbol && symbol > text && isxdigit((unsigned char)symbol[-1]);
}

static void find_in_table(const struct symtab *table, const char *module, const char *name,
			  struct kernel_matches *matches)
{
	vector_for_each(entry, &table->entries) {
		if (text_equal(entry->name, name))
			vector_push(&matches->list,
				    (struct kernel_match){ module, entry->start,
							   entry->start + entry->size });
	}
}

static int compare_matches(const void *left, const void *right)
{
	const struct kernel_match *a = left, *b = right;

	return COMPARE(a->module != NULL, b->module != NULL) ?: COMPARE(a->start, b->start);
}

void kallsyms_find_all(const struct kallsyms *kallsyms, const char *name,
		       struct kernel_matches *matches)
{
	const struct module_symbols *module;

	find_in_table(&kallsyms->kernel, NULL, name, matches);
	table_for_each(module, &kallsyms->modules)
		find_in_table(&module->table, module->name, name, matches);
	vector_sort(&matches->list, compare_matches);
}
