/* Hands batches of samples to a tool on the stream's workers. See struct digesting. */
#pragma once

#include "util/session/session.h"

struct digestion {
	struct session *session;
	const struct tool *tool;
	uint64_t *period_sum; /* the session's, which must not wrap if the tool adds periods up */
};

/* Admitting a batch counts it in the session's statistics. */
struct digester digestion_stages(struct digestion *digestion);
