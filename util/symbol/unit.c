#include "util/symbol/unit.h"

#include "util/base/text.h"
#include "util/symbol/paths.h"

#include <dwarf.h>

#define NO_FILE UINT32_MAX
#define NO_SCOPE SIZE_MAX
#define DEEPEST_NESTING 1024

/* A call that was inlined. Its name and place are read when an address first lies in it. */
struct scope {
	Dwarf_Off offset;
	size_t parent;
	const char *name;
	struct source_line call;
};

struct function {
	VECTOR(struct scope) scopes;
	struct code_ranges ranges; /* owned by indexes into `scopes`, each before those inside it */
};

void unit_deinit(struct unit *unit)
{
	struct function *function;

	table_for_each(function, &unit->functions) {
		vector_deinit(&function->scopes);
		vector_deinit(&function->ranges.list);
	}
	table_deinit(&unit->functions);
	vector_deinit(&unit->rows);
	vector_deinit(&unit->files);
	vector_deinit(&unit->function_ranges.list);
	arena_deinit(&unit->arena);
}

static void read_lines(struct unit *unit, Dwarf_Die *root)
{
	Dwarf_Lines *lines;
	size_t count;

	if (!dwarf_hasattr(root, DW_AT_stmt_list))
		return;
	if (dwarf_getsrclines(root, &lines, &count)) {
		unit->is_damaged = true;
		return;
	}
	vector_reserve(&unit->rows, count);
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *line = dwarf_onesrcline(lines, i);
		Dwarf_Files *files;
		Dwarf_Addr address = 0;
		size_t file = NO_FILE;
		int number = 0;
		bool ends = false;

		dwarf_lineaddr(line, &address);
		dwarf_lineno(line, &number);
		dwarf_lineendsequence(line, &ends);
		if (!ends)
			dwarf_line_file(line, &files, &file);
		/* The last row for an address counts. */
		if (unit->rows.count && vector_last(&unit->rows)->address == address)
			unit->rows.count--;
		vector_push(&unit->rows,
			    (struct line_row){ address, (uint32_t)file, (uint32_t)number });
	}
}

static const char *file_name(struct unit *unit, Dwarf_Die *root, uint64_t index)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	size_t count;

	if (index < unit->files.count && unit->files.items[index])
		return unit->files.items[index];
	if (index == NO_FILE || dwarf_getsrcfiles(root, &files, &count) || index >= count)
		return NULL;

	const char *name = dwarf_filesrc(files, index, NULL, NULL);
	const char *folder = dwarf_formstring(dwarf_attr(root, DW_AT_comp_dir, &attribute));

	if (!name)
		return NULL;

	AUTO_FREE char *path = folder && *folder == '/' ? path_join(folder, name) : xstrdup(name);

	while (unit->files.count <= index)
		vector_add(&unit->files);
	return unit->files.items[index] = text_printable(&unit->arena, path, SIZE_MAX);
}

/* Takes the result of dwarf_child() or dwarf_siblingof(). */
static bool stepped(struct unit *unit, int status)
{
	unit->is_damaged |= status < 0;
	return status == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): the nesting is limited */
static void find_functions(struct unit *unit, Dwarf_Die *parent, int nesting)
{
	Dwarf_Die entry;

	if (nesting > DEEPEST_NESTING) {
		unit->is_damaged = true;
		return;
	}
	for (int status = dwarf_child(parent, &entry); stepped(unit, status);
	     status = dwarf_siblingof(&entry, &entry)) {
		const int tag = dwarf_tag(&entry);

		if (tag == DW_TAG_subprogram)
			unit->is_damaged |= !code_ranges_add(&unit->function_ranges, &entry,
							     dwarf_dieoffset(&entry));
		if (tag == DW_TAG_namespace || tag == DW_TAG_module ||
		    unit->depth == UNIT_EVERYTHING)
			find_functions(unit, &entry, nesting + 1);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): the nesting is limited */
static void find_scopes(struct unit *unit, struct function *function, Dwarf_Die *parent,
			size_t scope, int nesting)
{
	Dwarf_Die entry;

	if (nesting > DEEPEST_NESTING) {
		unit->is_damaged = true;
		return;
	}
	for (int status = dwarf_child(parent, &entry); stepped(unit, status);
	     status = dwarf_siblingof(&entry, &entry)) {
		const int tag = dwarf_tag(&entry);
		const size_t next = function->scopes.count;

		if (tag == DW_TAG_inlined_subroutine) {
			vector_push(&function->scopes,
				    (struct scope){ dwarf_dieoffset(&entry), scope });
			unit->is_damaged |= !code_ranges_add(&function->ranges, &entry, next);
			find_scopes(unit, function, &entry, next, nesting + 1);
		} else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
			   tag == DW_TAG_catch_block) {
			find_scopes(unit, function, &entry, scope, nesting + 1);
		}
	}
}

static bool entry_at(struct unit_roots *roots, Dwarf_Off offset, Dwarf_Die *entry)
{
	return dwarf_offdie(dwarf_cu_getdwarf(roots->entries.cu), offset, entry);
}

static struct function *function_at(struct unit *unit, struct unit_roots *roots, uint64_t address)
{
	const struct code_range *range;
	Dwarf_Die entry;

	while (!(range = code_ranges_find(&unit->function_ranges, address))) {
		if (unit->depth == UNIT_EVERYTHING)
			return NULL;
		unit->depth++;
		unit->function_ranges.list.count = 0;
		find_functions(unit, &roots->entries, 0);
		code_ranges_sort(&unit->function_ranges);
	}

	struct function *function = table_get(&unit->functions, range->owner);

	if (!function) {
		function = ARENA_NEW(&unit->arena, struct function);
		table_add(&unit->functions, range->owner, function);
		if (entry_at(roots, range->owner, &entry))
			find_scopes(unit, function, &entry, NO_SCOPE, 0);
	}
	return function;
}

static size_t innermost_scope(const struct function *function, uint64_t address)
{
	for (size_t i = function ? function->ranges.list.count : 0; i-- > 0;) {
		const struct code_range *range = &function->ranges.list.items[i];

		if (address - range->start < range->end - range->start)
			return range->owner;
	}
	return NO_SCOPE;
}

static uint64_t entry_number(Dwarf_Die *entry, unsigned attribute_name, uint64_t absent)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(entry, attribute_name, &attribute), &value) ? absent
										      : value;
}

static void read_scope(struct unit *unit, struct unit_roots *roots, struct scope *scope)
{
	const char *name = NULL;
	Dwarf_Die entry;

	if (entry_at(roots, scope->offset, &entry)) {
		name = entry_text(&entry, DW_AT_linkage_name)
			       ?: entry_text(&entry, DW_AT_MIPS_linkage_name)
			       ?: entry_text(&entry, DW_AT_name);
		scope->call.file = file_name(unit, &roots->lines,
					     entry_number(&entry, DW_AT_call_file, NO_FILE));
		scope->call.line = (uint32_t)entry_number(&entry, DW_AT_call_line, 0);
	}
	scope->name = name ? arena_strdup(&unit->arena, name) : "[unknown]";
}

void unit_add_frames(struct unit *unit, struct unit_roots *roots, uint64_t address,
		     struct unit_frames *frames)
{
	if (unit->depth == UNIT_UNREAD)
		read_lines(unit, &roots->lines);

	const struct line_row *row = vector_floor(&unit->rows, address, address);
	struct function *function = function_at(unit, roots, address);
	struct source_line line = { 0 };

	if (row && row->file != NO_FILE)
		line = (struct source_line){ file_name(unit, &roots->lines, row->file), row->line };
	if (!function && !line.file)
		return;
	for (size_t index = innermost_scope(function, address); index != NO_SCOPE;) {
		struct scope *scope = &function->scopes.items[index];

		if (!scope->name)
			read_scope(unit, roots, scope);
		vector_push(&frames->list, (struct unit_frame){ scope->name, line });
		line = scope->call;
		index = scope->parent;
	}
	vector_push(&frames->list, (struct unit_frame){ NULL, line });
}
