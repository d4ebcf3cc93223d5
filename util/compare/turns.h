/* The order of the runs, and when to stop. A round is one run of each side. */
#pragma once

#include "util/compare/comparison.h"

#define FIRST_LOOK 5 /* rounds */
#define MOST_ROUNDS 1280

/* The part of FALSE_ALARM_CHANCE that the looks on the way leave for the end. */
#define LAST_LOOK_CHANCE (FALSE_ALARM_CHANCE / 2)

enum stop_reason {
	STOPPED_AS_TOLD, /* the number of runs was given */
	STOPPED_WHEN_CLEAR,
	STOPPED_AT_BUDGET,
};

/* ABBA BAAB BAAB ABBA...: in the Thue-Morse order, a steady drift favours neither side. */
static inline enum side side_of_turn(size_t turn)
{
	return __builtin_parityll(turn) ? AFTER : BEFORE;
}

/* What a look after so many rounds may spend: 0 if none is due. All sum to LAST_LOOK_CHANCE. */
double look_chance(size_t rounds);

/*
 * Whether more runs could add little: no function can hide a change as large as the largest found,
 * or as `enough` percent of the total.
 */
bool comparison_is_clear(const struct run_comparison *comparison, double enough);
