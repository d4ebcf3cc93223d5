#include "util/code/data-object.h"

/* How many instructions a pointer is followed back through. */
#define MOST_DEFINITIONS 6

/* A sum of a register and a number, as it stands before one instruction. */
struct pointer {
	struct code_point point;
	unsigned base;
	uint64_t offset;
	bool is_indexed; /* an unknown index is added too */
	unsigned definitions;
	unsigned other_base; /* an unscaled index may be the pointer itself */
};

void object_finder_deinit(struct object_finder *finder)
{
	struct static_variables *statics;
	struct local_variables *locals;

	table_for_each(statics, &finder->statics_of_dso) {
		static_variables_deinit(statics);
		free(statics);
	}
	table_for_each(locals, &finder->locals_of_instruction) {
		vector_deinit(&locals->list);
		free(locals);
	}
	table_deinit(&finder->statics_of_dso);
	table_deinit(&finder->locals_of_instruction);
}

static bool object_of_variable(Dwarf_Die variable, uint64_t offset, struct data_object *object)
{
	*object =
		(struct data_object){ .offset = offset, .is_variable = true, .variable = variable };
	return type_of(variable, &object->type) && offset < type_size(object->type);
}

static bool find_static(struct object_finder *finder, struct dso *dso, uint64_t elf_address,
			struct data_object *object)
{
	struct static_variables *statics = table_get(&finder->statics_of_dso, dso->index);

	if (!statics) {
		statics = NEW(struct static_variables);
		static_variables_read(statics, dso);
		table_add(&finder->statics_of_dso, dso->index, statics);
	}

	const struct static_variable *variable = static_variables_at(statics, elf_address);

	return variable && object_of_variable(variable->die, elf_address - variable->start, object);
}

bool object_find_static(struct object_finder *finder, struct dso *dso, uint64_t address,
			struct data_object *object)
{
	uint64_t elf_address;

	return dso_elf_address(dso, address, &elf_address) &&
	       find_static(finder, dso, elf_address, object);
}

static const struct local_variables *locals_at(struct object_finder *finder,
					       struct code_point point)
{
	const uint64_t key = (uintptr_t)code_instruction(point);
	struct local_variables *locals = table_get(&finder->locals_of_instruction, key);

	if (!locals) {
		locals = NEW(struct local_variables);
		local_variables_at(locals, point.function->dso, code_instruction(point)->address);
		table_add(&finder->locals_of_instruction, key, locals);
	}
	return locals;
}

/* An offset past the type's end is in a later array element, or in a flexible array member. */
static bool object_of_pointee(Dwarf_Die pointer_type, uint64_t offset, struct data_object *object)
{
	AUTO_STRBUF struct strbuf path = { 0 };
	struct member member;

	*object = (struct data_object){ .offset = offset };
	if ((int64_t)offset < 0 || !type_pointee(pointer_type, &object->type))
		return false;

	const uint64_t size = type_size(object->type);

	if (size && offset >= size && !type_member_at(object->type, offset, &member, &path))
		object->offset %= size;
	return size;
}

/* Several may fit, as when a method of a member is inlined. Take the largest. */
static bool find_through_locals(struct object_finder *finder, const struct pointer *pointer,
				struct data_object *object)
{
	uint64_t largest = 0;

	vector_for_each(local, &locals_at(finder, pointer->point)->list) {
		const uint64_t offset = pointer->offset - local->offset;
		struct data_object candidate;
		Dwarf_Die type;

		if (local->dwarf_register != pointer->base || !type_of(local->die, &type))
			continue;
		if ((local->in_memory ? object_of_variable(local->die, offset, &candidate)
				      : object_of_pointee(type, offset, &candidate)) &&
		    type_size(candidate.type) > largest) {
			largest = type_size(candidate.type);
			*object = candidate;
		}
	}
	return largest;
}

static bool find_object(struct object_finder *finder, struct pointer *pointer,
			struct data_object *object);

static struct pointer operand_of(struct code_point point, unsigned definitions)
{
	const struct operand *operand = &code_instruction(point)->operand;

	return (struct pointer){ point,
				 operand->base,
				 operand->displacement,
				 operand->index != REGISTER_NONE,
				 definitions,
				 operand->scale <= 1 ? operand->index : REGISTER_NONE };
}

/* The register was loaded from a variable or a member, whose type says what it points to. */
static bool find_through_load(struct object_finder *finder, struct pointer source, uint64_t offset,
			      struct data_object *object)
{
	AUTO_STRBUF struct strbuf path = { 0 };
	struct data_object holder;
	struct member member;

	return find_object(finder, &source, &holder) &&
	       type_member_at(holder.type, holder.offset, &member, &path) &&
	       member.start == holder.offset &&
	       (!source.is_indexed || !path.length || path.bytes[0] == '[') &&
	       object_of_pointee(member.type, offset, object);
}

static bool find_through_definition(struct object_finder *finder, struct pointer *pointer,
				    struct data_object *object)
{
	struct code_point definition;

	if (pointer->definitions == MOST_DEFINITIONS ||
	    !code_find_definition(pointer->point, pointer->base, &definition))
		return false;

	const struct instruction *instruction = code_instruction(definition);
	struct pointer source = operand_of(definition, pointer->definitions + 1);

	if (instruction->result_kind == RESULT_OTHER ||
	    instruction->result_kind == RESULT_WIDENED || instruction->result != pointer->base)
		return false;
	if (instruction->result_kind == RESULT_LOADED)
		return find_through_load(finder, source, pointer->offset, object);
	source.offset += pointer->offset;
	source.is_indexed |= pointer->is_indexed;
	*pointer = source;
	return find_object(finder, pointer, object);
}

static bool find_through_register(struct object_finder *finder, struct pointer *pointer,
				  struct data_object *object)
{
	return pointer->base < REGISTER_NONE && (find_through_locals(finder, pointer, object) ||
						 find_through_definition(finder, pointer, object));
}

static bool find_object(struct object_finder *finder, struct pointer *pointer,
			struct data_object *object)
{
	if (pointer->base == REGISTER_NONE || pointer->base == REGISTER_LOAD_BIAS)
		return find_static(finder, pointer->point.function->dso, pointer->offset, object);

	struct pointer swapped = *pointer;

	if (find_through_register(finder, pointer, object))
		return true;
	swapped.base = swapped.other_base;
	*pointer = swapped;
	return find_through_register(finder, pointer, object);
}

bool object_find_accessed(struct object_finder *finder, const struct frame *frame,
			  const int32_t *indexed, struct data_object *object)
{
	struct code_point point;

	if (code_find(finder->code, frame, &point) != CODE_FOUND ||
	    !code_instruction(point)->access_size)
		return false;

	struct pointer pointer = operand_of(point, 0);

	if (indexed) {
		pointer.offset += (uint64_t)(int64_t)*indexed;
		pointer.is_indexed = false;
		pointer.other_base = REGISTER_NONE;
	}
	if (!find_object(finder, &pointer, object))
		return false;
	/* An unknown index steps over whole objects, unless it could step within one. */
	if (pointer.is_indexed && type_contains_array(object->type))
		return false;
	return object->is_variable || type_has_members(object->type);
}
