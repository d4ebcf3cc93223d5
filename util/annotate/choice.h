/* Which functions annotate shows, and for which events. */
#pragma once

#include "util/annotate/annotation.h"

struct choice_options {
	const char *name;     /* NULL for all functions that have samples of their own */
	double percent_limit; /* of the whole recording */
	enum toggle group;
	bool skip_empty; /* a group's events without samples */
};

struct chosen_function {
	struct annotator *annotator;
	struct sampled_function *function;
};

struct annotate_choice {
	VECTOR(struct annotator *) annotators;	  /* one for each event or group with samples */
	VECTOR(struct chosen_function) functions; /* by annotator, heaviest first */
	struct selection everything;
};

/*
 * Takes the functions that the profile's filter allows. A name may be a symbol, the address of
 * unnamed code, or an inlined function, which stands for those that hold it. It is an error if the
 * name has no samples. The choice starts zeroed, and needs its deinit after an error too.
 */
MUST_CHECK struct error *annotate_choose(struct annotate_choice *choice,
					 const struct profile *profile,
					 const struct annotate_options *options,
					 const struct choice_options *wanted);
void annotate_choice_deinit(struct annotate_choice *choice);

/* The heaviest function that is the call's, or holds an inlined copy of it. NULL if none is known.
 */
struct sampled_function *annotator_function_of_call(struct annotator *annotator,
						    const struct call *call);
