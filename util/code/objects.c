#include "util/code/objects.h"

#define SMALLEST_VECTOR 16

struct binary_objects {
	bool has_statics;
	struct static_variables statics;
	struct function_entries functions;
	Dwarf_CFI *rules;
};

void object_kinds_deinit(struct object_kinds *kinds)
{
	struct binary_objects *binary;

	table_for_each(binary, &kinds->binaries) {
		static_variables_deinit(&binary->statics);
		function_entries_deinit(&binary->functions);
		dwarf_cfi_end(binary->rules);
	}
	table_deinit(&kinds->binaries);
	table_deinit(&kinds->kinds);
	table_deinit(&kinds->placements);
	arena_deinit(&kinds->arena);
}

static struct binary_objects *binary_of(struct object_kinds *kinds, struct dso *dso)
{
	struct binary_objects *binary = table_get(&kinds->binaries, dso->index);

	if (!binary) {
		binary = ARENA_NEW(&kinds->arena, struct binary_objects);
		binary->rules = dwarf_getcfi_elf(dso_elf(dso));
		table_add(&kinds->binaries, dso->index, binary);
	}
	return binary;
}

bool object_kinds_function_at(struct object_kinds *kinds, struct dso *dso, uint64_t address,
			      Dwarf_Die *function)
{
	return function_entry_at(&binary_of(kinds, dso)->functions, dso, address, function);
}

bool object_kinds_frame_at(struct object_kinds *kinds, struct dso *dso, uint64_t address,
			   struct local_variable *frame)
{
	return call_frame_at(binary_of(kinds, dso)->rules, address, frame) ||
	       call_frame_at(dwarf_getcfi(dso_dwarf(dso)), address, frame);
}

static const struct object_kind *intern(struct object_kinds *kinds, struct object_kind wanted)
{
	const uint64_t parts[] = { (uintptr_t)wanted.type.addr, (uintptr_t)wanted.variable.addr,
				   (uintptr_t)wanted.holder, wanted.is_sequence };
	const uint64_t key = hash_bytes(parts, sizeof(parts));
	struct object_kind *kind = table_get(&kinds->kinds, key);

	if (!kind) {
		kind = arena_copy(&kinds->arena, &wanted, sizeof(wanted));
		kind->size = type_size(kind->type);
		kind->has_members = type_has_members(kind->type);
		table_add(&kinds->kinds, key, kind);
	}
	return kind->size && kind->size <= INT64_MAX ? kind : NULL;
}

const struct object_kind *object_of_type(struct object_kinds *kinds, Dwarf_Die type)
{
	return intern(kinds, (struct object_kind){ .type = type });
}

const struct object_kind *object_of_variable(struct object_kinds *kinds, Dwarf_Die variable)
{
	struct object_kind kind = { .holder = dwarf_diename(&variable),
				    .is_variable = true,
				    .variable = variable };

	return type_of(variable, &kind.type) ? intern(kinds, kind) : NULL;
}

const struct object_kind *object_of_static(struct object_kinds *kinds, struct dso *dso,
					   uint64_t address, uint64_t *offset)
{
	struct binary_objects *binary = binary_of(kinds, dso);

	if (!binary->has_statics)
		static_variables_read(&binary->statics, dso);
	binary->has_statics = true;

	const struct static_variable *variable = static_variables_at(&binary->statics, address);

	if (!variable)
		return NULL;
	*offset = address - variable->start;
	return object_of_variable(kinds, variable->die);
}

const struct object_kind *object_returned(struct object_kinds *kinds, struct dso *dso,
					  uint64_t function)
{
	Dwarf_Die entry, type;

	if (!object_kinds_function_at(kinds, dso, function, &entry) || !type_of(entry, &type) ||
	    !type_pointee(type, &type))
		return NULL;
	return object_of_type(kinds, type);
}

static bool has_field(const struct object_kind *kind, uint64_t offset, uint64_t stride)
{
	AUTO_STRBUF struct strbuf path = { 0 };

	return type_add_field(kind->type, offset, stride, &path);
}

static struct placement work_out(const struct object_kind *kind, int64_t offset, uint64_t stride,
				 unsigned size)
{
	const int64_t whole = (int64_t)kind->size;
	const uint64_t within = (uint64_t)(offset % whole + (offset % whole < 0 ? whole : 0));
	const bool steps_over_whole = stride && stride % kind->size == 0 && offset < whole;

	if (offset >= 0 && (kind->has_members || offset < whole) &&
	    (kind->is_variable || !steps_over_whole) && has_field(kind, (uint64_t)offset, stride))
		return (struct placement){ true, false, (uint64_t)offset, stride };
	if (kind->is_variable || stride % kind->size || !has_field(kind, within, 0))
		return (struct placement){ 0 };
	/* Any other access to a plain element shows that the pointer was cast. */
	if (!kind->has_members)
		return (struct placement){ !within &&
					   (size == kind->size || size >= SMALLEST_VECTOR) };
	if (stride || kind->is_sequence)
		return (struct placement){ true, false, within };
	return (struct placement){ offset > 0, true, within };
}

/* In C, the name of a pointer seldom says what it points to. */
static const struct object_kind *pointee_at(struct object_kinds *kinds,
					    const struct object_kind *kind, uint64_t offset)
{
	struct held_pointer pointer;

	if (!type_pointer_at(kind->type, offset, &pointer))
		return NULL;

	const bool keeps_name = pointer.is_sequence || !type_is_of_c(pointer.pointee);

	return intern(kinds,
		      (struct object_kind){ .type = pointer.pointee,
					    .is_sequence = pointer.is_sequence,
					    .holder = keeps_name ? pointer.holder ?: kind->holder
								 : NULL });
}

const struct placement *object_place(struct object_kinds *kinds, const struct object_kind *kind,
				     int64_t offset, uint64_t stride, unsigned size)
{
	const uint64_t parts[] = { (uintptr_t)kind, (uint64_t)offset, stride, size };
	const uint64_t key = hash_bytes(parts, sizeof(parts));
	struct placement *placement = table_get(&kinds->placements, key);

	if (placement)
		return placement;
	placement = ARENA_NEW(&kinds->arena, struct placement);
	*placement = work_out(kind, offset, stride, size);
	if (placement->is_found && !placement->is_past_end && size == sizeof(uint64_t))
		placement->pointee = pointee_at(kinds, kind, placement->offset);
	table_add(&kinds->placements, key, placement);
	return placement;
}
