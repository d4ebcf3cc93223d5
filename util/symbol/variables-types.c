#include "util/symbol/variables.h"

#include "util/base/text.h"

#include <dwarf.h>

/* Damaged types may contain themselves. */
#define LIMIT_NESTING 32
#define LIMIT_STEPS 100000

bool type_of(Dwarf_Die die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), type);
}

/* Strips typedefs and qualifiers, and returns the tag of what is left. */
static int peel(Dwarf_Die *type)
{
	return dwarf_peel_type(type, type) ? 0 : dwarf_tag(type);
}

bool type_pointee(Dwarf_Die type, Dwarf_Die *pointee)
{
	const int tag = peel(&type);

	return (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
		tag == DW_TAG_rvalue_reference_type) &&
	       type_of(type, pointee);
}

uint64_t type_size(Dwarf_Die type)
{
	Dwarf_Word size;

	return dwarf_aggregate_size(&type, &size) ? 0 : size;
}

bool type_has_members(Dwarf_Die type)
{
	const int tag = peel(&type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* The first of a type's qualifiers, typedefs and itself that has a name. */
static const char *find_name(Dwarf_Die *type)
{
	for (int i = 0; i < LIMIT_NESTING; i++) {
		const int tag = dwarf_tag(type);

		if ((tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
		     tag != DW_TAG_atomic_type) ||
		    !type_of(*type, type))
			break;
	}
	return dwarf_diename(type);
}

void type_add_name(struct strbuf *out, Dwarf_Die type)
{
	const char *name = find_name(&type);

	if (!name)
		return;
	if (dwarf_tag(&type) == DW_TAG_structure_type)
		strbuf_add_text(out, "struct ");
	else if (dwarf_tag(&type) == DW_TAG_union_type)
		strbuf_add_text(out, "union ");
	text_add_printable(out, name, SIZE_MAX);
}

static bool is_opaque_name(const char *name)
{
	static const char *const names[] = {
		"pthread_mutex_t", "pthread_rwlock_t",
		"pthread_cond_t",  "pthread_barrier_t",
		"sem_t",	   "mtx_t",
		"cnd_t",	   "atomic_flag",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (text_equal(name, names[i]))
			return true;
	}
	return text_starts_with(name, "atomic<") || text_starts_with(name, "__atomic_base<");
}

/* A lock or an atomic is one thing to its user, who can do nothing about its members. */
static bool is_opaque(Dwarf_Die type)
{
	for (int i = 0; i < LIMIT_NESTING; i++) {
		const char *name = find_name(&type);

		if (name && is_opaque_name(name))
			return true;
		if (dwarf_tag(&type) != DW_TAG_typedef || !type_of(type, &type))
			break;
	}
	return false;
}

static bool read_number(Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
	Dwarf_Attribute attribute;

	return !dwarf_formudata(dwarf_attr(die, name, &attribute), number);
}

static bool is_data_member(Dwarf_Die *die)
{
	return (dwarf_tag(die) == DW_TAG_member || dwarf_tag(die) == DW_TAG_inheritance) &&
	       !dwarf_hasattr(die, DW_AT_declaration);
}

static bool contains_array(Dwarf_Die type, unsigned depth, unsigned *steps)
{
	Dwarf_Die die, member_type;

	if (depth > LIMIT_NESTING || ++*steps > LIMIT_STEPS)
		return true;
	if (is_opaque(type))
		return false;
	if (peel(&type) == DW_TAG_array_type)
		return true;
	for (int end = dwarf_child(&type, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (is_data_member(&die) && type_of(die, &member_type) &&
		    contains_array(member_type, depth + 1, steps))
			return true;
	}
	return false;
}

bool type_contains_array(Dwarf_Die type)
{
	return contains_array(type, 0, &(unsigned){ 0 });
}

struct descent {
	uint64_t offset;
	struct member *found;
	struct strbuf *path;
	unsigned steps;
};

static bool descend(struct descent *descent, struct member member, unsigned depth);

/* An array without a length, as ends some structs, reaches as far as it is asked to. */
static bool holds(const struct member *member, uint64_t offset)
{
	Dwarf_Die type = member->type;

	if (offset < member->start)
		return false;
	return member->size ? offset - member->start < member->size
			    : peel(&type) == DW_TAG_array_type;
}

/* False where its place depends on the object, as a virtual base's does. */
static bool read_member(Dwarf_Die *die, uint64_t owner_start, struct member *member)
{
	Dwarf_Word start = 0, first_bit, bits;

	if (!is_data_member(die) || !type_of(*die, &member->type))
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
	return true;
}

/* std::array and std::mutex stand for the one member that they wrap. */
static bool is_wrapped(const char *name)
{
	return text_equal(name, "_M_elems") || text_equal(name, "__elems_") ||
	       text_equal(name, "_M_mutex") || text_equal(name, "__m_");
}

static void add_member_name(struct strbuf *path, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);

	if (!name || is_wrapped(name))
		return;
	strbuf_add_char(path, '.');
	text_add_printable(path, name, SIZE_MAX);
}

/* Members overlap in unions, and empty bases overlap others, so a dead end is not the end. */
static bool descend_into_members(struct descent *descent, struct member owner, unsigned depth)
{
	const size_t path_length = descent->path->length;
	struct member member;
	Dwarf_Die die;

	for (int end = dwarf_child(&owner.type, &die); !end && ++descent->steps < LIMIT_STEPS;
	     end = dwarf_siblingof(&die, &die)) {
		if (!read_member(&die, owner.start, &member) || !holds(&member, descent->offset))
			continue;
		add_member_name(descent->path, &die);
		if (descend(descent, member, depth + 1))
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
	uint64_t lengths[LIMIT_NESTING], indexes[LIMIT_NESTING];
	size_t rank = 0;
	struct member element;
	Dwarf_Die die;

	if (!type_of(array.type, &element.type))
		return false;
	element.size = type_size(element.type);
	for (int end = dwarf_child(&array.type, &die); !end && rank < LIMIT_NESTING;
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
	for (size_t i = 0; i < rank; i++)
		strbuf_addf(descent->path, "[%" PRIu64 "]", indexes[i]);
	return descend(descent, element, depth + 1);
}

static bool descend(struct descent *descent, struct member member, unsigned depth)
{
	if (depth > LIMIT_NESTING)
		return false;
	*descent->found = member;
	if (!is_opaque(member.type)) {
		if (peel(&member.type) == DW_TAG_array_type)
			return descend_into_array(descent, member, depth);
		if (type_has_members(member.type))
			return descend_into_members(descent, member, depth);
	}
	return holds(&member, descent->offset);
}

bool type_member_at(Dwarf_Die type, uint64_t offset, struct member *member, struct strbuf *path)
{
	const size_t path_length = path->length;
	struct descent descent = { offset, member, path };

	if (descend(&descent, (struct member){ .type = type, .size = type_size(type) }, 0))
		return true;
	path->length = path_length;
	return false;
}
