#include "util/profile/unit.h"

/* Whether an event records taken branches of all these PERF_SAMPLE_BRANCH_* kinds. */
static bool has_branches(const struct recording *recording, uint64_t kinds)
{
	vector_for_each(event, &recording->events.list) {
		if (event_samples(*event, PERF_SAMPLE_BRANCH_STACK) &&
		    !event_has_lbr_call_stack(*event) &&
		    ((*event)->attr.branch_sample_type & kinds) == kinds)
			return true;
	}
	return false;
}

static struct error *check_unit(const struct recording *recording, enum profile_unit unit)
{
	const char *lack = NULL;

	if (unit == PROFILE_MEMORY) {
		if (!recording_samples(recording, PERF_SAMPLE_DATA_SRC))
			lack = "no memory accesses, which --mem-mode needs (record a memory event with -d -W)";
	} else if (unit != PROFILE_SAMPLES) {
		if (!recording_samples(recording, PERF_SAMPLE_BRANCH_STACK))
			lack = "no branch stacks (record with -b)";
		else if (unit == PROFILE_BLOCKS && !has_branches(recording, PERF_SAMPLE_BRANCH_ANY))
			lack = "only some kinds of branches, and --total-cycles needs them all (record with -b)";
	}
	return lack ? error_new(ERR_UNSUPPORTED, "%s has %s", recording->name, lack) : NULL;
}

struct error *profile_unit_choose(const struct unit_options *options,
				  const struct recording *recording, enum profile_unit *unit)
{
	const bool asks_for_branches = options->branch_stack == TOGGLE_ON;

	if (options->mem_mode + options->branch_history + options->total_cycles > 1 ||
	    (options->mem_mode && asks_for_branches))
		return error_new(
			ERR_USAGE,
			"--mem-mode, --branch-history and --total-cycles exclude each other, and --mem-mode excludes -b");
	if (options->mem_mode)
		*unit = PROFILE_MEMORY;
	else if (options->branch_history)
		*unit = PROFILE_BRANCH_HISTORY;
	else if (options->total_cycles)
		*unit = PROFILE_BLOCKS;
	else if (toggle_or(options->branch_stack, has_branches(recording, 0)))
		*unit = PROFILE_BRANCHES;
	else
		*unit = PROFILE_SAMPLES;
	return check_unit(recording, *unit);
}

bool profile_unit_has_stacks(enum profile_unit unit, const struct recording *recording)
{
	if (unit == PROFILE_BRANCHES || unit == PROFILE_BLOCKS)
		return false;
	return unit == PROFILE_BRANCH_HISTORY || recording_has_stacks(recording);
}
