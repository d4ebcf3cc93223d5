#include "util/code/data-object.h"

#include "util/base/text.h"
#include "util/code/type-flow.h"

struct function_operands {
	struct typed_operand *list; /* NULL without debug info */
};

void object_finder_deinit(struct object_finder *finder)
{
	struct function_operands *operands;

	table_for_each(operands, &finder->operands_of_function) {
		free(operands->list);
		free(operands);
	}
	table_deinit(&finder->operands_of_function);
	object_kinds_deinit(&finder->kinds);
}

static struct data_object object_at(const struct object_kind *kind, uint64_t offset,
				    uint64_t stride)
{
	struct data_object object = { kind->type,	 offset,	 stride,
				      kind->is_variable, kind->variable, kind->is_sequence,
				      kind->holder };

	type_skip_counts(&object.type, &object.offset);
	return object;
}

bool object_find_static(struct object_finder *finder, struct dso *dso, uint64_t address,
			struct data_object *object)
{
	uint64_t offset;
	const struct object_kind *kind =
		dso_elf_address(dso, address, &address)
			? object_of_static(&finder->kinds, dso, address, &offset)
			: NULL;

	if (kind)
		*object = object_at(kind, offset, 0);
	return kind;
}

/* NULL without debug info. */
static const struct typed_operand *operand_at(struct object_finder *finder, struct code_point point)
{
	const uint64_t key = (uintptr_t)point.function;
	struct function_operands *operands = table_get(&finder->operands_of_function, key);

	if (!operands) {
		operands = NEW(struct function_operands);
		operands->list = type_flow_run(&finder->kinds, point.function);
		table_add(&finder->operands_of_function, key, operands);
	}
	return operands->list ? &operands->list[point.index] : NULL;
}

/* NULL if nothing of the object lies there. */
static const struct placement *locate(struct object_finder *finder, struct code_point point,
				      struct value address, struct data_object *object)
{
	if (address.kind != VALUE_POINTER)
		return NULL;

	const struct placement *placement =
		object_place(&finder->kinds, address.object, (int64_t)address.offset,
			     value_stride(&address), code_instruction(point)->access_size);

	*object = object_at(address.object, placement->offset, placement->stride);
	return placement->is_found ? placement : NULL;
}

enum object_status object_find_at(struct object_finder *finder, struct code_point point,
				  struct data_object *object)
{
	const struct typed_operand *operand = operand_at(finder, point);

	if (!operand)
		return OBJECT_NO_DEBUG_INFO;

	const struct placement *placement = locate(finder, point, operand->address, object);

	if (placement && !placement->is_past_end)
		return OBJECT_FOUND;
	return operand->address.kind == VALUE_FRAME ? OBJECT_ON_STACK : OBJECT_UNKNOWN;
}

bool object_find_accessed(struct object_finder *finder, const struct frame *frame,
			  const int32_t *indexed, struct data_object *object)
{
	const struct typed_operand *operand = NULL;
	struct code_point point;

	if (code_find(finder->code, frame, &point) != CODE_FOUND ||
	    !code_instruction(point)->access_size || !(operand = operand_at(finder, point)))
		return false;

	struct value exact = operand->unindexed;

	exact.offset += indexed ? (uint64_t)(int64_t)*indexed : 0;
	if (!(indexed && locate(finder, point, exact, object)) &&
	    !locate(finder, point, operand->address, object))
		return false;
	return !object->stride &&
	       (object->is_variable || object->holder || type_has_members(object->type));
}

/* A caller's address is just after its call, or just before that. */
static bool find_call(struct code_cache *code, const struct frame *caller, struct code_point *point)
{
	const struct symbol *symbol = frame_symbol(caller);
	struct frame entry = *caller;

	if (!symbol)
		return false;
	entry.address = symbol->start;
	entry.is_return_address = false;
	if (code_find(code, &entry, point) != CODE_FOUND)
		return false;

	const struct function_code *function = point->function;
	const struct instruction *call =
		vector_floor(&function->instructions, address,
			     function->start + (caller->address - symbol->start) - 1);

	if (call)
		point->index = (size_t)(call - function->instructions.items);
	return call && call->flow == FLOW_CALL;
}

bool object_find_argument(struct object_finder *finder, const struct frame *caller, bool is_second,
			  struct data_object *object)
{
	enum {
		X86_RSI = 4,
		X86_RDI = 5
	};
	struct code_point point;

	if (!find_call(finder->code, caller, &point))
		return false;

	const bool is_x86 = point.function->architecture == &architecture_x86_64;
	const struct value argument = type_flow_register(
		&finder->kinds, point, is_x86 ? (is_second ? X86_RSI : X86_RDI) : is_second);

	if (argument.kind != VALUE_POINTER)
		return false;

	const struct placement *placement =
		object_place(&finder->kinds, argument.object, (int64_t)argument.offset,
			     value_stride(&argument), 1);

	*object = object_at(argument.object, placement->offset, placement->stride);
	return placement->is_found && !placement->is_past_end;
}

void data_object_add_name(struct strbuf *out, const struct data_object *object)
{
	const bool is_plain = !type_has_members(object->type) || type_is_opaque(object->type);

	/* Rust's library has a `self` for everything that it touches. */
	if (!is_plain || !object->holder || text_equal(object->holder, "self")) {
		type_add_name(out, object->type);
		return;
	}
	strbuf_add_text(out, object->is_element ? "" : "*");
	text_add_printable(out, object->holder, SIZE_MAX);
	strbuf_add_text(out, object->is_element ? "[]" : "");
}
