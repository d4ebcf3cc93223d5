#include "util/symbol/variables.h"

#include "util/base/text.h"
#include "util/symbol/debug-info.h"
#include "util/symbol/sources.h"

#include <dwarf.h>

#define LIMIT_SCOPE_DEPTH 128

struct variable_walk {
	/* Returns whether to go on into the entry's children. */
	bool (*visit)(void *context, Dwarf_Die *die);
	void *context;
	Dwarf_Off reached; /* damaged links may lead back to where the walk has been */
};

static void walk_children(struct variable_walk *walk, Dwarf_Die *parent, unsigned depth)
{
	Dwarf_Die die;

	for (int end = dwarf_child(parent, &die); !end && dwarf_dieoffset(&die) > walk->reached;
	     end = dwarf_siblingof(&die, &die)) {
		walk->reached = dwarf_dieoffset(&die);
		if (walk->visit(walk->context, &die) && depth < LIMIT_SCOPE_DEPTH)
			walk_children(walk, &die, depth + 1);
	}
}

static bool is_code_scope(int tag)
{
	return tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
	       tag == DW_TAG_inlined_subroutine;
}

static bool static_address(Dwarf_Die *variable, Dwarf_Addr *address)
{
	Dwarf_Attribute location, indirect;
	Dwarf_Op *operations;
	size_t count;

	if (!dwarf_attr(variable, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &operations, &count) || count != 1)
		return false;
	*address = operations->number;
	if (operations->atom == DW_OP_addrx || operations->atom == DW_OP_GNU_addr_index)
		return !dwarf_getlocation_attr(&location, operations, &indirect) &&
		       !dwarf_formaddr(&indirect, address);
	return operations->atom == DW_OP_addr;
}

static bool visit_for_statics(void *context, Dwarf_Die *die)
{
	struct static_variables *variables = context;
	const int tag = dwarf_tag(die);
	Dwarf_Addr address;

	/* The linker leaves what it discards at address 0. */
	if (tag == DW_TAG_variable && static_address(die, &address) && address)
		vector_push(&variables->by_start, (struct static_variable){ address, *die });
	return tag == DW_TAG_namespace || is_code_scope(tag);
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct static_variable *)a)->start,
		       ((const struct static_variable *)b)->start);
}

void static_variables_read(struct static_variables *variables, struct dso *dso)
{
	Dwarf_Die unit;

	for (size_t i = 0; i < dso_unit_count(dso); i++) {
		if (dso_unit(dso, i, &unit))
			walk_children(&(struct variable_walk){ visit_for_statics, variables },
				      &unit, 0);
	}
	vector_sort(&variables->by_start, compare_starts);
}

void static_variables_deinit(struct static_variables *variables)
{
	vector_deinit(&variables->by_start);
}

const struct static_variable *static_variables_at(const struct static_variables *variables,
						  uint64_t address)
{
	const struct static_variable *variable = vector_floor(&variables->by_start, start, address);
	Dwarf_Die type;

	if (!variable || !type_of(variable->die, &type) ||
	    address - variable->start >= type_size(type))
		return NULL;
	return variable;
}

void function_entries_deinit(struct function_entries *entries)
{
	struct code_ranges *ranges;

	table_for_each(ranges, &entries->ranges_of_unit) {
		vector_deinit(&ranges->list);
		free(ranges);
	}
	table_deinit(&entries->ranges_of_unit);
}

struct function_search {
	struct code_ranges *ranges;
	bool has_variables;
};

/* Local classes and nested functions lie inside other functions. */
static bool visit_for_functions(void *context, Dwarf_Die *die)
{
	struct function_search *search = context;
	const int tag = dwarf_tag(die);

	if (!search->has_variables && (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter))
		search->has_variables = dwarf_hasattr_integrate(die, DW_AT_type);
	if (tag == DW_TAG_subprogram &&
	    (dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges)))
		(void)code_ranges_add(search->ranges, die, NULL, dwarf_dieoffset(die));
	return tag != DW_TAG_inlined_subroutine && !dwarf_hasattr(die, DW_AT_declaration);
}

bool function_entry_at(struct function_entries *entries, struct dso *dso, uint64_t address,
		       Dwarf_Die *function)
{
	Dwarf_Die unit;

	if (!dso_unit_at(dso, address, &unit))
		return false;

	struct code_ranges *ranges = table_get(&entries->ranges_of_unit, (uintptr_t)unit.addr);

	if (!ranges) {
		struct function_search search = { ranges = NEW(struct code_ranges) };

		walk_children(&(struct variable_walk){ visit_for_functions, &search }, &unit, 0);
		/* Assembly, and code built with -g1, has only lines. */
		if (!search.has_variables)
			ranges->list.count = 0;
		code_ranges_sort(ranges);
		table_add(&entries->ranges_of_unit, (uintptr_t)unit.addr, ranges);
	}

	const struct code_range *range = code_ranges_find(ranges, address);

	return range && dwarf_offdie(dwarf_cu_getdwarf(unit.cu), range->owner, function);
}

void variable_add_name(struct strbuf *out, Dwarf_Die variable)
{
	const char *name = dwarf_diename(&variable);

	text_add_printable(out, name ? name : "(unnamed)", SIZE_MAX);
}

bool variable_add_declaration(struct strbuf *out, Dwarf_Die variable)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	Dwarf_Files *files;
	Dwarf_Die unit;
	int line;

	/* dwarf_decl_file() takes file 0 for none, and aborts on some split units. */
	if (dwarf_formudata(dwarf_attr_integrate(&variable, DW_AT_decl_file, &attribute),
			    &number) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL) || dwarf_decl_line(&variable, &line))
		return false;

	const char *path = dwarf_filesrc(files, number, NULL, NULL);

	if (!path)
		return false;
	text_add_printable(out, basename(path), SIZE_MAX);
	strbuf_addf(out, ":%d", line);
	return true;
}
