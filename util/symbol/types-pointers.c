/* The pointers in a type, also those inside the containers of Rust, Go and C++. */
#include "util/symbol/types.h"

#include "util/base/text.h"

#include <dwarf.h>

/* Types whose members are no concern of the program that uses them, by how their names start. */
static const struct container {
	const char *prefix;
	bool is_sequence;
	bool hides_element; /* its pointer is to bytes, and its first parameter says what they are
			     */
} containers[] = {
	{ "Vec<", true, true },
	{ "VecDeque<", true, true },
	{ "RawVec<", true, true },
	{ "&[", true },
	{ "&mut [", true },
	{ "*const [", true },
	{ "*mut [", true },
	{ "alloc::boxed::Box<[", true },
	{ "[]", true },
	{ "vector<", true },
	{ "Arc<" },
	{ "ArcInner<" },
	{ "Rc<" },
	{ "RcInner<" },
	{ "NonNull<" },
	{ "Unique<" },
	{ "Option<" },
};

/* What the way down to a member has shown. */
struct pointer_way {
	struct held_pointer pointer;
	bool is_in_container, has_element;
	unsigned depth;
};

struct pointer_search {
	uint64_t offset;
	struct held_pointer found;
	unsigned distinct;
	size_t steps;
};

static bool find_first_parameter(Dwarf_Die *type, Dwarf_Die *parameter)
{
	Dwarf_Die die;
	size_t steps = 0;

	for (int end = dwarf_child(type, &die); !end && steps++ < LIMIT_TYPE_STEPS;
	     end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_template_type_parameter)
			return type_of(die, parameter);
	}
	return false;
}

static void enter(struct pointer_way *way, Dwarf_Die *type)
{
	const char *name = dwarf_diename(type);

	for (size_t i = 0; name && i < ARRAY_SIZE(containers); i++) {
		if (!text_starts_with(name, containers[i].prefix))
			continue;
		way->is_in_container = true;
		way->pointer.is_sequence |= containers[i].is_sequence;
		if (containers[i].hides_element && !way->has_element && !type_is_of_c(*type))
			way->has_element = find_first_parameter(type, &way->pointer.pointee);
	}
}

static void search_member(struct pointer_search *search, struct member member,
			  struct pointer_way way)
{
	const int tag = type_peel(&member.type);
	AUTO_VECTOR struct members members = { 0 };
	Dwarf_Die inner;

	if (way.depth++ > LIMIT_TYPE_NESTING || search->steps > LIMIT_TYPE_STEPS ||
	    search->offset < member.start ||
	    (search->offset - member.start >= member.size && tag != DW_TAG_array_type &&
	     way.depth > 1))
		return;
	if (type_pointee(member.type, &inner)) {
		way.pointer.pointee = way.has_element ? way.pointer.pointee : inner;
		if (member.start != search->offset || !type_size(way.pointer.pointee) ||
		    (search->distinct && type_is_same(search->found.pointee, way.pointer.pointee)))
			return;
		search->found = way.pointer;
		search->distinct++;
	} else if (tag == DW_TAG_array_type) {
		const uint64_t size = type_of(member.type, &inner) ? type_size(inner) : 0;
		const uint64_t within = search->offset - member.start;

		if (size && (!member.size || within < member.size))
			search_member(
				search,
				(struct member){ inner, search->offset - within % size, size },
				way);
	} else if (type_has_members(member.type)) {
		enter(&way, &member.type);
		type_list_members(member.type, member.start, &members);
		search->steps += members.list.count;
	}
	vector_for_each(next, &members.list) {
		if (!way.is_in_container)
			way.pointer.holder = next->name;
		search_member(search, *next, way);
	}
}

bool type_pointer_at(Dwarf_Die type, uint64_t offset, struct held_pointer *pointer)
{
	struct pointer_search search = { offset };

	search_member(&search, (struct member){ .type = type, .size = type_size(type) },
		      (struct pointer_way){ 0 });
	*pointer = search.found;
	return search.distinct == 1;
}

void type_skip_counts(Dwarf_Die *type, uint64_t *offset)
{
	const char *name = dwarf_diename(type) ?: "";
	AUTO_VECTOR struct members members = { 0 };

	if (!text_starts_with(name, "ArcInner<") && !text_starts_with(name, "RcInner<"))
		return;
	type_list_members(*type, 0, &members);
	vector_for_each(member, &members.list) {
		if (member == vector_last(&members.list) &&
		    *offset - member->start < member->size) {
			*type = member->type;
			*offset -= member->start;
		}
	}
}
