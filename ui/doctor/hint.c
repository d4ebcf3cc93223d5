#include "ui/doctor/hint.h"

#include "ui/doctor/descriptions.h"

static void note_worst(const struct checkup *checkup, bool only_cut_stacks)
{
	CLEANUP(problems_deinit) struct problems problems = { 0 };
	AUTO_STRBUF struct strbuf predicate = { 0 };
	const struct problem *worst = NULL;
	double most = TOLERATED_PERCENT;

	problems_find(&problems, checkup);
	vector_for_each(problem, &problems.list) {
		if (only_cut_stacks && !stack_health_is_cut(problem->health))
			continue;
		if (problem_percent(checkup, problem) > most) {
			worst = problem;
			most = problem_percent(checkup, problem);
		}
	}
	if (!worst)
		return;
	problem_add_predicate(&predicate, worst);
	notes_add(checkup->session->notes, NOTE_WARNING,
		  "%.0f%% of the samples %s; see 'perfscope doctor'", most,
		  strbuf_text(&predicate));
}

void doctor_hint(const struct profile *profile)
{
	CLEANUP(checkup_deinit) struct checkup checkup = { 0 };

	checkup_of_profile(&checkup, profile);
	note_worst(&checkup, false);
}

void doctor_hint_at_cut_stacks(const struct checkup *checkup)
{
	note_worst(checkup, true);
}
