/* What to watch and how to sample it. Zero means the default. */
#pragma once

#include "util/base/options.h"

enum stack_method {
	STACKS_UNSET,
	STACKS_NONE,
	STACKS_FP,
	STACKS_DWARF,
	STACKS_UNWIND, /* copies as for DWARF, which the recorder unwinds */
	STACKS_LBR,
};

struct stack_sampling {
	enum stack_method mode;
	uint32_t stack_size; /* the bytes that are copied */
	uint16_t max_depth;
	bool defer;
};

struct clock_choice {
	bool chosen;
	int32_t id;
};

struct target_options {
	bool all_cpus;
	bool whole_machine;		/* the threads given say only what the recording is about */
	const char *cpus, *pids, *tids; /* lists, or NULL */
	const char *user;
	bool children; /* those that the processes have already */
	enum toggle no_inherit;
	bool per_thread;
};

#define DEFAULT_FREQUENCY 4000
#define FREQUENCY_HIGHEST UINT64_MAX

struct sampling_options {
	uint64_t frequency, period;
	bool strict_frequency, no_samples;
	bool wants_stacks; /* -g, which --call-graph refines */
	struct stack_sampling call_graph;
	bool user_stacks_only, kernel_stacks_only;
	bool any_branch;
	uint64_t branch_filter;
	uint64_t user_registers, interrupt_registers;
	bool data_address, data_source, data_maps, physical_address, weight, raw, cpu;
	bool data_page_size, code_page_size, transaction, identifier;
	enum toggle with_period, with_time, with_data_maps;
	bool all_user, all_kernel;
	bool cgroups, namespaces, thread_counts, running_time;
	bool may_pause; /* sampling may be turned off on the way, and tracking must go on */
	bool switches, no_bpf, unbuffered;
	struct clock_choice clock;
};
