/* Turns samples with stack copies into samples with ordinary call chains. */
#pragma once

#include "util/callchain/stacks.h"

struct chain_converter {
	struct session *session;
	struct stacks *stacks;
	VECTOR(uint64_t) chain;
	uint64_t ends[STACK_END_COUNT]; /* of the stacks that were unwound */
};

/* Before the session's first step. A zeroed one may be given to chain_converter_deinit() too. */
void chain_converter_init(struct chain_converter *converter, struct session *session,
			  enum unwinder unwinder);
void chain_converter_deinit(struct chain_converter *converter);

/* Makes an attribute describe converted samples, with only these of their user registers. */
void attr_convert_copies(struct event_attr *attr, uint64_t kept_registers);

/* From a tool's `record`. `attr` is the converted one of the sample's event. */
void chain_convert(struct chain_converter *converter, const struct record *record,
		   const struct event_attr *attr, struct strbuf *out);
