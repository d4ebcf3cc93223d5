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
	struct known_children *family;

	table_for_each(family, &parents->families) {
		vector_deinit(&family->children.list);
		free(family);
	}
	table_deinit(&parents->families);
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
	if (table_get(&parents->families, (uintptr_t)parent->addr))
		return;

	struct known_children *family = NEW(struct known_children);

	family->children = *children;
	parents->remembered += children->list.count;
	*children = (struct children){ 0 };
	table_add(&parents->families, (uintptr_t)parent->addr, family);
}

/* The child that is the entry at `offset`, or holds it. */
static const struct child *child_towards(struct entry_parents *parents, Dwarf_Die *parent,
					 Dwarf_Off offset)
{
	struct known_children *family = table_get(&parents->families, (uintptr_t)parent->addr);

	if (!family) {
		family = NEW(struct known_children);
		family->has_next = !dwarf_child(parent, &family->next);
		table_add(&parents->families, (uintptr_t)parent->addr, family);
	}
	for (Dwarf_Off next; family->has_next && (next = dwarf_dieoffset(&family->next)) <= offset;
	     parents->remembered++) {
		vector_push(&family->children.list, (struct child){ next });
		family->has_next = !dwarf_siblingof(&family->next, &family->next);
	}
	return vector_floor(&family->children.list, offset, offset);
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
