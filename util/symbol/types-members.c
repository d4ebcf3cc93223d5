/* What lies at an offset in a type. */
#include "util/symbol/types.h"

#include "util/base/text.h"

#include <dwarf.h>

#define MOST_ALTERNATIVES 3

static bool read_number(Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
	Dwarf_Attribute attribute;

	return !dwarf_formudata(dwarf_attr(die, name, &attribute), number);
}

/* False where its place depends on the object, as a virtual base's does. */
static bool read_member(Dwarf_Die *die, uint64_t owner_start, struct member *member)
{
	const int tag = dwarf_tag(die);
	Dwarf_Word start = 0, first_bit, bits;

	if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
	    dwarf_hasattr(die, DW_AT_declaration) || !type_of(*die, &member->type))
		return false;
	member->size = type_size(member->type);
	if (read_number(die, DW_AT_data_bit_offset, &first_bit) &&
	    read_number(die, DW_AT_bit_size, &bits)) {
		start = first_bit / 8;
		member->size = (first_bit % 8 + bits + 7) / 8;
	} else if (dwarf_hasattr(die, DW_AT_data_member_location) &&
		   !read_number(die, DW_AT_data_member_location, &start)) {
		return false;
	}
	member->start = owner_start + start;
	member->name = dwarf_diename(die);
	return true;
}

/* The variants of a Rust enum overlap like the members of a union, two levels down. */
static void list_members(Dwarf_Die *parent, uint64_t start, struct members *members, int levels)
{
	struct member member;
	Dwarf_Die die;
	Dwarf_Off reached = 0;

	for (int end = dwarf_child(parent, &die);
	     !end && dwarf_dieoffset(&die) > reached && members->list.count < LIMIT_TYPE_STEPS;
	     end = dwarf_siblingof(&die, &die)) {
		const int tag = dwarf_tag(&die);

		reached = dwarf_dieoffset(&die);
		if (read_member(&die, start, &member))
			vector_push(&members->list, member);
		else if (levels && (tag == DW_TAG_variant_part || tag == DW_TAG_variant))
			list_members(&die, start, members, levels - 1);
	}
}

void type_list_members(Dwarf_Die type, uint64_t start, struct members *members)
{
	if (type_peel(&type))
		list_members(&type, start, members, 2);
}

struct descent {
	uint64_t offset;
	struct strbuf *path;
	uint64_t stride;
	bool names_all;		 /* of the members that overlap */
	const Dwarf_Die *wanted; /* ends the descent, and nothing else does */

	struct member found;
	bool has_stepped;
	size_t steps;
};

static bool descend(struct descent *descent, struct member member, unsigned depth);

/* An array without a length, as ends some structs, reaches as far as it is asked to. */
static bool holds(const struct member *member, uint64_t offset)
{
	Dwarf_Die type = member->type;

	if (offset < member->start)
		return false;
	return member->size ? offset - member->start < member->size
			    : type_peel(&type) == DW_TAG_array_type;
}

/* std::array, std::mutex and Rust's cells stand for the one member that they wrap. */
static bool is_wrapped(Dwarf_Die *owner, const char *name)
{
	const char *owner_name = dwarf_diename(owner) ?: "";

	return text_equal(name, "_M_elems") || text_equal(name, "__elems_") ||
	       text_equal(name, "_M_mutex") || text_equal(name, "__m_") ||
	       text_starts_with(owner_name, "UnsafeCell<") || text_starts_with(owner_name, "Cell<");
}

static bool is_no_padding(struct descent *descent, struct member member, unsigned depth)
{
	AUTO_STRBUF struct strbuf path = { 0 };
	struct descent trial = { descent->offset, &path, .steps = descent->steps };
	const bool is_found = descend(&trial, member, depth + 1);

	descent->steps = trial.steps;
	return is_found;
}

/* Adds nothing unless several named members hold the offset. */
static bool add_alternatives(struct descent *descent, const struct members *members, unsigned depth)
{
	const size_t path_length = descent->path->length;
	unsigned count = 0;

	vector_for_each(member, &members->list) {
		if (!member->name || !holds(member, descent->offset) ||
		    !is_no_padding(descent, *member, depth) || ++count > MOST_ALTERNATIVES + 1)
			continue;
		strbuf_add_char(descent->path, count == 1 ? '.' : '|');
		text_add_printable(descent->path, count > MOST_ALTERNATIVES ? "..." : member->name,
				   SIZE_MAX);
	}
	if (count < 2)
		descent->path->length = path_length;
	return count >= 2;
}

/* Members overlap in unions, and empty bases overlap others, so a dead end is not the end. */
static bool descend_into_members(struct descent *descent, struct member owner, unsigned depth)
{
	const size_t path_length = descent->path->length;
	AUTO_VECTOR struct members members = { 0 };

	type_list_members(owner.type, owner.start, &members);
	descent->steps += members.list.count;
	if (descent->names_all && (!descent->stride || descent->has_stepped) &&
	    add_alternatives(descent, &members, depth))
		return true;
	vector_for_each(member, &members.list) {
		if (!holds(member, descent->offset))
			continue;
		if (member->name && !is_wrapped(&owner.type, member->name)) {
			strbuf_add_char(descent->path, '.');
			text_add_printable(descent->path, member->name, SIZE_MAX);
		}
		if (descend(descent, *member, depth + 1))
			return true;
		descent->path->length = path_length;
	}
	return false;
}

/* 0 if it is not given. */
static uint64_t dimension_length(Dwarf_Die *dimension)
{
	Dwarf_Word number;

	if (read_number(dimension, DW_AT_count, &number))
		return number;
	return read_number(dimension, DW_AT_upper_bound, &number) ? number + 1 : 0;
}

static bool descend_into_array(struct descent *descent, struct member array, unsigned depth)
{
	uint64_t lengths[LIMIT_TYPE_NESTING], indexes[LIMIT_TYPE_NESTING];
	size_t rank = 0;
	struct member element = { 0 };
	Dwarf_Die die;

	if (!type_of(array.type, &element.type))
		return false;
	element.size = type_size(element.type);
	for (int end = dwarf_child(&array.type, &die); !end && rank < LIMIT_TYPE_NESTING;
	     end = dwarf_siblingof(&die, &die))
		lengths[rank++] = dimension_length(&die);
	if (!element.size || !rank)
		return false;
	indexes[0] = (descent->offset - array.start) / element.size;
	element.start = array.start + indexes[0] * element.size;
	for (size_t i = rank - 1; i; i--) {
		if (!lengths[i])
			return false;
		indexes[i] = indexes[0] % lengths[i];
		indexes[0] /= lengths[i];
	}

	const bool had_stepped = descent->has_stepped;
	const bool steps = descent->stride && descent->stride % element.size == 0;

	for (size_t i = 0; i < rank; i++) {
		if (steps)
			strbuf_add_text(descent->path, "[]");
		else
			strbuf_addf(descent->path, "[%" PRIu64 "]", indexes[i]);
	}
	descent->has_stepped |= steps;
	if (descend(descent, element, depth + 1))
		return true;
	descent->has_stepped = had_stepped;
	return false;
}

static bool descend(struct descent *descent, struct member member, unsigned depth)
{
	if (depth > LIMIT_TYPE_NESTING || descent->steps > LIMIT_TYPE_STEPS)
		return false;
	descent->found = member;
	if (descent->wanted && member.start == descent->offset &&
	    type_is_same(member.type, *descent->wanted))
		return true;
	if (descent->wanted || !type_is_opaque(member.type)) {
		if (type_peel(&member.type) == DW_TAG_array_type)
			return descend_into_array(descent, member, depth);
		if (type_has_members(member.type))
			return descend_into_members(descent, member, depth);
	}
	return !descent->wanted && (!descent->stride || descent->has_stepped) &&
	       holds(&member, descent->offset);
}

static bool start_descent(struct descent *descent, Dwarf_Die type)
{
	const size_t path_length = descent->path->length;

	if (descend(descent, (struct member){ .type = type, .size = type_size(type) }, 0))
		return true;
	descent->path->length = path_length;
	return false;
}

bool type_member_at(Dwarf_Die type, uint64_t offset, struct member *member, struct strbuf *path)
{
	struct descent descent = { offset, path };
	const bool is_found = start_descent(&descent, type);

	*member = descent.found;
	return is_found;
}

bool type_add_field(Dwarf_Die type, uint64_t offset, uint64_t stride, struct strbuf *path)
{
	return start_descent(&(struct descent){ offset, path, stride, .names_all = true }, type);
}

bool type_holds(Dwarf_Die outer, uint64_t offset, Dwarf_Die inner)
{
	AUTO_STRBUF struct strbuf path = { 0 };

	return start_descent(&(struct descent){ offset, &path, .wanted = &inner }, outer);
}
