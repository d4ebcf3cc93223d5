/* Stacks from the CPU's last-branch records in call-stack mode: the calls that are still open. */
#pragma once

#include "util/callchain/resolver.h"

struct lbr_history;

struct lbr {
	uint64_t depth; /* the CPU's number of records; 0 if the recording does not say */
	bool stitch;
	VECTOR(struct lbr_history) by_thread;
};

void lbr_init(struct lbr *lbr, const struct session *session, bool stitch);
void lbr_deinit(struct lbr *lbr);

/* Adds the user part of a sample's stack. */
void lbr_add_calls(struct lbr *lbr, const struct chain_builder *chain);
