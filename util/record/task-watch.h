/*
 * For a recording of context switches: notes when it ran, and looks in /proc at the tasks that stay
 * off the CPU. That costs nothing for short waits, unlike a tracepoint on each system call.
 */
#pragma once

#include "util/events/request.h"
#include "util/events/target.h"
#include "util/record/blocked-call.h"
#include "util/record/command-lines.h"
#include "util/record/quotas.h"
#include "util/record/sample-clock.h"

struct watched_task;

/* A zeroed one does nothing. Its functions add their notes to `records`. */
struct task_watch {
	const struct target *target;
	bool has_clock;
	bool follows_waits;
	uint32_t switch_event; /* its index, if it does */
	struct sample_clock clock;
	struct table by_tid;
	VECTOR(struct watched_task *) waiting; /* not looked at since they last left a CPU */
	struct socket_names sockets;
	struct quotas quotas;
	struct command_lines command_lines;
	size_t ended_subjects;
};

/* For requests that have been opened. */
void task_watch_init(struct task_watch *watch, const struct requests *requests,
		     const struct target *target);
void task_watch_deinit(struct task_watch *watch);

/* Once the events are on, unless a command's exec starts them. */
void task_watch_start(struct task_watch *watch, struct strbuf *records);
void task_watch_end(struct task_watch *watch, struct strbuf *records);

void task_watch_see(struct task_watch *watch, const struct record *record);

/* After each turn over the rings. */
void task_watch_look(struct task_watch *watch, struct strbuf *records);

/* Whether the whole machine is recorded for the sake of some threads, and all have ended. */
bool task_watch_is_over(struct task_watch *watch);
