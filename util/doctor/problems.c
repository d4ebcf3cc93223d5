#include "util/doctor/problems.h"

#include "util/session/losses.h"

#define ENOUGH_SAMPLES 100

/* A program's start and end give every recording a few odd samples. */
#define NOTABLE_PERCENT 2.0
#define NOTABLE_SAMPLES 5
#define ALWAYS_NOTABLE_PERCENT 20.0

/* Runtimes that compile start out by interpreting. */
#define NOTABLY_INTERPRETED_PERCENT 10.0

/* Most C libraries have no frame pointers, and most programs spend some time in them. */
#define NOTABLY_FRAMELESS_PERCENT 20.0

/* Well under what a thread gets that only waits for a CPU on a busy machine. */
#define LEAST_USER_PERCENT 25.0

bool checkup_finds_notable(const struct checkup *checkup, uint64_t samples)
{
	const double percent = percent_of(samples, checkup->samples);

	return percent >= (samples >= NOTABLE_SAMPLES ? NOTABLE_PERCENT : ALWAYS_NOTABLE_PERCENT);
}

static void add_if(struct problems *problems, bool holds, enum problem_kind kind, uint64_t samples)
{
	if (holds)
		vector_push(&problems->list, (struct problem){ kind, samples });
}

static void find_in_recording(struct problems *problems, const struct checkup *checkup)
{
	const struct session *session = checkup->session;
	const struct session_stats *stats = &session->stats;
	const struct user_time *time = &checkup->user_time;
	const bool counts_only = losses_counting_recorder(session);
	const uint64_t enough = checkup->is_statistical ? ENOUGH_SAMPLES : 1;

	add_if(problems, session->recording->damages.count, PROBLEM_DAMAGED, 0);
	add_if(problems, counts_only, PROBLEM_COUNTS_ONLY, 0);
	add_if(problems, !counts_only && checkup->samples < enough && checkup->lost < enough,
	       PROBLEM_TOO_FEW_SAMPLES, checkup->samples);
	add_if(problems, checkup->lost, PROBLEM_LOST_SAMPLES, checkup->lost);
	add_if(problems, stats->unknown_id_samples, PROBLEM_UNKNOWN_EVENTS,
	       stats->unknown_id_samples);
	add_if(problems, stats->aux_bytes || stats->records[RECORD_UNKNOWN], PROBLEM_SKIPPED_DATA,
	       0);
	add_if(problems, checkup->throttles, PROBLEM_THROTTLED, 0);
	add_if(problems, time->span && percent_of(time->sampled, time->span) < LEAST_USER_PERCENT,
	       PROBLEM_USER_SPACE_ONLY, 0);
}

static uint64_t part_of(const struct binary_health *binary, const struct problem *problem)
{
	if (problem->kind == PROBLEM_CUT_STACKS)
		return binary->cut_stacks[problem->health];
	if (problem->kind == PROBLEM_SKIPPED_CALLERS)
		return binary->without_frames;
	if (problem->kind == PROBLEM_INTERPRETER)
		return binary->origin == problem->interpreter ? binary->interpreted : 0;
	return binary->unnamed.samples && unnamed_reason_of(binary->dso) == problem->reason
		       ? binary->unnamed.samples
		       : 0;
}

static int compare_culprits(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	if (a->samples != b->samples)
		return COMPARE(b->samples, a->samples);
	return COMPARE(dso_rank(a->binary->dso), dso_rank(b->binary->dso));
}

/* A binary with a small part of the blame would only add a remedy that is not needed. */
static void find_culprits(struct problem *problem, const struct checkup *checkup)
{
	AUTO_VECTOR VECTOR(struct culprit) all = { 0 };

	vector_for_each(binary, &checkup->binaries) {
		const uint64_t samples = part_of(binary, problem);

		if (samples)
			vector_push(&all, (struct culprit){ binary, samples });
	}
	vector_sort(&all, compare_culprits);
	vector_for_each(culprit, &all) {
		if (problem->culprit_count < MOST_CULPRITS &&
		    (culprit == all.items || checkup_finds_notable(checkup, culprit->samples)))
			problem->culprits[problem->culprit_count++] = *culprit;
	}
	problem->further_culprits = all.count - problem->culprit_count;
}

static int compare_problems(const void *left, const void *right)
{
	const struct problem *a = left, *b = right;

	if (a->samples != b->samples)
		return COMPARE(b->samples, a->samples);
	return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->health, b->health);
}

static void list_candidates(struct problems *all, const struct checkup *checkup)
{
	for (enum stack_health health = 0; health < HEALTH_COUNT; health++) {
		if (stack_health_is_cut(health))
			vector_push(&all->list,
				    (struct problem){ PROBLEM_CUT_STACKS, checkup->stacks[health],
						      .health = health });
	}
	for (enum unnamed_reason reason = 0; reason < UNNAMED_REASON_COUNT; reason++)
		vector_push(&all->list,
			    (struct problem){ PROBLEM_UNNAMED_FRAMES,
					      checkup->unnamed[reason].samples, .reason = reason });
	for (enum origin origin = 0; origin < ORIGIN_COUNT; origin++) {
		const uint64_t samples = checkup->interpreted[origin];

		if (percent_of(samples, checkup->samples) >= NOTABLY_INTERPRETED_PERCENT)
			vector_push(&all->list, (struct problem){ PROBLEM_INTERPRETER, samples,
								  .interpreter = origin });
	}
	add_if(all,
	       percent_of(checkup->without_frames, checkup->samples) >= NOTABLY_FRAMELESS_PERCENT,
	       PROBLEM_SKIPPED_CALLERS, checkup->without_frames);
	vector_sort(&all->list, compare_problems);
}

void problems_find(struct problems *problems, const struct checkup *checkup)
{
	CLEANUP(problems_deinit) struct problems candidates = { 0 };
	uint64_t unexplained = checkup->affected_samples;

	find_in_recording(problems, checkup);
	list_candidates(&candidates, checkup);
	vector_for_each(problem, &candidates.list) {
		/* Small faults of several kinds add up. */
		const bool is_needed =
			problem->samples && unexplained >= NOTABLE_SAMPLES &&
			percent_of(unexplained, checkup->samples) > TOLERATED_PERCENT;

		if (!is_needed && !checkup_finds_notable(checkup, problem->samples))
			continue;
		if (problem->kind == PROBLEM_CUT_STACKS || problem->kind == PROBLEM_UNNAMED_FRAMES)
			unexplained -= MIN(unexplained, problem->samples);
		find_culprits(problem, checkup);
		vector_push(&problems->list, *problem);
	}
}

void problems_deinit(struct problems *problems)
{
	vector_deinit(&problems->list);
}
