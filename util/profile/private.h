/* What the files of the profile share. */
#pragma once

#include "util/profile/profile.h"

/* What tells a row from all others. The stack need not be listed yet. */
static inline uint64_t profile_row_hash(const struct profile_row *row, struct found_stack found)
{
	const uint64_t identity[] = { (uintptr_t)found.stack ^ (uintptr_t)found.leaf,
				      (uintptr_t)row->metric,
				      (uintptr_t)row->thread,
				      (uintptr_t)row->comm,
				      (uintptr_t)row->facts,
				      row->activity };

	return hash_bytes(identity, sizeof(identity));
}

/* The equal row, made if need be; or `unselected`. */
struct profile_row *profile_find_row(struct profile *profile, const struct profile_row *wanted,
				     uint64_t hash);

static inline void profile_add_weight(struct profile_row *row, uint64_t weight, uint64_t samples)
{
	row->period += weight;
	row->samples += samples;
	row->metric->weight += weight;
	row->metric->samples += samples;
}

/* Before the weight is added. */
MUST_CHECK struct error *profile_add_moment(struct profile *profile, struct moment moment);

/* NULL if the options want none. */
const struct sample_facts *profile_facts_of(struct profile *profile, const struct sample *sample,
					    const struct thread *thread);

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
