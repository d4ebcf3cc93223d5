#include "util/events/sampling.h"

#include "util/events/registers.h"
#include "util/events/stack-choice.h"
#include "util/events/system.h"

#include <time.h>

#define DEFAULT_STACK_SIZE 8192

#define BASIC_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

static struct error *limit_frequency(uint64_t *frequency, bool strict, struct notes *notes)
{
	const uint64_t highest =
		(uint64_t)system_number(INT32_MAX, "/proc/sys/kernel/perf_event_max_sample_rate");

	if (*frequency > highest && *frequency != FREQUENCY_HIGHEST) {
		AUTO_FREE char *reason =
			xasprintf("%" PRIu64 " Hz passes the highest sample rate, %" PRIu64
				  " Hz (sysctl kernel.perf_event_max_sample_rate raises it)",
				  *frequency, highest);

		if (strict)
			return error_new(ERR_UNSUPPORTED, "%s; use -F max", reason);
		notes_add(notes, NOTE_WARNING, "%s; sampling at that rate", reason);
	}
	*frequency = MIN(*frequency, highest);
	return NULL;
}

static struct error *set_rate(struct event_attr *attr, const struct sampling_options *options,
			      struct notes *notes)
{
	const bool every_time =
		attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;

	if (options->no_samples) {
		attr->sample_period = 0;
		attr->flags &= ~ATTR_FREQ;
		return NULL;
	}
	if (!attr->sample_period && options->period) {
		attr->sample_period = options->period;
	} else if (!attr->sample_period && every_time && !options->frequency) {
		attr->sample_period = 1;
	} else if (!attr->sample_period) {
		attr->sample_period = options->frequency ? options->frequency : DEFAULT_FREQUENCY;
		attr->flags |= ATTR_FREQ;
	}
	/* Given this field and a fixed period, the kernel samples every software event. */
	if (toggle_or(options->with_period, attr->flags & ATTR_FREQ || attr->sample_period == 1))
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (attr->flags & ATTR_FREQ)
		return limit_frequency(&attr->sample_period, options->strict_frequency, notes);
	return NULL;
}

static struct stack_sampling call_graph_of(const struct request *request,
					   const struct sampling_options *options)
{
	struct stack_sampling graph =
		request->call_graph.mode ? request->call_graph : options->call_graph;

	if (!graph.mode)
		graph.mode = options->wants_stacks ? STACKS_FP : STACKS_NONE;
	if (request->call_graph.stack_size)
		graph.stack_size = request->call_graph.stack_size;
	if (request->call_graph.max_depth)
		graph.max_depth = request->call_graph.max_depth;
	if (options->kernel_stacks_only && graph.mode != STACKS_NONE)
		return (struct stack_sampling){ STACKS_FP, .max_depth = graph.max_depth };
	return graph;
}

/* 0 stands for the usual limit. Readers need any other, to tell which stacks it cut. */
static uint16_t unusual_depth_limit(void)
{
	const int64_t limit = system_number(0, "/proc/sys/kernel/perf_event_max_stack");

	return limit == PERF_MAX_STACK_DEPTH ? 0 : (uint16_t)MIN(limit, UINT16_MAX);
}

static void copy_stacks(struct event_attr *attr, uint32_t size)
{
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user |= registers_general_mask() | registers_vector_length_mask();
	attr->sample_stack_user = size;
}

void request_unwind(struct request *request, uint32_t size)
{
	copy_stacks(&request->attr, size);
	request->unwinds = true;
}

static struct error *set_call_graph(struct request *request, struct stack_sampling graph,
				    bool with_user_part)
{
	struct event_attr *attr = &request->attr;

	if ((graph.mode == STACKS_DWARF || graph.mode == STACKS_UNWIND) &&
	    !registers_general_mask())
		return error_new(ERR_UNSUPPORTED,
				 "this architecture's registers are not known; use -g");
	if (graph.mode == STACKS_NONE)
		return NULL;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = graph.max_depth ? graph.max_depth : unusual_depth_limit();
	if (graph.defer)
		attr->flags |= ATTR_DEFER_CALLCHAIN;
	if (graph.mode == STACKS_FP && with_user_part) {
		attr->sample_regs_user |= registers_leaf_caller_mask();
	} else if (graph.mode == STACKS_DWARF) {
		attr->flags |= ATTR_EXCLUDE_CALLCHAIN_USER;
		copy_stacks(attr, graph.stack_size ?: DEFAULT_STACK_SIZE);
	} else if (graph.mode == STACKS_UNWIND) {
		request_unwind(request, graph.stack_size ?: UNWOUND_STACK_SIZE);
	} else if (graph.mode == STACKS_LBR) {
		if (attr->branch_sample_type)
			return error_new(ERR_USAGE, "--call-graph lbr excludes -b and -j");
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
					   PERF_SAMPLE_BRANCH_NO_CYCLES |
					   PERF_SAMPLE_BRANCH_NO_FLAGS;
	}
	return NULL;
}

static void set_fields(struct event_attr *attr, const struct sampling_options *options,
		       const struct target *target)
{
	const bool is_tracepoint = attr->type == PERF_TYPE_TRACEPOINT;
	const struct {
		bool wanted;
		uint64_t fields;
	} choices[] = {
		{ true, BASIC_FIELDS },
		{ options->cpu || options->switches || target->kind == TARGET_CPUS,
		  PERF_SAMPLE_CPU },
		{ options->raw || is_tracepoint, PERF_SAMPLE_RAW | PERF_SAMPLE_CPU },
		{ options->data_address, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC },
		{ options->data_source, PERF_SAMPLE_DATA_SRC },
		{ options->physical_address, PERF_SAMPLE_PHYS_ADDR },
		{ options->weight, PERF_SAMPLE_WEIGHT_STRUCT },
		{ options->data_page_size, PERF_SAMPLE_DATA_PAGE_SIZE },
		{ options->code_page_size, PERF_SAMPLE_CODE_PAGE_SIZE },
		{ options->cgroups, PERF_SAMPLE_CGROUP },
		{ options->transaction, PERF_SAMPLE_TRANSACTION },
		{ attr->branch_sample_type != 0, PERF_SAMPLE_BRANCH_STACK },
		{ attr->sample_regs_user != 0, PERF_SAMPLE_REGS_USER },
		{ attr->sample_regs_intr != 0, PERF_SAMPLE_REGS_INTR },
		{ attr->sample_stack_user != 0, PERF_SAMPLE_STACK_USER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
		if (choices[i].wanted)
			attr->sample_type |= choices[i].fields;
	}
}

static void set_privilege(struct request *request, const struct sampling_options *options)
{
	uint64_t *flags = &request->attr.flags;

	if (options->all_user || options->all_kernel) {
		*flags &= ~(ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL);
		*flags |= options->all_user ? ATTR_EXCLUDE_KERNEL : ATTR_EXCLUDE_USER;
		request->privilege_chosen = true;
	}
	if (options->user_stacks_only)
		*flags |= ATTR_EXCLUDE_CALLCHAIN_KERNEL;
	if (options->kernel_stacks_only)
		*flags |= ATTR_EXCLUDE_CALLCHAIN_USER;
}

static struct error *configure_samples(struct request *request,
				       const struct sampling_options *options,
				       const struct target *target, struct notes *notes)
{
	struct event_attr *attr = &request->attr;

	attr->branch_sample_type =
		options->branch_filter | (options->any_branch ? PERF_SAMPLE_BRANCH_ANY : 0);
	attr->sample_regs_user = options->user_registers;
	attr->sample_regs_intr = options->interrupt_registers;
	/* The term max-stack limits the kernel's walk, so alone it asks for that. */
	if (request->call_graph.max_depth && !request->call_graph.mode && !options->call_graph.mode)
		request->call_graph.mode = STACKS_FP;
	TRY(set_rate(attr, options, notes));
	TRY(set_call_graph(request, call_graph_of(request, options), !options->kernel_stacks_only));
	/* --stitch-lbr needs to know where in the ring of registers a stack ends. */
	if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
		attr->branch_sample_type |= PERF_SAMPLE_BRANCH_HW_INDEX;
	set_fields(attr, options, target);
	return NULL;
}

/* With :S the leader samples for its group, so its attribute describes the members' samples. */
static struct error *count_with_leader(struct request *member, struct request *leader)
{
	struct event_attr *attr = &member->attr;

	if (attr->sample_period)
		return error_new(ERR_USAGE, "event '%s': with :S, only a group's leader has a rate",
				 member->name);
	leader->attr.read_format |= PERF_FORMAT_GROUP;
	attr->read_format |= PERF_FORMAT_GROUP;
	attr->sample_type = leader->attr.sample_type;
	attr->sample_regs_user = leader->attr.sample_regs_user;
	attr->sample_regs_intr = leader->attr.sample_regs_intr;
	attr->sample_stack_user = leader->attr.sample_stack_user;
	attr->branch_sample_type = leader->attr.branch_sample_type;
	member->unwinds = leader->unwinds;
	return NULL;
}

static struct error *configure_events(struct requests *requests,
				      const struct sampling_options *options,
				      const struct target *target, struct notes *notes)
{
	struct request *leader = requests->list.items;

	vector_for_each(request, &requests->list) {
		if (!request->is_member)
			leader = request;
		if (request->is_member && leader->attr.sample_type & PERF_SAMPLE_READ)
			TRY(count_with_leader(request, leader));
		else
			TRY(configure_samples(request, options, target, notes));
		set_privilege(request, options);
	}
	return NULL;
}

/* Maps and tasks must be followed on every CPU, and from before the first sample. */
static bool needs_own_tracker(const struct requests *requests, const struct target *target,
			      bool delayed)
{
	return delayed || target->kind == TARGET_CPUS || target->chosen_cpus.list.count ||
	       requests->list.items[0].cpu_list;
}

static struct request *add_tracker(struct requests *requests)
{
	struct request *tracker =
		requests_add(requests, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, "dummy:u");

	tracker->attr.sample_period = 1;
	tracker->attr.sample_type = BASIC_FIELDS;
	tracker->attr.flags = ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV;
	tracker->only_tracks = true;
	return tracker;
}

/* perf's unwinder reaches .eh_frame through the data maps. */
static bool needs_data_maps(const struct requests *requests)
{
	vector_for_each(request, &requests->list) {
		if (request->attr.sample_stack_user && !request->unwinds)
			return true;
	}
	return requests_sample(requests, PERF_SAMPLE_ADDR);
}

static void set_tracking(struct request *tracker, const struct requests *requests,
			 const struct sampling_options *options, const struct target *target)
{
	uint64_t *flags = &tracker->attr.flags;

	*flags |= ATTR_MMAP | ATTR_MMAP2 | ATTR_COMM | ATTR_COMM_EXEC | ATTR_TASK;
	if (!options->no_bpf)
		*flags |= ATTR_KSYMBOL;
	if (options->cgroups)
		*flags |= ATTR_CGROUP;
	if (options->namespaces)
		*flags |= ATTR_NAMESPACES;
	if (options->switches)
		*flags |= ATTR_CONTEXT_SWITCH;
	if (toggle_or(options->with_data_maps, options->data_maps || needs_data_maps(requests))) {
		*flags |= ATTR_MMAP_DATA;
	} else if (requests_unwind(requests) && target->kind != TARGET_CPUS) {
		*flags |= ATTR_MMAP_DATA;
		tracker->only_stack_maps = true;
	}
	if (options->call_graph.defer)
		*flags |= ATTR_DEFER_OUTPUT;
}

static void set_common(struct request *request, const struct requests *requests,
		       const struct sampling_options *options)
{
	struct event_attr *attr = &request->attr;

	attr->size = requests_attr_size(requests);
	attr->read_format |= PERF_FORMAT_ID | FORMAT_LOST;
	/* perf finds the id of a READ record behind these two. */
	if (options->thread_counts || options->running_time)
		attr->read_format |=
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	if (options->thread_counts && !request->only_tracks)
		attr->flags |= ATTR_INHERIT_STAT;
	attr->wakeup_events = options->unbuffered;
	attr->flags |= ATTR_SAMPLE_ID_ALL;
	/* One layout of trailer then serves all the records that the recorder makes up. */
	if (requests_sample(requests, PERF_SAMPLE_CPU))
		attr->sample_type |= PERF_SAMPLE_CPU;
	if (requests->list.count > 1 || options->identifier)
		attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
	/* Runtimes time their jitdumps by the monotonic clock. */
	attr->flags |= ATTR_USE_CLOCKID;
	attr->clockid = options->clock.chosen ? options->clock.id : CLOCK_MONOTONIC;
}

static void set_start(struct request *request, const struct target *target, bool delayed)
{
	uint64_t *flags = &request->attr.flags;

	/* A thread that starts meanwhile can have the event twice, which only its ids show. */
	if (target->inherit && target->processes.count)
		request->attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
	if (target->inherit)
		*flags |= ATTR_INHERIT;
	if (request->is_member)
		return;
	*flags |= ATTR_DISABLED;
	if (target->kind == TARGET_COMMAND && (!delayed || request->only_tracks))
		*flags |= ATTR_ENABLE_ON_EXEC;
}

static struct error *check_options(const struct sampling_options *options,
				   const struct target *target)
{
	if (options->thread_counts && (!target->inherit || target->kind == TARGET_CPUS))
		return error_new(ERR_USAGE,
				 "-s counts the new threads and children of a command or of -p, so "
				 "it goes with none of -a, -C, -G, -i, -t and --per-thread");
	if (options->period && options->frequency)
		return error_new(ERR_USAGE, "-c and -F exclude each other");
	if (options->no_samples && (options->period || options->frequency))
		return error_new(ERR_USAGE, "-n goes with neither -c nor -F");
	if (options->all_user && options->all_kernel)
		return error_new(ERR_USAGE, "--all-user and --all-kernel exclude each other");
	if (options->user_stacks_only && options->kernel_stacks_only)
		return error_new(ERR_USAGE,
				 "--user-callchains and --kernel-callchains exclude each other");
	if (options->with_time == TOGGLE_OFF)
		return error_new(ERR_USAGE, "samples always have times, which put them in order");
	return NULL;
}

struct error *sampling_configure(struct requests *requests, const struct sampling_options *options,
				 const struct target *target, bool delayed, struct notes *notes)
{
	TRY(check_options(options, target));
	TRY(configure_events(requests, options, target, notes));
	if (options->call_graph.defer && requests_unwind(requests))
		return error_new(ERR_USAGE,
				 "one recording cannot both unwind stacks and defer them");
	if (options->wants_stacks && !options->call_graph.mode && !options->kernel_stacks_only &&
	    !options->no_samples)
		stack_choice_make(requests, target, notes);
	set_tracking(needs_own_tracker(requests, target, delayed || options->may_pause)
			     ? add_tracker(requests)
			     : requests->list.items,
		     requests, options, target);
	vector_for_each(request, &requests->list) {
		set_common(request, requests, options);
		set_start(request, target, delayed);
	}
	return NULL;
}

void requests_stop_tracking(struct requests *requests)
{
	const uint64_t tracking = ATTR_MMAP | ATTR_MMAP2 | ATTR_MMAP_DATA | ATTR_TASK | ATTR_COMM |
				  ATTR_COMM_EXEC | ATTR_KSYMBOL | ATTR_CONTEXT_SWITCH |
				  ATTR_CGROUP | ATTR_INHERIT_STAT;

	if (requests_tracker(requests)->only_tracks) {
		vector_deinit(&vector_last(&requests->list)->ids);
		requests->list.count--;
	}
	vector_for_each(request, &requests->list)
		request->attr.flags &= ~tracking;
}
