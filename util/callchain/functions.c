#include "util/callchain/functions.h"

#include "util/base/text.h"

void functions_deinit(struct functions *functions)
{
	vector_deinit(&functions->list);
	table_deinit(&functions->by_identity);
	table_deinit(&functions->by_origin);
	arena_deinit(&functions->arena);
}

int function_compare(const struct function *a, const struct function *b)
{
	const int by_name = strcmp(a->name, b->name);

	if (by_name || a->kind != b->kind)
		return by_name ? by_name : COMPARE(a->kind, b->kind);
	return COMPARE(dso_rank(a->dso), dso_rank(b->dso));
}

static bool is_same(const void *item, const void *wanted)
{
	return function_compare(item, wanted) == 0;
}

static struct function *intern(struct functions *functions, struct function wanted)
{
	const uint64_t hash = hash_text(wanted.name);
	struct function *function = table_find(&functions->by_identity, hash, is_same, &wanted);

	if (!function) {
		wanted.name = arena_strdup(&functions->arena, wanted.name);
		wanted.index = (uint32_t)functions->list.count;
		function = arena_copy(&functions->arena, &wanted, sizeof(wanted));
		table_add(&functions->by_identity, hash, function);
		vector_push(&functions->list, function);
	}
	return function;
}

static enum function_kind kind_of(const struct call *call)
{
	const struct frame *frame = call->frame;

	if (call->symbol && call->symbol->inlined)
		return FUNCTION_INLINED;
	if (frame->dso && (frame->dso->kind == DSO_JIT_MAP || frame->dso->kind == DSO_JIT_DUMP))
		return FUNCTION_JIT;
	return frame->mode == MODE_KERNEL || frame->mode == MODE_GUEST_KERNEL ? FUNCTION_KERNEL
									      : FUNCTION_USER;
}

void function_add_name(struct strbuf *out, const struct call *call)
{
	const char *binary = call->frame->dso ? call->frame->dso->short_name : "unknown";

	if (call->symbol || frame_is_in_unnamed_function(call->frame))
		call_add_name(out, call);
	if (call->symbol)
		return;
	if (frame_is_in_unnamed_function(call->frame))
		strbuf_add_char(out, ' ');
	if (text_starts_with(binary, "[") && text_ends_with(binary, "]"))
		strbuf_add_text(out, binary);
	else
		strbuf_addf(out, "[%s]", binary);
}

const struct function *functions_of_call(struct functions *functions, const struct call *call)
{
	const uint64_t origin = (uint64_t)call->frame->index << 32 | call->level;
	struct function *function = table_get(&functions->by_origin, origin);

	if (!function) {
		AUTO_STRBUF struct strbuf name = { 0 };

		function_add_name(&name, call);
		function = intern(functions, (struct function){ strbuf_text(&name),
								call->frame->dso, kind_of(call) });
		table_add(&functions->by_origin, origin, function);
	}
	return function;
}

const struct function *functions_of_name(struct functions *functions, const char *name,
					 enum function_kind kind)
{
	return intern(functions, (struct function){ .name = name, .kind = kind });
}

const struct function *functions_of_label(struct functions *functions, const char *label)
{
	return functions_of_name(functions, label, FUNCTION_LABEL);
}

const char *function_kind_name(enum function_kind kind)
{
	static const char *const names[] = { "user", "kernel", "inlined", "jit", "label" };

	return names[kind];
}

void function_path_deinit(struct function_path *path)
{
	vector_deinit(&path->steps);
	vector_deinit(&path->calls.list);
}

void function_path_fill(struct function_path *path, struct functions *functions, const char *first,
			const struct stack *stack, bool inlines, const char *last)
{
	path->steps.count = 0;
	if (first)
		vector_push(&path->steps, functions_of_label(functions, first));
	stack_calls(stack, inlines, &path->calls);
	for (size_t i = path->calls.list.count; i--;)
		vector_push(&path->steps, functions_of_call(functions, &path->calls.list.items[i]));
	if (last)
		vector_push(&path->steps, functions_of_label(functions, last));
}
