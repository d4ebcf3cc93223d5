#include "util/doctor/problems.h"

#include <math.h>

#define COPY_GRAIN 4096
#define ENOUGH_SAMPLES 100
#define BINARIES_NAMED 3

/* A program's start and end give every recording a few odd samples. */
#define NOTABLE_PERCENT 2.0
#define NOTABLE_SAMPLES 5
#define ALWAYS_NOTABLE_PERCENT 20.0

struct label stack_health_label(enum stack_health health)
{
	static const struct label labels[HEALTH_COUNT] = {
		[HEALTH_NO_STACK] = { "no_stack", "have no stack" },
		[HEALTH_NO_USER_STACK] = { "no_user_stack",
					   "had no user stack, as in an exec or exit" },
		[HEALTH_COMPLETE] = { "complete", "complete" },
		[HEALTH_COPY_TOO_SMALL] = { "stack_copy_too_small",
					    "the stack copy was too small" },
		[HEALTH_BINARY_MISSING] = { "binary_missing", "a binary is missing" },
		[HEALTH_NO_RULE] = { "no_unwind_rule", "code has no unwind rule" },
		[HEALTH_NO_FRAME_POINTER] = { "no_frame_pointers",
					      "code seems to lack frame pointers" },
		[HEALTH_USER_PART_LOST] = { "user_part_lost", "the deferred user part never came" },
		[HEALTH_DEPTH_LIMIT] = { "depth_limit", "the depth limit was reached" },
	};

	return labels[health];
}

const char *binary_health_name(const struct binary_health *binary)
{
	return binary->dso ? binary->dso->short_name : "[unknown]";
}

static struct problem *add_problem(struct problems *problems, const char *kind, uint64_t samples,
				   const char *remedy)
{
	struct problem *problem = vector_add(&problems->list);

	problem->kind = kind;
	problem->samples = samples;
	strbuf_add_text(&problem->remedy, remedy);
	return problem;
}

static bool is_notable(const struct checkup *checkup, uint64_t samples)
{
	const double percent = percent_of(samples, checkup->samples);

	return percent >= (samples >= NOTABLE_SAMPLES ? NOTABLE_PERCENT : ALWAYS_NOTABLE_PERCENT);
}

static void find_damage(struct problems *problems, const struct checkup *checkup)
{
	const struct damages *damages = &checkup->session->recording->damages;

	if (!damages->count)
		return;

	AUTO_FREE char *first = damage_describe(damages->first);
	struct problem *problem = add_problem(
		problems, "damaged", 0,
		"Every whole record was read. For the rest, copy the file again or record again.");

	strbuf_addf(&problem->text, "The recording is damaged: %s", first);
	if (damages->count > 1)
		strbuf_addf(&problem->text,
			    ", and in %" PRIu64 " more %s (%" PRIu64 " bytes in all)",
			    damages->count - 1, damages->count == 2 ? "place" : "places",
			    damages->bytes_skipped);
	strbuf_addf(&problem->text, "; %" PRIu64 " samples kept.", checkup->samples);
}

static void find_missing_samples(struct problems *problems, const struct checkup *checkup)
{
	struct problem *problem;

	if (checkup->lost) {
		problem = add_problem(problems, "lost_samples", checkup->lost,
				      "Record with a larger buffer (-m 16M) or a lower rate (-F).");
		strbuf_addf(
			&problem->text,
			"%" PRIu64 " samples and other records were lost (%.1f%%), so the busiest "
			"moments count for too little.",
			checkup->lost, percent_of(checkup->lost, checkup->lost + checkup->samples));
	}
	if (checkup->throttles) {
		problem = add_problem(
			problems, "throttled", 0,
			"Record at a lower rate (-F), or raise kernel.perf_event_max_sample_rate.");
		strbuf_addf(&problem->text, "The kernel throttled sampling %" PRIu64 " %s, for ",
			    checkup->throttles, checkup->throttles == 1 ? "time" : "times");
		strbuf_add_duration(&problem->text, checkup->throttled_time);
		strbuf_add_text(&problem->text, " in all; nothing was sampled meanwhile.");
	}
}

static void find_too_few(struct problems *problems, const struct checkup *checkup)
{
	if (checkup->samples >= (checkup->is_statistical ? ENOUGH_SAMPLES : 1))
		return;

	struct problem *problem = add_problem(problems, "too_few_samples", checkup->samples,
					      "Record for longer, or at a higher rate (-F).");

	strbuf_addf(&problem->text, "Too few samples: %" PRIu64 ".", checkup->samples);
	if (checkup->samples)
		strbuf_addf(&problem->text,
			    " By chance alone, a share near 50%% may be off by %.0f points.",
			    MIN(50, 98 / sqrt((double)checkup->samples)));
}

uint64_t checkup_suggested_copy_size(const struct checkup *checkup)
{
	const uint64_t with_margin = checkup->copy_needed + checkup->copy_needed / 8;

	if (!checkup->stacks[HEALTH_COPY_TOO_SMALL])
		return 0;
	return checkup->copy_needed_is_known
		       ? MIN(roundup(with_margin, COPY_GRAIN), LARGEST_STACK_COPY)
		       : LARGEST_STACK_COPY;
}

static void explain_copy(struct problem *problem, const struct checkup *checkup)
{
	const bool stopped_early = 2 * checkup->copies_stopped_early > problem->samples;
	/* The sample's other fields take some of the largest record. */
	const bool is_largest = checkup->copy_size > LARGEST_STACK_COPY - COPY_GRAIN;

	if (checkup->copy_needed > checkup->copy_size)
		strbuf_addf(&problem->text,
			    " It holds %" PRIu64 " bytes, and they need %s %" PRIu64 ".",
			    checkup->copy_size,
			    checkup->copy_needed_is_known ? "up to" : "at least",
			    checkup->copy_needed);
	if (checkup->copy_needed > LARGEST_STACK_COPY || (is_largest && !stopped_early)) {
		strbuf_add_text(&problem->remedy,
				"No copy is large enough. Build with "
				"-fno-omit-frame-pointer, and record with --call-graph fp.");
		return;
	}
	strbuf_addf(&problem->remedy, "perfscope record --call-graph dwarf,%" PRIu64,
		    checkup_suggested_copy_size(checkup));
	if (!stopped_early)
		return;
	strbuf_add_text(&problem->text, " The kernel also stops copying at a stack page that the "
					"program has never touched.");
	strbuf_add_text(&problem->remedy,
			" (which maps such pages in a command's main thread; for other "
			"threads, or with perf, build with -fstack-clash-protection).");
}

static void name_culprits(struct problem *problem, const struct checkup *checkup,
			  enum stack_health health)
{
	const struct binary_health *previous = NULL;

	for (int named = 0; named < BINARIES_NAMED; named++) {
		const struct binary_health *worst = NULL;

		vector_for_each(binary, &checkup->binaries) {
			const uint64_t count = binary->cut_stacks[health];
			const bool comes_later =
				!previous || count < previous->cut_stacks[health] ||
				(count == previous->cut_stacks[health] && binary > previous);

			if (comes_later &&
			    count > (worst ? worst->cut_stacks[health] : problem->samples / 100))
				worst = binary;
		}
		if (!worst)
			break;
		strbuf_addf(&problem->text, "%s %s (%.1f%%)", previous ? "," : " They end in",
			    binary_health_name(worst),
			    percent_of(worst->cut_stacks[health], checkup->samples));
		previous = worst;
	}
	strbuf_repeat(&problem->text, '.', previous != NULL);
}

static const char *remedy_for_stacks(const struct checkup *checkup, enum stack_health health)
{
	switch (health) {
	case HEALTH_BINARY_MISSING:
		return reason_of_user_binary(DSO_MISSING).remedy;
	case HEALTH_NO_RULE:
		return "Build that code with -fasynchronous-unwind-tables or -fno-omit-frame-pointer, or "
		       "install its debug info.";
	case HEALTH_NO_FRAME_POINTER:
		return "Rebuild that code with -fno-omit-frame-pointer, or record with --call-graph dwarf.";
	case HEALTH_USER_PART_LOST:
		return "'perfscope report --stats=ud' gives the likely cause; a larger -m prevents losses.";
	case HEALTH_DEPTH_LIMIT:
		if (checkup->has_lbr_stacks)
			return "Read with --stitch-lbr, or record with --call-graph dwarf.";
		return checkup->has_unwound_stacks
			       ? "Read with a larger --max-stack."
			       : "Raise kernel.perf_event_max_stack, and read with a larger --max-stack.";
	default:
		return "";
	}
}

static void find_cut_stacks(struct problems *problems, const struct checkup *checkup)
{
	for (enum stack_health health = 0; health < HEALTH_COUNT; health++) {
		const uint64_t samples = checkup->stacks[health];

		if (!stack_health_is_cut(health) || !is_notable(checkup, samples))
			continue;

		const struct label label = stack_health_label(health);
		struct problem *problem = add_problem(problems, label.key, samples,
						      remedy_for_stacks(checkup, health));

		strbuf_addf(&problem->text, "%.1f%% of the stacks are cut short: %s.",
			    percent_of(samples, checkup->samples), label.text);
		if (health == HEALTH_COPY_TOO_SMALL)
			explain_copy(problem, checkup);
		name_culprits(problem, checkup, health);
	}
}

/* Binaries that lack names for one reason make one problem. */
static void find_unnamed_like(struct problems *problems, const struct checkup *checkup,
			      struct reason reason)
{
	AUTO_STRBUF struct strbuf names = { 0 };
	uint64_t most = 0, total = 0;
	size_t count = 0;

	vector_for_each(binary, &checkup->binaries) {
		if (!binary->unnamed_samples || !reason_equal(reason_of(binary->dso), reason))
			continue;
		if (count++ < BINARIES_NAMED)
			strbuf_addf(&names, "%s%s", count > 1 ? ", " : "",
				    binary_health_name(binary));
		most = MAX(most, binary->unnamed_samples);
		total += binary->unnamed_samples;
	}
	if (!is_notable(checkup, total))
		return;
	if (count > BINARIES_NAMED)
		strbuf_addf(&names, " and %zu more", count - BINARIES_NAMED);

	/* One sample can pass through several of them, so their counts cannot be added. */
	struct problem *problem = add_problem(problems, "unnamed_frames", most, reason.remedy);

	strbuf_addf(&problem->text, "%s%.1f%% of the samples have frames without names in %s: %s.",
		    count > 1 ? "At least " : "", percent_of(most, checkup->samples),
		    strbuf_text(&names), reason.label.text);
}

static void find_unnamed(struct problems *problems, const struct checkup *checkup)
{
	AUTO_VECTOR VECTOR(struct reason) seen = { 0 };

	vector_for_each(binary, &checkup->binaries) {
		if (!binary->unnamed_samples)
			continue;

		const struct reason reason = reason_of(binary->dso);
		bool is_new = true;

		vector_for_each(earlier, &seen)
			is_new &= !reason_equal(*earlier, reason);
		if (!is_new)
			continue;
		vector_push(&seen, reason);
		find_unnamed_like(problems, checkup, reason);
	}
}

static int compare_problems(const void *left, const void *right)
{
	const struct problem *a = left, *b = right;

	if (a->samples != b->samples)
		return COMPARE(b->samples, a->samples);
	return memcmp(a->text.bytes, b->text.bytes, MIN(a->text.length, b->text.length));
}

void problems_find(struct problems *problems, const struct checkup *checkup)
{
	find_damage(problems, checkup);
	find_too_few(problems, checkup);
	find_missing_samples(problems, checkup);

	const size_t general = problems->list.count;

	find_cut_stacks(problems, checkup);
	find_unnamed(problems, checkup);
	if (problems->list.count > general)
		qsort(problems->list.items + general, problems->list.count - general,
		      sizeof(struct problem), compare_problems);
}

void problems_deinit(struct problems *problems)
{
	vector_for_each(problem, &problems->list) {
		strbuf_deinit(&problem->text);
		strbuf_deinit(&problem->remedy);
	}
	vector_deinit(&problems->list);
}
