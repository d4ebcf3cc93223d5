#include "util/symbol/entry-parents.h"

/* Past this many children, a search in another unit starts afresh. */
#define MOST_REMEMBERED 20000

/* An entry's first children: as many as the searches so far have needed. */
struct known_children {
	struct children children;
	Dwarf_Die next;
	bool has_next;
};

void entry_parents_deinit(struct entry_parents *parents)
{
	struct known_children *known;

	table_for_each(known, &parents->by_parent) {
		vector_deinit(&known->children.list);
		free(known);
	}
	table_deinit(&parents->by_parent);
	*parents = (struct entry_parents){ 0 };
}

static void enter_unit(struct entry_parents *parents, Dwarf_Die *entry)
{
	if (entry->cu != parents->unit && parents->remembered > MOST_REMEMBERED)
		entry_parents_deinit(parents);
	parents->unit = entry->cu;
}

void entry_parents_adopt(struct entry_parents *parents, Dwarf_Die *parent,
			 struct children *children)
{
	enter_unit(parents, parent);
	if (table_get(&parents->by_parent, (uintptr_t)parent->addr))
		return;

	struct known_children *known = NEW(struct known_children);

	known->children = *children;
	parents->remembered += children->list.count;
	*children = (struct children){ 0 };
	table_add(&parents->by_parent, (uintptr_t)parent->addr, known);
}

/* The child that is the entry at `offset`, or holds it. */
static const struct child *child_towards(struct entry_parents *parents, Dwarf_Die *parent,
					 Dwarf_Off offset)
{
	struct known_children *known = table_get(&parents->by_parent, (uintptr_t)parent->addr);

	if (!known) {
		known = NEW(struct known_children);
		known->has_next = !dwarf_child(parent, &known->next);
		table_add(&parents->by_parent, (uintptr_t)parent->addr, known);
	}
	for (Dwarf_Off next; known->has_next && (next = dwarf_dieoffset(&known->next)) <= offset;
	     parents->remembered++) {
		vector_push(&known->children.list, (struct child){ next });
		known->has_next = !dwarf_siblingof(&known->next, &known->next);
	}
	return vector_floor(&known->children.list, offset, offset);
}

bool entry_parents_find(struct entry_parents *parents, Dwarf_Die *entry, Dwarf_Die *parent)
{
	Dwarf *dwarf = dwarf_cu_getdwarf(entry->cu);
	const Dwarf_Off offset = dwarf_dieoffset(entry);

	enter_unit(parents, entry);
	if (!dwarf_diecu(entry, parent, NULL, NULL))
		return false;
	for (int depth = 0; depth < DEEPEST_NESTING; depth++) {
		const struct child *child = child_towards(parents, parent, offset);

		if (child && child->offset == offset)
			return depth > 0;
		if (!child || !dwarf_offdie(dwarf, child->offset, parent))
			break;
	}
	return false;
}
