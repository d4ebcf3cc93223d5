/* The events to be opened: their attributes, and what may change if the kernel refuses them. */
#pragma once

#include "util/base/arena.h"
#include "util/data/event.h"
#include "util/events/options.h"

#include <sys/types.h>

#define HIGHEST_PRECISION 3
#define ATTR_NAMESPACES BIT(28)

struct event_cgroup {
	const char *name; /* as given */
	int fd;
};

struct request {
	struct event_attr attr;
	const char *name;
	const char *tracepoint; /* "system:name", or NULL */
	const char *filter;	/* a tracepoint's, or NULL */
	const char *pmu;	/* the name of its PMU, or NULL */
	const char *cpu_list;	/* the CPUs that its PMU serves, maybe none; NULL for all */
	bool continues_split;	/* it is the previous request, for another kind of core */
	const char *group_name; /* set in the leader of a group */
	bool is_member;		/* of the group that the nearest earlier non-member leads */
	const struct event_cgroup *cgroup; /* or NULL */
	struct stack_sampling call_graph;  /* if set, overrides the command line's */

	const char *unit; /* of its counts, if its PMU names one */
	double scale;	  /* from a count to that unit; 0 for none */

	bool is_counter;	  /* it is read, and never sampled */
	bool only_tracks;	  /* it has no samples, and follows maps and tasks on every CPU */
	bool only_stack_maps;	  /* of its data maps, only those of stacks are wanted */
	bool unwinds;		  /* the recorder turns its stack copies into chains */
	bool highest_precision;	  /* lower precise_ip until the kernel agrees */
	bool privilege_chosen;	  /* :u or :k was given, so neither may be changed */
	bool guests_chosen;	  /* by :G or :H, or after a refusal */
	bool needs_kernel;	  /* it only ever fires in the kernel */
	uint64_t optional_fields; /* PERF_SAMPLE_* to do without, if they are not allowed */

	VECTOR(uint64_t) ids; /* once opened */
};

/* Each -G's list, joined, and how many events stood before the last; 0 stands for all. */
struct cgroup_wish {
	const char *names;
	size_t count;
};

struct requests {
	VECTOR(struct request) list;
	bool may_unwind; /* -g asked for their frame pointers, and unwinding is affordable too */
	struct cgroup_wish cgroup_wish;
	VECTOR(int) cgroup_fds;
	unsigned ring_factor; /* if -g added short copies: how many times larger that makes rings */
	bool takes_tool_counts; /* as dummy events of their names */
	struct arena arena;
};

void requests_deinit(struct requests *requests);

/* The copy shares the original's text, so that must outlive it. */
struct requests requests_copy(const struct requests *requests);

/* Adds the open requests to the events, so that their records can be decoded. */
MUST_CHECK struct error *requests_to_events(const struct requests *requests, struct events *events);

/* As event_open(). The request's cgroup, if it has one, takes the place of `tid`. */
int request_open(const struct request *request, pid_t tid, int cpu, int group_fd);

struct cursor request_ids(const struct request *request);

/* The result is good until the next one is added. */
struct request *requests_add(struct requests *requests, uint32_t type, uint64_t config,
			     const char *name_format, ...) PRINTF_LIKE(4);

/* The size of attribute that holds all of them, and no more, since older readers refuse more. */
uint32_t requests_attr_size(const struct requests *requests);

/* Whether any of them samples one of these PERF_SAMPLE_* fields. */
bool requests_sample(const struct requests *requests, uint64_t fields);

bool requests_unwind(const struct requests *requests);

/* The one that brings the records of maps and tasks. */
const struct request *requests_tracker(const struct requests *requests);

/* Its counts come with its leader's samples, and it has none of its own. */
static inline bool request_only_counts(const struct request *request)
{
	return request->is_member && request->attr.read_format & PERF_FORMAT_GROUP;
}

static inline void request_set_precision(struct request *request, unsigned precision)
{
	request->attr.flags &= ~ATTR_PRECISE_MASK;
	request->attr.flags |= (uint64_t)precision << ATTR_PRECISE_SHIFT;
}
