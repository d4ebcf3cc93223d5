#include "util/callchain/functions.h"

#include "util/base/text.h"

void functions_deinit(struct functions *functions)
{
	vector_deinit(&functions->list);
	table_deinit(&functions->by_identity);
	table_deinit(&functions->by_call);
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

static bool suits_call(const void *item, const void *wanted)
{
	const struct function *function = item;
	const struct call *call = wanted;

	return function->dso == call->frame->dso && function->kind == kind_of(call);
}

const struct function *functions_of_call(struct functions *functions, const struct call *call)
{
	const uint64_t key = function_key(call);
	struct function *function = table_find(&functions->by_call, key, suits_call, call);

	if (!function) {
		AUTO_STRBUF struct strbuf name = { 0 };

		function_add_name(&name, call);
		function = intern(functions, (struct function){ strbuf_text(&name),
								call->frame->dso, kind_of(call) });
		table_add(&functions->by_call, key, function);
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
	vector_deinit(&path->starts);
	vector_deinit(&path->of_frame);
}

static void add_frame(struct function_path *path, struct functions *functions,
		      const struct frame *frame, bool inlines)
{
	const struct function ***list = vector_at(&path->of_frame, frame->index);

	if (!*list) {
		const size_t count = frame_call_count(frame, inlines);

		*list = ARENA_ARRAY(&functions->arena, const struct function *, count + 1);
		for (size_t i = 0; i < count; i++) {
			const struct call call = frame_call(frame, inlines, count - 1 - i);

			(*list)[i] = functions_of_call(functions, &call);
		}
	}
	for (const struct function **function = *list; *function; function++)
		vector_push(&path->steps, *function);
}

/* A stack without a chain has its leaf. */
static const struct frame *frame_from_outside(const struct stack *stack, size_t place)
{
	return stack->depth ? stack->frames[stack->depth - 1 - place] : stack->leaf;
}

static size_t count_shared_frames(const struct stack *a, const struct stack *b)
{
	const size_t most = MAX(MIN(a->depth, b->depth), 1);
	size_t shared = 0;

	while (shared < most && frame_from_outside(a, shared) == frame_from_outside(b, shared))
		shared++;
	return shared;
}

void function_path_fill(struct function_path *path, struct functions *functions, const char *first,
			const struct stack *stack, bool inlines, const char *last)
{
	size_t shared = 0;

	if (path->stack && first == path->first) {
		shared = count_shared_frames(stack, path->stack);
		path->kept = path->steps.count = path->starts.items[shared];
	} else {
		path->kept = path->steps.count = 0;
		if (first)
			vector_push(&path->steps, functions_of_label(functions, first));
	}
	path->stack = stack;
	path->first = first;
	path->starts.count = shared;
	for (size_t place = shared; place < MAX(stack->depth, 1); place++) {
		vector_push(&path->starts, path->steps.count);
		add_frame(path, functions, frame_from_outside(stack, place), inlines);
	}
	vector_push(&path->starts, path->steps.count);
	if (last)
		vector_push(&path->steps, functions_of_label(functions, last));
}
