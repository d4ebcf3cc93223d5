/*
 * The words with which the workload's processes were started. Those of other processes are left
 * alone, since a command line can hold a secret and recordings are passed on.
 */
#pragma once

#include "util/data/record.h"
#include "util/events/target.h"

struct pending_exec;

/* A zeroed one is empty. */
struct command_lines {
	VECTOR(struct pending_exec) pending;
};

void command_lines_deinit(struct command_lines *lines);

/* Takes in any record, and remembers an exec. */
void command_lines_see(struct command_lines *lines, const struct record *record);

/* Looks in /proc for the execs so far, and adds a note on each. */
void command_lines_note(struct command_lines *lines, const struct target *target,
			struct strbuf *records);
