/* A temporary copy of a recording, with call chains in the place of its stack memory. */
#pragma once

#include "util/inject/chains.h"

/* A zeroed one is empty. */
struct stripped_copy {
	char *folder, *path;
	struct chain_conversion conversion;
	struct rewrite_step step;
	struct rewriter rewriter;
	struct recording *recording; /* NULL until it is finished */
};

/* The copy is made as the caller runs the session. */
MUST_CHECK struct error *stripped_copy_begin(struct stripped_copy *copy, struct session *session);
MUST_CHECK struct error *stripped_copy_finish(struct stripped_copy *copy);
void stripped_copy_deinit(struct stripped_copy *copy);
