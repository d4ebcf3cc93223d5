#include "util/code/typed-access.h"

#include "util/base/text.h"
#include "util/code/skid.h"

#include <dwarf.h>

const char *access_outcome_name(enum access_outcome outcome)
{
	static const char *const names[] = {
		[ACCESS_TYPED] = "typed",
		[ACCESS_STACK_OPERATION] = "stack_operation",
		[ACCESS_STACK_CANARY] = "stack_canary",
		[ACCESS_STACK_SLOT] = "stack_slot",
		[ACCESS_NONE] = "no_access",
		[ACCESS_NO_CODE] = "no_code",
		[ACCESS_NO_DEBUG_INFO] = "no_debug_info",
		[ACCESS_NO_TYPE] = "no_type",
		[ACCESS_JUMP_TARGET] = "jump_target",
	};

	return names[outcome];
}

void typed_accesses_deinit(struct typed_accesses *accesses)
{
	object_finder_deinit(&accesses->finder);
	code_cache_deinit(&accesses->code);
	table_deinit(&accesses->by_frame);
	table_deinit(&accesses->types);
	vector_deinit(&accesses->pending);
	arena_deinit(&accesses->arena);
}

static struct typed_access unresolved(const struct frame *sampled, bool skids)
{
	return (struct typed_access){ sampled, skids, ACCESS_NO_CODE, sampled->address,
				      .field = "" };
}

const struct typed_access *typed_accesses_intern(struct typed_accesses *accesses,
						 const struct frame *sampled, bool skids)
{
	const uint64_t key = (uintptr_t)sampled + skids;
	struct typed_access *access = table_get(&accesses->by_frame, key);

	if (!access) {
		access = ARENA_NEW(&accesses->arena, struct typed_access);
		*access = unresolved(sampled, skids);
		table_add(&accesses->by_frame, key, access);
		vector_push(&accesses->pending, access);
	}
	return access;
}

static const struct data_type *intern_type(struct typed_accesses *accesses, struct dso *dso,
					   Dwarf_Die die)
{
	AUTO_STRBUF struct strbuf name = { 0 };
	const uint64_t size = type_size(die);

	type_add_description(&name, die);

	const char *text = strbuf_text(&name);
	const uint64_t identity = strstr(text, "(unnamed)") ? (uintptr_t)die.addr : size;
	const uint64_t key = hash_pair(hash_pair(hash_text(text), identity), dso->index);
	struct data_type *type = table_get(&accesses->types, key);

	if (!type) {
		type = ARENA_NEW(&accesses->arena, struct data_type);
		*type = (struct data_type){ arena_strdup(&accesses->arena, text), NULL, size, dso,
					    die };
		table_add(&accesses->types, key, type);
	}
	name.length = 0;
	type_add_name(&name, die);
	if (!type->alias && name.length && !text_equal(strbuf_text(&name), type->name))
		type->alias = arena_strdup(&accesses->arena, strbuf_text(&name));
	return type;
}

/* An array counts as its elements, as it does behind a pointer. */
static void narrow_to_element(struct data_object *object)
{
	Dwarf_Die type = object->type, element;

	for (int i = 0; i < LIMIT_TYPE_NESTING && type_peel(&type) == DW_TAG_array_type &&
			type_of(type, &element);
	     i++) {
		const uint64_t size = type_size(element);

		if (!size)
			return;
		object->type = type = element;
		object->offset %= size;
		object->stride = object->stride % size ? object->stride : 0;
	}
}

static void name_object(struct typed_accesses *accesses, struct data_object object,
			struct typed_access *access)
{
	AUTO_STRBUF struct strbuf path = { 0 };

	narrow_to_element(&object);
	access->type = intern_type(accesses, access->sampled->dso, object.type);
	access->offset = object.offset;
	(void)type_add_field(object.type, object.offset, object.stride, &path);

	/* As in perf, an array of plain elements is one field. */
	while (path.length && path.bytes[path.length - 1] == ']') {
		const char *bracket = memrchr(path.bytes, '[', path.length);

		path.length = bracket ? (size_t)(bracket - path.bytes) : 0;
	}
	if (path.length)
		access->field = arena_strdup(&accesses->arena, strbuf_text(&path) + 1);
}

static enum access_outcome describe(struct typed_accesses *accesses, struct code_point point,
				    struct typed_access *access)
{
	const struct instruction *instruction = code_instruction(point);
	struct data_object object;

	if (!instruction->access_size)
		return instruction->stack_use ? ACCESS_STACK_OPERATION : ACCESS_NONE;
	access->stores = instruction->stores;
	access->loads = !instruction->stores;
	if (instruction->stack_use == STACK_USE_CANARY)
		return ACCESS_STACK_CANARY;
	if (instruction->base_step &&
	    instruction->operand.base == point.function->architecture->stack_pointer)
		return ACCESS_STACK_OPERATION;
	switch (object_find_at(&accesses->finder, point, &object)) {
	case OBJECT_FOUND:
		name_object(accesses, object, access);
		return ACCESS_TYPED;
	case OBJECT_ON_STACK:
		return ACCESS_STACK_SLOT;
	case OBJECT_NO_DEBUG_INFO:
		return ACCESS_NO_DEBUG_INFO;
	default:
		return ACCESS_NO_TYPE;
	}
}

static enum access_outcome resolve(struct typed_accesses *accesses, struct typed_access *access)
{
	struct code_point sampled, point;

	accesses->finder.code = &accesses->code;
	if (code_find(&accesses->code, access->sampled, &sampled) != CODE_FOUND)
		return ACCESS_NO_CODE;
	point = sampled;
	switch (access->skids ? skid_find_cause(sampled, &point) : SKID_FOUND) {
	case SKID_FOUND:
		access->address +=
			code_instruction(point)->address - code_instruction(sampled)->address;
		return describe(accesses, point, access);
	case SKID_CALL:
		return ACCESS_STACK_OPERATION;
	case SKID_NO_ACCESS:
		return ACCESS_NONE;
	default:
		return ACCESS_JUMP_TARGET;
	}
}

struct error *typed_accesses_resolve(struct typed_accesses *accesses, uint32_t line_size,
				     const struct progress *progress)
{
	for (size_t i = 0; i < accesses->pending.count; i++) {
		struct typed_access *access = accesses->pending.items[i];

		TRY(progress_update(progress, "Finding types", i, accesses->pending.count));
		access->outcome = resolve(accesses, access);
		access->line = access->offset / line_size;
	}
	accesses->pending.count = 0;
	return NULL;
}

struct typed_access typed_access_of(struct typed_accesses *accesses, const struct frame *frame)
{
	struct typed_access access = unresolved(frame, false);

	access.outcome = resolve(accesses, &access);
	return access;
}

const char *typed_access_type_name(const struct typed_access *access)
{
	switch (access->outcome) {
	case ACCESS_TYPED:
		return access->type->name;
	case ACCESS_STACK_OPERATION:
		return "(stack operation)";
	case ACCESS_STACK_CANARY:
		return "(stack canary)";
	case ACCESS_STACK_SLOT:
		return "(stack slot)";
	default:
		return "(unknown)";
	}
}

void typed_access_add_member(struct strbuf *out, const struct typed_access *access)
{
	strbuf_add_text(out, typed_access_type_name(access));
	if (access->type)
		strbuf_addf(out, " +%#" PRIx64 " (%s)", access->offset,
			    *access->field ? access->field : "no field");
}

uint64_t typing_untyped(const struct typing *typing)
{
	uint64_t sum = 0;

	for (size_t i = ACCESS_FIRST_UNTYPED; i < ACCESS_OUTCOME_COUNT; i++)
		sum += typing->periods[i];
	return sum;
}
