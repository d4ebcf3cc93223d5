/* The recorded system as it is at the current record: threads, their names and their maps. */
#pragma once

#include "util/data/recording.h"
#include "util/machine/exits.h"
#include "util/machine/string-pool.h"
#include "util/machine/task-notes.h"

#define RECENT_THREADS 4096

struct machine {
	struct dsos *dsos;
	struct notes *notes;
	bool has_monotonic_clock; /* as jitdump files have */
	struct string_pool comms;
	VECTOR(struct thread *) threads; /* all that ever were, by index */
	struct table thread_of_tid;
	struct thread *recent[RECENT_THREADS]; /* by the low bits of the tid */
	VECTOR(struct process *) processes;
	struct exits exits;
	struct map_store store;
	struct table jit_aliases; /* of struct map */
	struct table shared_files;
	struct table cgroup_of_id; /* printable paths */
	struct task_notes task_notes;

	const struct map *kernel;
	struct maps
		modules; /* and BPF programs: tried before the kernel, whose extent is unreliable */
	const struct map *guest_kernel;
	uint64_t kernel_version; /* changes with the three above */

	/*
	 * For a sample whose process changed its maps before the user part came: for each value of
	 * the chain, the user map that held it then.
	 */
	VECTOR(const struct map *) joined_maps;
	struct arena arena;
};

void machine_init(struct machine *machine, struct dsos *dsos, const struct recording *recording);
void machine_deinit(struct machine *machine);

/* Takes in a COMM, FORK, EXIT, MMAP, MMAP2, KSYMBOL or CGROUP record, or a note on tasks. */
void machine_apply(struct machine *machine, const struct record *record);

/* The thread that has this tid now, made if need be. `pid` may be -1 if unknown. */
struct thread *machine_thread(struct machine *machine, int32_t pid, int32_t tid);
struct thread *machine_find_thread(const struct machine *machine, int32_t tid);

/* The sample's thread, with its maps brought up to the sample's time. */
struct thread *machine_thread_of_sample(struct machine *machine, const struct sample *sample);

/* What machine_thread_of_sample() would give, if it plainly would change nothing. Else NULL. */
static inline struct thread *machine_settled_thread(const struct machine *machine,
						    const struct sample_id *at)
{
	struct thread *thread = machine->recent[(uint32_t)at->tid % RECENT_THREADS];

	if (!thread || thread->tid != at->tid || thread->pid != at->pid ||
	    thread->process->leaving.tree || thread->process->maps_at_end ||
	    jit_code_is_due(&thread->process->jit, at->time))
		return NULL;
	return thread;
}

/* NULL if nothing is mapped there. Only a user address needs a thread. */
const struct map *machine_find_map(const struct machine *machine, const struct thread *thread,
				   enum cpu_mode mode, uint64_t address);

/* For an address of no stated mode, such as a branch's: tries user maps, then the kernel's. */
enum cpu_mode machine_mode_of_address(const struct machine *machine, const struct thread *thread,
				      uint64_t address);
