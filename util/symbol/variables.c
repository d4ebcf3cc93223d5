#include "util/symbol/variables.h"

#include "util/base/text.h"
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

struct scope_search {
	struct local_variables *variables;
	struct dso *dso;
	uint64_t address;
	bool has_frame_base;
	struct local_variable frame_base;
};

static size_t location_at(Dwarf_Die *die, unsigned name, uint64_t address, Dwarf_Op **operations)
{
	Dwarf_Attribute attribute;
	size_t count;

	if (!dwarf_attr(die, name, &attribute) ||
	    dwarf_getlocation_addr(&attribute, address, operations, &count, 1) != 1)
		return 0;
	return count;
}

static bool read_register_operation(const Dwarf_Op *operation, struct local_variable *place)
{
	const unsigned atom = operation->atom;

	if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) {
		*place = (struct local_variable){ .dwarf_register = atom - DW_OP_reg0 };
	} else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
		*place = (struct local_variable){ .in_memory = true,
						  .dwarf_register = atom - DW_OP_breg0,
						  .offset = operation->number };
	} else if (atom == DW_OP_bregx) {
		*place = (struct local_variable){ .in_memory = true,
						  .dwarf_register = (unsigned)operation->number,
						  .offset = operation->number2 };
	} else {
		return false;
	}
	return true;
}

static bool read_call_frame_address(Dwarf_CFI *rules, struct scope_search *search)
{
	AUTO_FREE Dwarf_Frame *rule = NULL;
	Dwarf_Op *operations;
	size_t count;

	return !dwarf_cfi_addrframe(rules, search->address, &rule) &&
	       !dwarf_frame_cfa(rule, &operations, &count) && count == 1 &&
	       read_register_operation(operations, &search->frame_base);
}

static bool read_frame_base(struct scope_search *search, Dwarf_Die *function)
{
	Dwarf_Op *operations;

	if (location_at(function, DW_AT_frame_base, search->address, &operations) != 1)
		return false;
	if (operations->atom != DW_OP_call_frame_cfa)
		return read_register_operation(operations, &search->frame_base);

	Dwarf_CFI *rules = dwarf_getcfi_elf(dso_elf(search->dso));
	const bool found = read_call_frame_address(rules, search) ||
			   read_call_frame_address(dwarf_getcfi(dso_dwarf(search->dso)), search);

	dwarf_cfi_end(rules);
	return found;
}

static void add_local(struct scope_search *search, Dwarf_Die *die)
{
	Dwarf_Op *operations;
	const size_t count = location_at(die, DW_AT_location, search->address, &operations);
	const bool is_value = count == 2 && operations[1].atom == DW_OP_stack_value;
	struct local_variable variable = search->frame_base;

	if (count != 1 && !is_value)
		return;
	if (operations->atom == DW_OP_fbreg && search->has_frame_base) {
		variable.in_memory = true;
		variable.offset += operations->number;
	} else if (!read_register_operation(operations, &variable)) {
		return;
	}
	variable.in_memory &= !is_value;
	variable.die = *die;
	vector_push(&search->variables->list, variable);
}

static bool visit_for_locals(void *context, Dwarf_Die *die)
{
	struct scope_search *search = context;
	const int tag = dwarf_tag(die);

	if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
		add_local(search, die);
	if (!is_code_scope(tag) || dwarf_haspc(die, search->address) != 1)
		return tag == DW_TAG_namespace;
	if (tag == DW_TAG_subprogram)
		search->has_frame_base = read_frame_base(search, die);
	return true;
}

void local_variables_at(struct local_variables *variables, struct dso *dso, uint64_t address)
{
	struct scope_search search = { variables, dso, address };
	Dwarf_Die unit;

	if (dso_unit_at(dso, address, &unit))
		walk_children(&(struct variable_walk){ visit_for_locals, &search }, &unit, 0);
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
