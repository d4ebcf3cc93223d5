#include "util/c2c/verdict.h"

/* The thresholds keep a stray or a missing sample from deciding. */
#define FEWEST_BY_OTHERS 3
#define OTHERS_ONE_IN 20
#define TIMER_OTHERS_ONE_IN 100
#define ALSO_WRITES_ONE_IN 10
#define FEWEST_EXPECTED 5.0
#define AVOIDS_BELOW 0.1
#define FEWEST_TIMER_WRITES 3
#define WORD_SIZE 8

static bool others_have(uint64_t all, uint64_t own, uint64_t one_in)
{
	return all - own >= FEWEST_BY_OTHERS && (all - own) * one_in >= all;
}

/* A thread that seldom comes matters too, if it does the writing or pays for it. */
static bool is_used_by_several(const struct line_part *part, bool is_estimate)
{
	const struct usage all = part->usage, own = users_busiest(&part->users, false)->usage;

	return others_have(all.samples, own.samples,
			   is_estimate ? TIMER_OTHERS_ONE_IN : OTHERS_ONE_IN) ||
	       others_have(all.writes, own.writes, 2) ||
	       others_have(all.contended, own.contended, 2);
}

/* How many of these samples the part would have if all threads used the line alike. */
static double expected_in(const struct line_part *part, const struct line_parts *line,
			  uint64_t samples)
{
	return (double)part->usage.samples * (double)samples / (double)line->usage.samples;
}

static bool avoids(double expected, uint64_t seen)
{
	return expected >= FEWEST_EXPECTED && (double)seen < AVOIDS_BELOW * expected;
}

/* Threads with too few samples each may have enough together. */
static bool others_avoid(const struct line_part *part, const struct line_parts *line)
{
	const struct user *owner = users_busiest(&part->users, false);
	const uint64_t elsewhere =
		line->usage.samples - users_usage_of(&line->users, owner).samples;

	return avoids(expected_in(part, line, elsewhere),
		      part->usage.samples - owner->usage.samples);
}

static bool may_overlap(const struct line_part *part, const struct user *user)
{
	return !part->size_is_known && user->first_offset / WORD_SIZE == part->offset / WORD_SIZE &&
	       user->last_offset / WORD_SIZE == part->offset / WORD_SIZE;
}

static uint64_t measure(struct usage usage, bool by_writes)
{
	return by_writes ? usage.writes : usage.samples;
}

/*
 * A thread that comes only for what the part's writer also writes, such as a flag beside its data
 * or a lock, would lose the line just the same without the part.
 */
static bool has_own_business(const struct line_part *part, const struct line_parts *line,
			     const struct user *user, bool by_writes)
{
	const struct user *writer = users_busiest(&part->users, true);
	uint64_t elsewhere = 0;

	vector_for_each(other, &line->parts) {
		const uint64_t writes = users_usage_of(&other->users, writer).writes;

		if (writes < FEWEST_BY_OTHERS || writes * ALSO_WRITES_ONE_IN < writer->usage.writes)
			elsewhere += measure(users_usage_of(&other->users, user), by_writes);
	}
	return elsewhere && elsewhere * OTHERS_ONE_IN >= measure(user->usage, by_writes);
}

/* Two threads that each write a part of their own take the line from each other, whoever reads. */
static double expected_writes(const struct line_part *part, const struct line_parts *line,
			      const struct user *user)
{
	const double expected = (double)part->usage.writes * (double)user->usage.writes /
				(double)line->usage.writes;

	return part->has_one_writer &&
			       avoids(expected, users_usage_of(&part->users, user).writes) &&
			       has_own_business(part, line, user, true)
		       ? expected
		       : 0;
}

static void find_avoiders(struct line_part *part, const struct line_parts *line,
			  struct verdict *verdict, double *strongest)
{
	const bool together = others_avoid(part, line);

	vector_for_each(user, &line->users.list) {
		double expected = expected_in(part, line, user->usage.samples);
		const uint64_t seen = users_usage_of(&part->users, user).samples;
		const bool stays_off = (avoids(expected, seen) || (together && !seen)) &&
				       has_own_business(part, line, user, false);

		if (!stays_off)
			expected = expected_writes(part, line, user);
		if (expected <= 0)
			continue;
		part->is_falsely_shared = true;
		verdict->is_likely =
			(verdict->is_likely || !verdict->avoided) && may_overlap(part, user);
		if (expected > *strongest) {
			*strongest = expected;
			verdict->avoided = part;
			verdict->avoider = user;
		}
	}
}

/* The part that the avoiding thread is on the line for: one of its own, if it has any. */
static const struct line_part *avoiders_part(const struct line_parts *line,
					     const struct verdict *verdict)
{
	const struct line_part *busiest = verdict->avoided;
	uint64_t most = 0;

	vector_for_each(part, &line->parts) {
		const struct usage usage = users_usage_of(&part->users, verdict->avoider);
		const uint64_t samples = usage.samples + usage.writes;

		if (part == verdict->avoided || !samples)
			continue;
		if (!most ||
		    (part->is_truly_shared == busiest->is_truly_shared ? samples > most
								       : !part->is_truly_shared)) {
			most = samples;
			busiest = part;
		}
	}
	return busiest;
}

static void complete_evidence(const struct line_parts *line, struct verdict *verdict)
{
	if (verdict->avoided) {
		verdict->writer = users_busiest(&verdict->avoided->users, true);
		verdict->avoiders_part = avoiders_part(line, verdict);
		verdict->avoider_writes =
			users_usage_of(&verdict->avoiders_part->users, verdict->avoider).writes;
	}
	if (verdict->shared) {
		vector_for_each(user, &verdict->shared->users.list)
			verdict->shared_writers += user->usage.writes > 0;
	}
}

static enum missing_evidence missing_evidence(const struct line_parts *line)
{
	if (usage_awaited(line->usage).samples < FEWEST_FOR_ESTIMATE)
		return MISSING_SAMPLES;
	if (line->users.list.count == 1)
		return MISSING_SECOND_THREAD;
	return line->usage.writes ? MISSING_WRITTEN_SAMPLES : MISSING_WRITES;
}

struct verdict verdict_of(struct line_parts *line, bool is_estimate)
{
	const uint64_t fewest_writes = is_estimate ? FEWEST_TIMER_WRITES : 1;
	struct verdict verdict = { .missing = missing_evidence(line) };
	double strongest = 0;

	if (is_estimate && verdict.missing == MISSING_SAMPLES)
		return verdict;
	vector_for_each(part, &line->parts) {
		if (part->usage.writes < fewest_writes)
			continue;
		part->is_truly_shared = is_used_by_several(part, is_estimate);
		part->has_one_writer =
			users_busiest(&part->users, true)->usage.writes == part->usage.writes;
		find_avoiders(part, line, &verdict, &strongest);
		if (part->is_truly_shared) {
			verdict.kind |= VERDICT_TRUE;
			if (!verdict.shared || part->usage.samples > verdict.shared->usage.samples)
				verdict.shared = part;
		}
		if (part->is_falsely_shared)
			verdict.kind |= VERDICT_FALSE;
	}
	complete_evidence(line, &verdict);
	return verdict;
}
