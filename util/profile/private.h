/* What the files of the profile share. */
#pragma once

#include "util/profile/profile.h"

/* Adds one sample of that period to the equal row, and returns that. */
struct profile_row *profile_add_row(struct profile *profile, const struct profile_row *added);

/* Sets the facts that the profile's options want, but not a branch's. */
void profile_take_facts(struct profile *profile, const struct sample *sample,
			const struct thread *thread, struct sample_facts *facts);
const struct sample_facts *profile_intern_facts(struct profile *profile,
						const struct sample_facts *facts);

/* These complete the row and add it: once for each branch or block, or once with its history. */
void profile_add_branches(struct profile *profile, const struct sample *sample,
			  struct profile_row *row);
void profile_add_branch_history(struct profile *profile, const struct sample *sample,
				struct profile_row *row);

void profile_add_branch_runs(struct profile *profile, const struct sample *sample,
			     const struct thread *thread);
