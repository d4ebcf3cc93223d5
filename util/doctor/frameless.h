/* A frame-pointer chain looks sound even where it skips a caller. Call-frame rules show where. */
#pragma once

#include "util/callchain/unwind.h"

enum framing {
	FRAMING_KEPT, /* or not known */
	FRAMING_LEAF, /* no frame yet, or none needed: compilers do this whatever they are told */
	FRAMING_OMITTED, /* the function was built without a frame pointer */
};

/* A function without a frame keeps its caller's frame pointer, so the chain skips that. */
enum framing frame_framing(struct unwind_rules *rules, const struct unwind_arch *arch,
			   const struct frame *frame);
