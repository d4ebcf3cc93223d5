/* Threads and their names. Both last as long as their machine; a reused tid is a new thread. */
#pragma once

#include "util/machine/jit-code.h"

#include <bsd/sys/queue.h>

/*
 * One name of a thread. Keep the pointer rather than the text: the first real name of an unnamed
 * thread replaces ":tid" in place.
 */
struct comm {
	const char *text;    /* printable, and pooled: equal names are equal pointers */
	uint64_t start_time; /* 0 if it had the name before the recording */
	bool is_placeholder;
	struct comm *previous;
};

/* What the threads of a process share. */
struct process {
	int32_t pid;
	struct maps maps;
	/*
	 * The image that an exec is replacing. Until the thread is back in user mode, its
	 * registers and user callchain still belong to this one.
	 */
	struct maps leaving;
	struct jit_code jit;
	struct dso *program; /* NULL if unknown */
	const struct process *forked_from;
	struct dso *parents_jit_map; /* as at the fork, since its pid may be used again */
	bool has_jit_memory;	     /* some map has a jit_pid */
	bool asks_jit_maps; /* to find a map, which is then for the machine's own thread alone */

	uint32_t live_threads;
	size_t maps_at_end; /* 0 unless it is among the ended processes that still have maps */
	TAILQ_ENTRY(process) among_ended;
};

struct thread {
	int32_t pid, tid;
	int32_t parent_pid, parent_tid; /* -1 if its fork was not recorded */
	uint32_t index;	  /* in order of creation, from 0: for arrays of per-thread data */
	bool is_subject;  /* it was running, and the user asked to have it recorded */
	bool in_workload; /* it is such a thread or the recorded command, or descends from one */
	bool exited;
	uint64_t start_time; /* 0 unless it was forked during the recording */
	uint64_t exit_time;  /* if it has exited */
	struct comm *comm;   /* the name that it has now */
	struct process *process;
};
