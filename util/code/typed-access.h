/* The data type and member that a sample's time went to, by its instruction alone. */
#pragma once

#include "util/code/data-object.h"

enum access_outcome {
	ACCESS_TYPED,
	ACCESS_STACK_OPERATION,
	ACCESS_STACK_CANARY,
	ACCESS_STACK_SLOT, /* a saved register or a temporary */
	ACCESS_NONE,	   /* the instruction touches no memory */
	/* The rest could not be typed. */
	ACCESS_NO_CODE,
	ACCESS_NO_DEBUG_INFO,
	ACCESS_NO_TYPE,
	ACCESS_JUMP_TARGET, /* it is not known which instruction came before the sample */
	ACCESS_OUTCOME_COUNT,
};

#define ACCESS_FIRST_UNTYPED ACCESS_NO_CODE

/* A word for JSON, such as "no_debug_info". */
const char *access_outcome_name(enum access_outcome outcome);

/* A binary's types of one name and size are one pointer. */
struct data_type {
	const char *name;
	const char *alias; /* a typedef through which it was reached, or NULL */
	uint64_t size;
	struct dso *dso;
	Dwarf_Die die;
};

struct typed_access {
	const struct frame *sampled;
	bool skids; /* the sample was taken after the instruction that it waited for */

	enum access_outcome outcome;
	uint64_t address;	      /* the dso address of that instruction, else of the sample */
	bool loads, stores;	      /* through its memory operand */
	const struct data_type *type; /* NULL unless it is typed */
	uint64_t offset, line;	      /* within the type */
	const char *field;	      /* "in.count"; empty for a type without members */
};

/* A zeroed one is empty. */
struct typed_accesses {
	struct code_cache code;
	struct object_finder finder;
	struct table by_frame, types;
	VECTOR(struct typed_access *) pending;
	struct arena arena;
};

void typed_accesses_deinit(struct typed_accesses *accesses);

/* It reads nothing, and has no outcome until typed_accesses_resolve(). */
const struct typed_access *typed_accesses_intern(struct typed_accesses *accesses,
						 const struct frame *sampled, bool skids);
MUST_CHECK struct error *typed_accesses_resolve(struct typed_accesses *accesses, uint32_t line_size,
						const struct progress *progress);

/* Of the instruction at a frame itself, at once. */
struct typed_access typed_access_of(struct typed_accesses *accesses, const struct frame *frame);

/* The type's name, or perf's for a row without one: "(unknown)". */
const char *typed_access_type_name(const struct typed_access *access);

/* "struct item +0x40 (hits)", or as above. */
void typed_access_add_member(struct strbuf *out, const struct typed_access *access);

/* The outcomes of some samples, by their periods. */
struct typing {
	uint64_t total, periods[ACCESS_OUTCOME_COUNT];
	bool is_estimate;
};

static inline void typing_add(struct typing *typing, const struct typed_access *access,
			      uint64_t period)
{
	typing->total += period;
	typing->periods[access->outcome] += period;
	typing->is_estimate |= access->skids;
}

uint64_t typing_untyped(const struct typing *typing);
