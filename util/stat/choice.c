#include "util/stat/choice.h"

#include "util/base/text.h"
#include "util/events/cgroup.h"
#include "util/events/event-syntax.h"
#include "util/events/event-terms.h"
#include "util/events/pmu.h"
#include "util/stat/counts.h"

#define DEFAULT_TASK_EVENTS "context-switches,cpu-migrations,page-faults,task-clock"
#define DEFAULT_CPU_EVENTS "context-switches,cpu-clock,cpu-migrations,page-faults"
#define DEFAULT_HARDWARE_EVENTS \
	"branch-misses,branches,cpu-cycles,instructions,stalled-cycles-frontend,stalled-cycles-backend"

static const char *const details[] = {
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
	 "iTLB-load-misses"),
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

/* The group that starts at `first` ends before the place returned. */
static size_t end_of_group(const struct requests *requests, size_t first)
{
	do
		first++;
	while (first < requests->list.count && requests->list.items[first].is_member);
	return first;
}

static bool needs_a_kind_of_core(const struct request *group, size_t size)
{
	bool has_hardware = false;

	for (size_t i = 0; i < size; i++) {
		if (group[i].pmu)
			return false;
		has_hardware |= attr_is_generic_hardware(&group[i].attr);
	}
	return has_hardware;
}

static struct request on_core(struct request request, const char *pmu, struct arena *arena)
{
	const int length = (int)strcspn(request.name, ":/");
	const char *rest = request.name + length;
	AUTO_FREE char *name = xasprintf("%s/%.*s/%s", pmu_name(pmu), length, request.name,
					 *rest == ':' ? rest + 1 : "");

	request.name = arena_strdup(arena, name);
	request.pmu = arena_strdup(arena, pmu_name(pmu));
	request.cpu_list = pmu_cpu_list(pmu, arena);
	if (attr_is_generic_hardware(&request.attr))
		event_set_generic(&request, pmu, request.attr.type, request.attr.config);
	else if (request.attr.type == PERF_TYPE_RAW)
		request.attr.type = pmu_type(pmu);
	return request;
}

/* A group lives on one PMU, and would pass over the other kinds of core. */
static void split_groups(struct requests *requests)
{
	AUTO_GLOB glob_t cores = pmus_of_hybrid_cores();

	if (!cores.gl_pathc || pmus_miss_a_cpu(&cores))
		return;

	const struct requests given = *requests;

	memset(&requests->list, 0, sizeof(requests->list));
	for (size_t first = 0, end; first < given.list.count; first = end) {
		end = end_of_group(&given, first);

		const bool splits = needs_a_kind_of_core(&given.list.items[first], end - first);

		for (size_t core = 0; core < (splits ? cores.gl_pathc : 1); core++) {
			for (size_t i = first; i < end; i++)
				vector_push(&requests->list,
					    splits ? on_core(given.list.items[i],
							     cores.gl_pathv[core], &requests->arena)
						   : given.list.items[i]);
		}
	}
	free(given.list.items);
}

static bool is_pmu_named(const char *pmu, const char *name)
{
	return text_equal(pmu, name) ||
	       (text_starts_with(pmu, "cpu_") && text_equal(pmu + strlen("cpu_"), name));
}

/* Drops the other kinds of core, and the other parts of what was split over PMUs. */
static struct error *keep_pmu(struct requests *requests, const char *name, size_t *named)
{
	AUTO_GLOB glob_t cores = pmus_of_hybrid_cores();
	struct request *list = requests->list.items;
	size_t kept = 0, kept_named = 0;
	bool found = false;

	for (size_t i = 0; i < requests->list.count; i++) {
		bool is_part = list[i].continues_split ||
			       (i + 1 < requests->list.count && list[i + 1].continues_split);

		for (size_t core = 0; list[i].pmu && core < cores.gl_pathc; core++)
			is_part |= text_equal(list[i].pmu, pmu_name(cores.gl_pathv[core]));
		if (list[i].pmu && is_pmu_named(list[i].pmu, name))
			found = true;
		else if (is_part)
			continue;
		kept_named += i < *named;
		list[kept] = list[i];
		list[kept++].continues_split = false;
	}
	requests->list.count = kept;
	*named = kept_named;
	return found ? NULL : error_new(ERR_USAGE, "none of the events is of a PMU '%s'", name);
}

static void configure(struct request *request, const struct count_choice *choice,
		      const struct target *target, uint32_t attr_size)
{
	struct event_attr *attr = &request->attr;

	request->is_counter = true;
	request->needs_kernel =
		request->tracepoint && !text_starts_with(request->tracepoint, "syscalls:");
	attr->size = attr_size;
	attr->read_format = COUNTER_READ_FORMAT;
	attr->sample_type = attr->sample_period = 0;
	attr->flags &= ~ATTR_FREQ;
	if (target->inherit && target->kind != TARGET_CPUS)
		attr->flags |= ATTR_INHERIT;
	if (request->privilege_chosen)
		return;
	request->privilege_chosen = choice->all_user || choice->all_kernel;
	if (choice->all_user)
		attr->flags |= ATTR_EXCLUDE_KERNEL;
	if (choice->all_kernel)
		attr->flags |= ATTR_EXCLUDE_USER;
}

static struct error *check(const struct count_choice *choice)
{
	if (choice->all_user && choice->all_kernel)
		return error_new(ERR_USAGE, "--all-user and --all-kernel exclude each other");
	if (choice->nothing && (choice->events.values.count || choice->detail))
		return error_new(ERR_USAGE, "--null excludes -e and -d");
	return NULL;
}

struct error *count_choice_select(const struct count_choice *choice, const struct target *target,
				  struct requests *requests, size_t *named)
{
	TRY(check(choice));
	requests->takes_tool_counts = true;
	TRY(requests_parse_options(requests, &choice->events));
	*named = requests->list.count;
	if (!*named && !choice->nothing) {
		TRY(requests_parse(requests, target->kind == TARGET_CPUS ? DEFAULT_CPU_EVENTS
									 : DEFAULT_TASK_EVENTS));
		TRY(requests_parse(requests, DEFAULT_HARDWARE_EVENTS));
	}
	for (size_t i = 0; i < MIN(choice->detail, ARRAY_SIZE(details)); i++)
		TRY(requests_parse(requests, details[i]));
	TRY(requests_open_cgroups(requests));
	if (requests_have_cgroups(requests) && target->kind != TARGET_CPUS)
		return error_new(ERR_USAGE, "-G goes with none of -p, -t and --per-thread");

	const size_t unnamed = requests->list.count - *named;

	split_groups(requests);
	*named = requests->list.count - unnamed;
	if (choice->pmu)
		TRY(keep_pmu(requests, choice->pmu, named));

	const uint32_t attr_size = requests_attr_size(requests);

	vector_for_each(request, &requests->list)
		configure(request, choice, target, attr_size);
	return NULL;
}
