/* How to get from a frame to its caller: asked of libdw once for each address, then cached. */
#pragma once

#include "util/base/shared-table.h"
#include "util/symbol/dso.h"
#include "util/unwind/expression.h"

/* Where the caller's value of a register is. Registers that are not listed keep their values. */
struct saved_register {
	uint8_t number;
	bool is_value;	/* the place is the value itself, not its address */
	int64_t offset; /* from the canonical frame address, if there is no expression */
	struct unwind_expression expression;
};

enum rule_kind {
	RULE_STEP,
	RULE_OUTERMOST, /* a thread's first function */
	RULE_ABSENT,
	RULE_BINARY_MISSING,
};

struct unwind_rule {
	enum rule_kind kind;
	bool is_signal_frame;
	bool reads_registers; /* some saved register has an expression */
	uint8_t return_column;
	/* The canonical frame address: the caller's stack pointer. */
	uint8_t cfa_register;
	int64_t cfa_offset;
	struct unwind_expression cfa_expression;
	size_t saved_count;
	struct saved_register saved[];
};

struct frame_tables;

/* A zeroed cache is empty. Several threads may ask it at once. */
struct unwind_rules {
	pthread_mutex_t lock; /* also for whatever else those threads ask of a dso */
	struct shared_table by_frame;
	VECTOR(struct frame_tables) by_dso;
	struct table distinct;
	struct arena arena;
};

void unwind_rules_deinit(struct unwind_rules *rules);
void unwind_rules_forget_frames(struct unwind_rules *rules);

/* The rule at a dso address. `frame` is whatever stands for that address. */
const struct unwind_rule *unwind_rules_at(struct unwind_rules *rules,
					  const struct unwind_arch *arch, struct dso *dso,
					  uint64_t address, const void *frame);

/* Why there is no rule in this dso, which may be NULL. */
enum rule_kind unwind_rule_absence(struct dso *dso);
