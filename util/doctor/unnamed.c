#include "util/doctor/unnamed.h"

#include "util/base/text.h"
#include "util/symbol/origin.h"

enum unnamed_reason unnamed_reason_of(struct dso *dso)
{
	if (!dso)
		return UNNAMED_UNMAPPED;
	if (dso_is_generated(dso))
		return UNNAMED_JIT;
	if (dso->kind == DSO_GUEST)
		return UNNAMED_GUEST;
	switch (dso_state(dso)) {
	case DSO_NAMED:
		return UNNAMED_NO_SYMBOL;
	case DSO_STRIPPED:
		return UNNAMED_STRIPPED;
	case DSO_MISSING:
		return dso_is_of_kernel(dso) ? UNNAMED_KERNEL_MISSING : UNNAMED_MISSING;
	case DSO_MISMATCHED:
		return dso_is_of_kernel(dso) ? UNNAMED_KERNEL_MISMATCHED : UNNAMED_MISMATCHED;
	case DSO_DAMAGED:
		return UNNAMED_DAMAGED;
	case DSO_RESTRICTED:
		return dso_is_of_kernel(dso) ? UNNAMED_KERNEL_RESTRICTED : UNNAMED_RESTRICTED;
	case DSO_NO_FILE:
		break;
	}
	return UNNAMED_NO_FILE;
}

bool frame_is_named(const struct frame *frame, const char *linkage_name)
{
	const struct symbol *symbol = frame_symbol(frame);

	return symbol && text_equal(symbol->linkage_name, linkage_name);
}

size_t stack_depth_of_program(const struct stack *stack, size_t depth)
{
	for (size_t i = depth; i-- > 0;) {
		if (frame_is_named(stack->frames[i], "main"))
			return i + 1;
	}
	while (depth && dso_starts_threads(stack->frames[depth - 1]->dso))
		depth--;
	return depth;
}
