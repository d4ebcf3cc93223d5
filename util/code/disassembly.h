/* Machine code as text, for x86-64, i386, arm64 and arm. Every byte ends up in some line. */
#pragma once

#include "util/base/arena.h"
#include "util/symbol/code-image.h"

enum asm_flow {
	ASM_NEXT,
	ASM_CALL,
	ASM_BRANCH, /* elsewhere, or to the next */
	ASM_JUMP,   /* never to the next */
	ASM_RETURN,
};

enum asm_kind {
	ASM_INSTRUCTION,
	ASM_UNKNOWN, /* bytes that capstone cannot decode */
	ASM_DATA,
};

/* Addresses are the image's. */
struct asm_line {
	uint64_t address;
	uint64_t target, reference; /* of a direct jump or call; of the data that it names */
	const uint8_t *bytes;
	const char *mnemonic;
	const char *operands; /* the target is left out, for the view to name */
	enum asm_kind kind;
	enum asm_flow flow;
	uint8_t length;
	bool has_target, has_reference;
	bool may_be_number; /* the reference is one only if something has a name there */
	bool touches_memory;
	bool fuses; /* a comparison that completes as one with the branch after it */
};

struct asm_lines {
	VECTOR(struct asm_line) list;
};

struct asm_request {
	const struct code_image *image;
	uint64_t address;
	const uint8_t *bytes; /* they outlive the lines */
	size_t size;
	const uint64_t *starts; /* sorted addresses at which instructions are known to start */
	size_t start_count;
	bool is_intel;
};

/* The text goes in the arena. Fails for an architecture that is not one of the four. */
MUST_CHECK struct error *disassemble(const struct asm_request *request, struct arena *arena,
				     struct asm_lines *lines);
