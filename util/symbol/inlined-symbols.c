#include "util/symbol/inlined-symbols.h"

#include "util/base/text.h"

/* After this many, the pages that were touched for them are given back. */
#define PATHS_PER_SHEDDING 256

struct inlined_function {
	struct symbol symbol;
	struct inlined_symbols *owner;
	const struct declaration *declaration;
	bool has_sought_path;
	const char *path; /* NULL if unknown */
};

void inlined_symbols_deinit(struct inlined_symbols *symbols)
{
	table_deinit(&symbols->table);
	arena_deinit(&symbols->arena);
}

/* It is read only when all else is equal, since it may cost inflating .debug_line. */
static const char *path_of(struct inlined_function *function)
{
	struct inlined_symbols *symbols = function->owner;
	const struct declaration *declaration = function->declaration;
	struct dwarf_file *dwarf =
		declaration->is_in_shared_file ? &symbols->info->shared : &symbols->info->main;

	if (!function->has_sought_path && declaration->has_file && dwarf->file) {
		AUTO_FREE char *path = line_header_path(dwarf, &declaration->file);

		function->path = path ? arena_strdup(&symbols->arena, path) : NULL;
		if (++symbols->paths_read % PATHS_PER_SHEDDING == 0)
			elf_file_shed_pages(dwarf->file);
	}
	function->has_sought_path = true;
	return function->path;
}

static bool is_same_function(const void *item, const void *wanted)
{
	struct inlined_function *first = (struct inlined_function *)item,
				*second = (struct inlined_function *)wanted;
	const struct declaration *a = first->declaration, *b = second->declaration;

	if (a->line != b->line || a->column != b->column || a->instance != b->instance ||
	    !text_equal(a->name, b->name))
		return false;
	return !path_of(first) || !path_of(second) || text_equal(first->path, second->path);
}

const struct symbol *inlined_symbols_of(struct inlined_symbols *symbols,
					struct declaration *declaration)
{
	if (declaration->symbol)
		return declaration->symbol;

	const uint64_t hash =
		hash_text(declaration->name) + declaration->line + (declaration->instance << 32);
	struct inlined_function wanted = { .owner = symbols, .declaration = declaration };
	struct inlined_function *function =
		table_find(&symbols->table, hash, is_same_function, &wanted);

	if (!function) {
		wanted.symbol = (struct symbol){ .dso = symbols->dso,
						 .linkage_name = declaration->name,
						 .inlined = true,
						 .serial = (uint32_t)symbols->table.count };
		function = arena_copy(&symbols->arena, &wanted, sizeof(wanted));
		table_add(&symbols->table, hash, function);
	}
	return declaration->symbol = &function->symbol;
}
