#include "ui/doctor/descriptions.h"

#include "ui/doctor/labels.h"
#include "util/session/losses.h"

#include <math.h>

static void describe_damage(struct strbuf *out, const struct checkup *checkup)
{
	const struct damages *damages = &checkup->session->recording->damages;
	AUTO_FREE char *first = damage_describe(damages->first);

	strbuf_addf(out, "The recording is damaged: %s", first);
	if (damages->count > 1)
		strbuf_addf(out, ", and in %" PRIu64 " more %s (%" PRIu64 " bytes in all)",
			    damages->count - 1, damages->count == 2 ? "place" : "places",
			    damages->bytes_skipped);
	strbuf_addf(out, "; %" PRIu64 " samples kept.", checkup->samples);
}

static void describe_too_few(struct strbuf *out, uint64_t samples)
{
	strbuf_addf(out, "Too few samples: %" PRIu64 ".", samples);
	if (samples)
		strbuf_addf(out, " By chance alone, a share near 50%% may be off by %.0f points.",
			    MIN(50, 98 / sqrt((double)samples)));
}

static void describe_throttling(struct strbuf *out, const struct checkup *checkup)
{
	strbuf_addf(out, "The kernel throttled sampling %" PRIu64 " %s, for ", checkup->throttles,
		    checkup->throttles == 1 ? "time" : "times");
	strbuf_add_duration(out, checkup->throttled_time);
	strbuf_add_text(out, " in all; nothing was sampled meanwhile.");
}

static void describe_user_time(struct strbuf *out, const struct user_time *time)
{
	strbuf_addf(out,
		    "Only user space was sampled, and the busiest thread (%s) was there for %.1f%% "
		    "of ",
		    time->thread->comm->text, percent_of(time->sampled, time->span));
	strbuf_add_duration(out, time->span);
	strbuf_add_text(out, ". For the rest it was in the kernel or not running; the recording "
			     "does not say which.");
}

static void describe_copy(struct strbuf *out, const struct checkup *checkup, uint64_t samples)
{
	if (checkup->copy_needed > checkup->copy_size)
		strbuf_addf(out, " It holds %" PRIu64 " bytes, and they need %s %" PRIu64 ".",
			    checkup->copy_size,
			    checkup->copy_needed_is_known ? "up to" : "at least",
			    checkup->copy_needed);
	if (checkup->copies_stopped_early > samples / 2)
		strbuf_add_text(out, " The kernel also stops copying at a stack page that the "
				     "program has never touched.");
}

static void describe_cut(struct strbuf *out, const struct checkup *checkup,
			 const struct problem *problem)
{
	strbuf_addf(out, "%.1f%% of the stacks are cut short: %s.",
		    problem_percent(checkup, problem), stack_health_label(problem->health).text);
	if (problem->health == HEALTH_COPY_TOO_SMALL) {
		describe_copy(out, checkup, problem->samples);
		return;
	}
	for (size_t i = 0; i < problem->culprit_count; i++)
		strbuf_addf(out, "%s %s (%.1f%%)", i ? "," : " They end in",
			    binary_health_name(problem->culprits[i].binary),
			    percent_of(problem->culprits[i].samples, checkup->samples));
	strbuf_repeat(out, '.', problem->culprit_count > 0);
}

double problem_percent(const struct checkup *checkup, const struct problem *problem)
{
	if (problem->kind == PROBLEM_LOST_SAMPLES)
		return 100 * (double)problem->samples /
		       ((double)problem->samples + (double)checkup->samples);
	return problem->kind >= PROBLEM_CUT_STACKS ? percent_of(problem->samples, checkup->samples)
						   : 0;
}

static void add_culprits(struct strbuf *out, const struct problem *problem)
{
	for (size_t i = 0; i < problem->culprit_count; i++)
		strbuf_addf(out, "%s %s", i ? "," : " in",
			    binary_health_name(problem->culprits[i].binary));
	if (problem->further_culprits)
		strbuf_addf(out, " and %zu more", problem->further_culprits);
}

void problem_add_predicate(struct strbuf *out, const struct problem *problem)
{
	if (problem->kind == PROBLEM_LOST_SAMPLES) {
		strbuf_add_text(out, "were lost");
	} else if (problem->kind == PROBLEM_CUT_STACKS) {
		strbuf_addf(out, "have stacks cut short: %s",
			    stack_health_label(problem->health).text);
	} else if (problem->kind == PROBLEM_INTERPRETER) {
		strbuf_addf(out, "show the interpreter, but not the %s function that it ran",
			    origin_language(problem->interpreter));
	} else if (problem->kind == PROBLEM_SKIPPED_CALLERS) {
		strbuf_add_text(out, "have stacks that skip callers: there are no frame pointers");
		add_culprits(out, problem);
	} else {
		strbuf_add_text(out, "have frames without names");
		add_culprits(out, problem);
		strbuf_addf(out, ": %s", unnamed_reason_label(problem->reason).text);
	}
}

void problem_describe(struct strbuf *out, const struct checkup *checkup,
		      const struct problem *problem)
{
	switch (problem->kind) {
	case PROBLEM_DAMAGED:
		describe_damage(out, checkup);
		break;
	case PROBLEM_COUNTS_ONLY:
		strbuf_addf(out, "This file is from %s: it holds counts, and no samples.",
			    losses_counting_recorder(checkup->session));
		break;
	case PROBLEM_TOO_FEW_SAMPLES:
		describe_too_few(out, problem->samples);
		break;
	case PROBLEM_LOST_SAMPLES:
		strbuf_addf(out,
			    "%" PRIu64 " samples and other records were lost (%.1f%%), so the "
			    "busiest moments count for too little.",
			    problem->samples, problem_percent(checkup, problem));
		break;
	case PROBLEM_UNKNOWN_EVENTS:
		strbuf_addf(out,
			    "%" PRIu64 " samples name an event that the recording does not "
			    "describe, and are in no result.",
			    problem->samples);
		break;
	case PROBLEM_SKIPPED_DATA:
		strbuf_add_text(out, "The recording holds a hardware trace or records of unknown "
				     "types, which are in no result.");
		break;
	case PROBLEM_THROTTLED:
		describe_throttling(out, checkup);
		break;
	case PROBLEM_USER_SPACE_ONLY:
		describe_user_time(out, &checkup->user_time);
		break;
	case PROBLEM_CUT_STACKS:
		describe_cut(out, checkup, problem);
		break;
	case PROBLEM_UNNAMED_FRAMES:
	case PROBLEM_INTERPRETER:
	case PROBLEM_SKIPPED_CALLERS:
		strbuf_addf(out, "%.1f%% of the samples ", problem_percent(checkup, problem));
		problem_add_predicate(out, problem);
		strbuf_add_char(out, '.');
		break;
	}
}

static bool add_share(struct strbuf *out, const struct checkup *checkup, const char *what,
		      uint64_t samples)
{
	if (!checkup_finds_notable(checkup, samples))
		return false;
	strbuf_addf(out, "%s, in %.1f%% of the samples", what,
		    percent_of(samples, checkup->samples));
	return true;
}

const char *omission_describe(struct strbuf *out, const struct checkup *checkup,
			      enum omission omission)
{
	uint64_t interpreted = 0;

	switch (omission) {
	case OMISSION_KERNEL:
		strbuf_add_text(out, "what ran in the kernel: only user space was sampled");
		if (checkup->user_time.span)
			strbuf_addf(out, ", where the busiest thread spent %.0f%% of its time",
				    MIN(100, percent_of(checkup->user_time.sampled,
							checkup->user_time.span)));
		return checkup->lacks_kernel ? "kernel" : NULL;
	case OMISSION_USER_SPACE:
		strbuf_add_text(out, "what ran in user space: only the kernel was sampled");
		return checkup->lacks_user_space ? "user_space" : NULL;
	case OMISSION_INTERPRETED:
		for (enum origin origin = 0; origin < ORIGIN_COUNT; origin++)
			interpreted += checkup->interpreted[origin];
		return add_share(out, checkup, "the function that an interpreter ran", interpreted)
			       ? "interpreted_functions"
			       : NULL;
	case OMISSION_SKIPPED_CALLERS:
		if (!add_share(out, checkup, "the caller of a function that has no frame",
			       checkup->skipped_callers))
			return NULL;
		strbuf_add_text(out, " (--call-graph unwind finds it)");
		return "skipped_callers";
	case OMISSION_SIGNAL_CALLERS:
		return add_share(out, checkup,
				 "the callers of code that a signal interrupted for another stack",
				 checkup->signal_stacks)
			       ? "interrupted_callers"
			       : NULL;
	case OMISSION_COUNT:
		break;
	}
	return NULL;
}
