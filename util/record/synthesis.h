/* Records made up by the recorder, for what the kernel does not report. */
#pragma once

#include "util/data/record.h"

#include <sys/types.h>

struct synthesis {
	struct strbuf *records;
	uint64_t fields; /* any event's sample_type, which lays out each trailer */
	bool data_maps, stack_maps, namespaces;
	bool no_tasks, no_maps;
};

/* A running process: its threads, their names and its maps. Nothing if it has ended. */
void synthesize_process(const struct synthesis *synthesis, pid_t pid);

/* Does nothing unless `namespaces` is set. */
void synthesize_namespaces(const struct synthesis *synthesis, pid_t pid, pid_t tid);

/* The id and path of each cgroup that exists. */
MUST_CHECK struct error *synthesize_cgroups(const struct synthesis *synthesis);

/* A record of the kernel's, in effect from the start. A `pid` other than 0 is a map's new process.
 */
void synthesize_again(const struct synthesis *synthesis, const struct record *record, pid_t pid);

/* Of a thread that was running already. */
void synthesize_fork(const struct synthesis *synthesis, pid_t pid, pid_t tid, pid_t parent);
void synthesize_comm(const struct synthesis *synthesis, pid_t pid, pid_t tid, const char *name);
void synthesize_kernel_map(const struct synthesis *synthesis, const char *name, uint64_t start,
			   uint64_t length, uint64_t page_offset);

/* Records that found a ring full, and samples that the kernel gave up for another reason. */
void synthesize_lost(const struct synthesis *synthesis, const struct sample_id *at, uint64_t count);
void synthesize_lost_samples(const struct synthesis *synthesis, const struct sample_id *at,
			     uint64_t count);
