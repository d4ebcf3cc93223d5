/* Which binaries a recording's samples lie in. */
#pragma once

#include "util/session/session.h"

struct dso_list {
	VECTOR(struct dso *) dsos;
};

enum hit_reach {
	HITS_OWN_ADDRESS,
	HITS_EVERY_ADDRESS, /* stacks, branches and data addresses too */
};

/* Runs the session. Lists the dsos in the order in which they were first mapped. */
MUST_CHECK struct error *dso_hits_collect(struct session *session, enum hit_reach reach,
					  struct dso_list *hits);
