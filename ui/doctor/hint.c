#include "ui/doctor/hint.h"

#include "ui/doctor/descriptions.h"
#include "util/doctor/checkup.h"

void doctor_hint(const struct profile *profile, bool only_cut_stacks)
{
	CLEANUP(checkup_deinit) struct checkup checkup = { 0 };
	CLEANUP(problems_deinit) struct problems problems = { 0 };
	AUTO_STRBUF struct strbuf predicate = { 0 };
	const struct problem *worst = NULL;
	double most = TOLERATED_PERCENT;

	checkup_of_profile(&checkup, profile);
	problems_find(&problems, &checkup);
	vector_for_each(problem, &problems.list) {
		if (only_cut_stacks && !stack_health_is_cut(problem->health))
			continue;
		if (problem_percent(&checkup, problem) > most) {
			worst = problem;
			most = problem_percent(&checkup, problem);
		}
	}
	if (!worst)
		return;
	problem_add_predicate(&predicate, worst);
	notes_add(profile->session->notes, NOTE_WARNING,
		  "%.0f%% of the samples %s; see 'perfscope doctor'", most,
		  strbuf_text(&predicate));
}
