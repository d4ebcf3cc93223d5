/* What sort keys look at. */
#pragma once

#include "util/profile/activity.h"
#include "util/profile/facts.h"
#include "util/profile/metric.h"

/* A sample as seen from one of its calls. */
struct hist_point {
	const struct metric *metric;
	const struct thread *thread;
	const struct comm *comm;
	struct call call;
	const struct symbol *parent;	  /* the caller that --parent matches, or NULL */
	const struct sample_facts *facts; /* may be NULL if no key needs any */
	enum activity activity;
};
