#include "util/symbol/unit.h"

#include <dwarf.h>

void unit_deinit(struct unit *unit)
{
	vector_deinit(&unit->functions.list);
	table_deinit(&unit->scopes);
	line_table_deinit(&unit->lines);
	arena_deinit(&unit->arena);
}

struct function_walk {
	struct unit *unit;
	const struct packaged_unit *packaged;
	int wanted_tag;
	bool (*enters)(Dwarf_Die *entry, int tag);
	struct code_ranges *found;
	struct children *passed; /* at the first level; may be NULL */
};

/* Most functions are only declared or inlined. This tells them without decoding any attribute. */
static bool has_code(Dwarf_Die *entry)
{
	return dwarf_hasattr(entry, DW_AT_low_pc) || dwarf_hasattr(entry, DW_AT_ranges);
}

/* NOLINTNEXTLINE(misc-no-recursion): the nesting is limited */
static void walk_children(const struct function_walk *walk, Dwarf_Die *parent, int nesting)
{
	Dwarf_Die entry;
	int status = nesting < DEEPEST_NESTING ? dwarf_child(parent, &entry) : -1;

	for (; status == 0; status = dwarf_siblingof(&entry, &entry)) {
		const int tag = dwarf_tag(&entry);

		if (walk->passed && !nesting)
			vector_push(&walk->passed->list, (struct child){ dwarf_dieoffset(&entry) });
		if (tag == walk->wanted_tag && has_code(&entry) &&
		    !code_ranges_add(walk->found, &entry, walk->packaged, dwarf_dieoffset(&entry)))
			walk->unit->is_damaged = true;
		if (walk->enters(&entry, tag))
			walk_children(walk, &entry, nesting + 1);
	}
	walk->unit->is_damaged |= status < 0;
}

/*
 * gcc defines functions outside their namespace, and says where that ends. clang and rustc define
 * them inside, and do not say, so stepping over it would cost as much as looking in.
 */
static bool is_on_surface(Dwarf_Die *entry, int tag)
{
	return tag == DW_TAG_module ||
	       (tag == DW_TAG_namespace && !dwarf_hasattr(entry, DW_AT_sibling));
}

/* Local classes and nested functions lie inside other functions. */
static bool may_hold_function(Dwarf_Die *entry, int tag)
{
	return tag != DW_TAG_inlined_subroutine &&
	       !(tag == DW_TAG_subprogram && dwarf_hasattr(entry, DW_AT_declaration));
}

static bool is_block(Dwarf_Die *entry UNUSED, int tag)
{
	return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static const struct code_range *function_at(struct unit *unit, struct unit_roots *roots,
					    uint64_t address, struct entry_parents *parents)
{
	const struct code_range *range;

	while (!(range = code_ranges_find(&unit->functions, address)) &&
	       unit->depth != UNIT_EVERYTHING) {
		AUTO_VECTOR struct children passed = { 0 };

		unit->depth++;
		unit->functions.list.count = 0;
		walk_children(&(struct function_walk){ unit, roots->packaged, DW_TAG_subprogram,
						       unit->depth == UNIT_SURFACE
							       ? is_on_surface
							       : may_hold_function,
						       &unit->functions, &passed },
			      &roots->entries, 0);
		code_ranges_sort(&unit->functions);
		entry_parents_adopt(parents, &roots->entries, &passed);
	}
	return range;
}

static struct scope *read_scope(struct unit *unit, const struct unit_roots *roots, Dwarf_Die *entry,
				struct scope *caller)
{
	struct scope *scope = ARENA_NEW(&unit->arena, struct scope);
	AUTO_VECTOR struct code_ranges calls = { 0 };

	scope->caller = caller;
	walk_children(&(struct function_walk){ unit, roots->packaged, DW_TAG_inlined_subroutine,
					       is_block, &calls },
		      entry, 0);
	scope->call_count = calls.list.count;
	scope->calls = arena_copy(&unit->arena, calls.list.items,
				  calls.list.count * sizeof(*calls.list.items));
	return scope;
}

/* Where calls overlap, the last one counts, as for llvm-addr2line. */
static const struct code_range *call_at(const struct scope *scope, uint64_t address)
{
	for (size_t i = scope->call_count; i-- > 0;) {
		if (scope->calls[i].start <= address && address < scope->calls[i].end)
			return &scope->calls[i];
	}
	return NULL;
}

struct scope *unit_scope_at(struct unit *unit, struct unit_roots *roots, uint64_t address,
			    struct declarations *declarations)
{
	const struct code_range *range = function_at(unit, roots, address, &declarations->parents);
	struct scope *scope = NULL;

	for (int nesting = 0; range && nesting < DEEPEST_NESTING; nesting++) {
		struct scope *inner = table_get(&unit->scopes, range->owner);
		Dwarf_Die entry;

		if (!inner) {
			if (!dwarf_offdie(dwarf_cu_getdwarf(roots->entries.cu), range->owner,
					  &entry))
				break;
			inner = read_scope(unit, roots, &entry, scope);
			if (scope) {
				inner->declaration =
					declarations_of_call(declarations, &entry, roots);
				inner->call_file = entry_number(&entry, DW_AT_call_file, NO_FILE);
				inner->call_line = entry_number(&entry, DW_AT_call_line, 0);
			}
			table_add(&unit->scopes, range->owner, inner);
		}
		scope = inner;
		range = call_at(scope, address);
	}
	return scope;
}
