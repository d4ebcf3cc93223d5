/* The length of an x86 instruction that capstone may not know, from the rules of its encoding. */
#pragma once

#include "util/base/compiler.h"

struct x86_shape {
	uint8_t length; /* 1 if the bytes start nothing that could be new */
	bool is_vector; /* VEX or EVEX, whose length is then certain */
	bool has_memory_operand;
};

struct x86_shape x86_measure(const uint8_t *bytes, size_t size, bool is_64_bit);
