/* The kernel's counters for some requests and a target: laid out once, and opened for each run. */
#pragma once

#include "util/stat/choice.h"
#include "util/stat/counts.h"

struct counter_set {
	struct counts counts; /* its events match the requests, place for place */
	struct requests requests;
	struct target target;
	struct notes *notes;

	VECTOR(struct open_counter) open;  /* one for each of the counts' counters */
	VECTOR(struct counter_plan) plans; /* one for each request */
};

/*
 * With `each_thread`, a target of whole CPUs becomes all the threads that exist. The set starts
 * zeroed.
 */
MUST_CHECK struct error *counter_set_init(struct counter_set *set,
					  const struct count_choice *choice,
					  const struct target_options *target, bool has_command,
					  bool each_thread, struct notes *notes);
void counter_set_deinit(struct counter_set *set);

/*
 * Opens them stopped and at zero, and adapts the requests to what the kernel allows. `command` is
 * the forked command. With `on_exec` its counters start at its exec, which counter_set_switch()
 * then leaves to them.
 */
MUST_CHECK struct error *counter_set_open(struct counter_set *set, pid_t command, bool on_exec);
void counter_set_close(struct counter_set *set);

/* After the first opening: opens again, with more counters, if the target has gained threads. */
MUST_CHECK struct error *counter_set_take_in_new_threads(struct counter_set *set);

void counter_set_switch(struct counter_set *set, bool on, bool but_those_on_exec);

/* Brings the counts up to date. The tool counts come from the round. */
void counter_set_read(struct counter_set *set, const struct count_round *round);
