/*
 * What a recorder of context switches found out beside its events. Like a note on a file, a note on
 * tasks is a BUILD_ID record of no CPU mode, which perf passes over.
 */
#pragma once

#include "util/data/record.h"

enum task_note_kind {
	TASK_NOTE_START = 1, /* the events were on from `time` */
	TASK_NOTE_END,	     /* until `time` */
	TASK_NOTE_SUBJECT,   /* a running thread that the user asked to have recorded */
	TASK_NOTE_CALL,	     /* between `since` and `time`, the thread was in a system call */
	TASK_NOTE_CGROUP,    /* at `time`, the thread was in `cgroup` */
	TASK_NOTE_THROTTLE,  /* between `since` and `time`, a throttling of `cgroup` ended */
	TASK_NOTE_COMMAND,   /* at `time`, an exec with the words in `object`; empty if not kept */
};

struct task_note {
	uint32_t kind;
	int32_t pid, tid;
	uint32_t cgroup;      /* the recorder's number for one under a CPU quota; 0 for any other */
	uint64_t since, time; /* by the samples' clock */
	uint64_t throttled;   /* nanoseconds, summed over the CPUs */
	uint64_t quota, period;	   /* nanoseconds */
	const char *name, *object; /* a call and its file or peer; or the cgroup with the quota */
};

/* The texts may be NULL. */
void task_note_pack(struct strbuf *out, const struct task_note *note);

/* False for any other record. The texts point into the record, and are not yet printable. */
bool task_note_read(const struct record *record, struct task_note *note);
