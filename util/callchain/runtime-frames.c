#include "util/callchain/runtime-frames.h"

#include "util/base/text.h"
#include "util/symbol/origin.h"

/* V8 and HotSpot generate some of their own code too. */
static bool is_stub(const struct frame *frame)
{
	static const char *const prefixes[] = { "Builtin:", "BytecodeHandler:", "Stub:",
						"StubRoutines", "call_stub" };
	const struct symbol *symbol = frame_symbol(frame);

	for (size_t i = 0; symbol && i < ARRAY_SIZE(prefixes); i++) {
		if (text_starts_with(symbol->linkage_name, prefixes[i]))
			return true;
	}
	return false;
}

static bool is_of_program(const struct frame *frame)
{
	return dso_is_generated(frame->dso) && !is_stub(frame);
}

static bool is_of_runtime(const struct frame *frame)
{
	return dso_is_generated(frame->dso) ? is_stub(frame)
					    : origin_is_runtime(origin_of(frame->dso));
}

void cursor_hide_runtime(struct callchain_cursor *cursor)
{
	struct callchain_node *nodes = cursor->nodes.items;
	size_t first = 0, end = cursor->nodes.count;

	while (first < end && !is_of_program(nodes[first].frame))
		first++;
	while (end > first && !is_of_program(nodes[end - 1].frame))
		end--;

	size_t kept = first;

	for (size_t i = first; i < cursor->nodes.count; i++) {
		if (i >= end || !is_of_runtime(nodes[i].frame))
			nodes[kept++] = nodes[i];
	}
	cursor->nodes.count = kept;
}
