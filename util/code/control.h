/* What decides which way a branch goes, and how an access takes part in synchronisation. */
#pragma once

#include "util/base/compiler.h"

#include <capstone/capstone.h>

enum relation {
	RELATION_UNKNOWN,
	RELATION_EQUAL,
	RELATION_BELOW, /* unsigned, like the next */
	RELATION_BELOW_OR_EQUAL,
	RELATION_LESS,
	RELATION_LESS_OR_EQUAL,
	RELATION_NEGATIVE,
};

enum comparison {
	COMPARISON_NONE,
	COMPARISON_SUBTRACT,
	COMPARISON_AND,
};

enum atomicity {
	NOT_ATOMIC,
	ATOMIC_UPDATE,
	ATOMIC_EXCHANGE, /* it may fail to get what it wants, and be tried again */
};

struct control {
	/*
	 * Of the register `left` with `right` plus `constant`. A branch may make its own, and an
	 * instruction that writes `left` puts the result there.
	 */
	int64_t constant;
	uint8_t comparison, left, right, size;

	uint8_t relation; /* in which a branch is taken, or with `is_negated` is not */
	bool is_negated;
	bool keeps_flags; /* for certain */
	uint8_t atomicity;
	bool is_thread_local;
};

/* `register_bit` gives the bit of the general register that a name is part of, or 0. */
struct control control_of_x86(csh capstone, const cs_insn *decoded,
			      uint64_t (*register_bit)(unsigned name));
struct control control_of_arm64(csh capstone, const cs_insn *decoded,
				uint64_t (*register_bit)(unsigned name));
