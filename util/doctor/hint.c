#include "util/doctor/hint.h"

#include "util/doctor/stack-health.h"
#include "util/session/losses.h"

#define HINT_PERCENT 5.0

void doctor_hint(const struct profile *profile)
{
	const struct session *session = profile->session;
	const bool cut_on_request = stacks_options(profile->stacks)->max_stack < DEFAULT_MAX_STACK;
	const bool has_chains = !profile_uses_branches(profile);
	uint64_t affected = losses_count(session), total = affected;

	for (size_t i = 0; i < profile->rows.count; i++) {
		const struct profile_row *row = profile_row_in_turn(profile, i);
		struct stack_verdict verdict = { HEALTH_NO_STACK };

		if (has_chains)
			verdict = stack_judge(row->stack, row->event);
		if (verdict.health == HEALTH_DEPTH_LIMIT && cut_on_request)
			verdict.health = HEALTH_COMPLETE;
		total += row->samples;
		if (stack_is_affected(row->stack, &verdict))
			affected += row->samples;
	}
	if (percent_of(affected, total) > HINT_PERCENT)
		notes_add(
			session->notes, NOTE_WARNING,
			"%.0f%% of the samples are lost, cut short or unnamed; 'perfscope doctor' says why",
			percent_of(affected, total));
}
