/* Decoded functions of the recorded binaries, and how values flow through their registers. */
#pragma once

#include "util/callchain/frame.h"
#include "util/code/instruction.h"

struct jump {
	uint64_t target;
	size_t from; /* the instruction's index */
};

struct function_code {
	const struct architecture *architecture;
	struct dso *dso;
	uint64_t start, end;			 /* ELF addresses */
	uint8_t *bytes;				 /* NULL if they could not be read */
	VECTOR(struct instruction) instructions; /* as far as they could be decoded */
	VECTOR(struct jump) jumps;		 /* by target */
};

/* Each function is decoded once. A zeroed cache is empty. */
struct code_cache {
	struct table functions;
	struct table jit_dumps; /* their images, by dso index */
};

void code_cache_deinit(struct code_cache *cache);

/* One instruction of a function. */
struct code_point {
	const struct function_code *function;
	size_t index;
};

enum code_status {
	CODE_FOUND,
	CODE_MISSING,	  /* there is no binary to read, or it is not for x86-64 or arm64 */
	CODE_UNDECODABLE, /* its function has no known start, or an unknown instruction */
};

enum code_status code_find(struct code_cache *cache, const struct frame *frame,
			   struct code_point *point);

static inline const struct instruction *code_instruction(struct code_point point)
{
	return &point.function->instructions.items[point.index];
}

static inline const uint8_t *code_bytes(struct code_point point)
{
	return point.function->bytes + (code_instruction(point)->address - point.function->start);
}

static inline struct code_point code_step(struct code_point point, ptrdiff_t distance)
{
	return (struct code_point){ point.function, point.index + (size_t)distance };
}

bool code_is_jump_target(struct code_point point);

/* The instructions that may run just before one. Returns their number, or `room` + 1 for more. */
size_t code_predecessors(struct code_point point, struct code_point *found, size_t room);

/* The one instruction that gives a register the value that it has before `point`, on every path. */
bool code_find_definition(struct code_point point, unsigned number, struct code_point *definition);
