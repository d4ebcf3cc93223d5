/* The step that turns a recording's stack copies into call chains. */
#pragma once

#include "util/callchain/convert.h"
#include "util/inject/rewriter.h"

/* The owner sets the first two. */
struct chain_conversion {
	struct session *session;
	enum unwinder unwinder;
	struct chain_converter converter;
	const struct requests *events;
};

struct rewrite_step chain_conversion_step(struct chain_conversion *conversion);
void chain_conversion_deinit(struct chain_conversion *conversion);
