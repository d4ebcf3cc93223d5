/* Where a function's variables are, from their location expressions. */
#include "util/symbol/variables.h"

#include "util/symbol/debug-info.h"

#include <dwarf.h>

#define LIMIT_SCOPE_DEPTH 128
#define LIMIT_PLACES (1 << 18)

struct scope_walk {
	struct local_variables *variables;
	bool has_frame_base;
	struct local_variable frame_base;
	Dwarf_Off reached; /* damaged links may lead back to where the walk has been */
};

static bool read_register_operation(const Dwarf_Op *operation, struct local_variable *place)
{
	const unsigned atom = operation->atom;

	place->in_memory = atom < DW_OP_reg0 || atom > DW_OP_reg31;
	place->offset = 0;
	if (!place->in_memory) {
		place->dwarf_register = atom - DW_OP_reg0;
	} else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
		place->dwarf_register = atom - DW_OP_breg0;
		place->offset = operation->number;
	} else if (atom == DW_OP_bregx && operation->number < CALL_FRAME_REGISTER) {
		place->dwarf_register = (unsigned)operation->number;
		place->offset = operation->number2;
	} else if (atom == DW_OP_call_frame_cfa) {
		place->dwarf_register = CALL_FRAME_REGISTER;
	} else {
		return false;
	}
	return true;
}

bool call_frame_at(Dwarf_CFI *rules, uint64_t address, struct local_variable *frame)
{
	AUTO_FREE Dwarf_Frame *rule = NULL;
	Dwarf_Op *operations;
	size_t count;

	return !dwarf_cfi_addrframe(rules, address, &rule) &&
	       dwarf_frame_info(rule, NULL, &frame->end, NULL) >= 0 &&
	       !dwarf_frame_cfa(rule, &operations, &count) && count == 1 &&
	       read_register_operation(operations, frame) &&
	       frame->dwarf_register != CALL_FRAME_REGISTER;
}

static void add_piece(const struct scope_walk *walk, struct local_variable place,
		      const Dwarf_Op *operation, const Dwarf_Op *end)
{
	if (operation == end || walk->variables->list.count == LIMIT_PLACES)
		return;
	if (operation->atom == DW_OP_fbreg && walk->has_frame_base) {
		place.in_memory = true;
		place.dwarf_register = walk->frame_base.dwarf_register;
		place.offset = walk->frame_base.offset + operation->number;
	} else if (!read_register_operation(operation, &place)) {
		return;
	}
	for (operation++; operation < end; operation++) {
		if (operation->atom == DW_OP_plus_uconst)
			place.offset += operation->number;
		else if (operation->atom == DW_OP_stack_value)
			place.in_memory = false;
		else
			return;
	}
	vector_push(&walk->variables->list, place);
}

/* A struct may be spread over registers and memory, as slices and closures nearly always are. */
static void add_pieces(const struct scope_walk *walk, struct local_variable place,
		       const Dwarf_Op *operations, size_t count)
{
	size_t first = 0;

	for (size_t i = 0; i < count; i++) {
		if (operations[i].atom == DW_OP_bit_piece)
			return;
		if (operations[i].atom != DW_OP_piece)
			continue;
		place.piece_size = operations[i].number;
		add_piece(walk, place, operations + first, operations + i);
		place.piece_start += place.piece_size;
		first = i + 1;
	}
	if (count && !first)
		add_piece(walk, place, operations, operations + count);
}

static void add_variable(const struct scope_walk *walk, Dwarf_Die *die,
			 const struct code_ranges *scope)
{
	Dwarf_Attribute location;
	Dwarf_Addr base, start, end;
	Dwarf_Op *operations;
	size_t count;

	if (!dwarf_attr(die, DW_AT_location, &location))
		return;
	for (ptrdiff_t next = 0; (next = dwarf_getlocations(&location, next, &base, &start, &end,
							    &operations, &count)) > 0;) {
		if (end != UINT64_MAX) {
			add_pieces(walk, (struct local_variable){ start, end, *die }, operations,
				   count);
			continue;
		}
		vector_for_each(range, &scope->list)
			add_pieces(walk, (struct local_variable){ range->start, range->end, *die },
				   operations, count);
	}
}

static void read_scope(struct scope_walk *walk, Dwarf_Die *scope, unsigned depth)
{
	AUTO_VECTOR struct code_ranges ranges = { 0 };
	Dwarf_Die die;

	(void)code_ranges_add(&ranges, scope, NULL, 0);
	for (int end = dwarf_child(scope, &die); !end && dwarf_dieoffset(&die) > walk->reached &&
						 walk->variables->list.count < LIMIT_PLACES;
	     end = dwarf_siblingof(&die, &die)) {
		const int tag = dwarf_tag(&die);

		walk->reached = dwarf_dieoffset(&die);
		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			add_variable(walk, &die, &ranges);
		else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
			 depth < LIMIT_SCOPE_DEPTH)
			read_scope(walk, &die, depth + 1);
	}
}

void local_variables_read(struct local_variables *variables, Dwarf_Die function)
{
	struct scope_walk walk = { variables };
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;

	walk.has_frame_base = dwarf_attr(&function, DW_AT_frame_base, &attribute) &&
			      !dwarf_getlocation(&attribute, &operations, &count) && count == 1 &&
			      read_register_operation(operations, &walk.frame_base);
	read_scope(&walk, &function, 0);
}
