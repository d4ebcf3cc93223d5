#include "util/stat/counter-plan.h"

#include "util/base/text.h"
#include "util/events/pmu.h"

#include <unistd.h>

struct cpu_numbers {
	VECTOR(int32_t) list;
};

static void take_every_thread(struct target *target)
{
	AUTO_GLOB glob_t folders = system_glob("/proc/[0-9]*/task/[0-9]*");

	target->kind = TARGET_TASKS;
	target->inherit = false;
	target->threads.count = 0;
	for (size_t i = 0; i < folders.gl_pathc; i++) {
		const pid_t tid = (pid_t)path_last_number(folders.gl_pathv[i]);

		vector_push(&target->threads, (struct target_thread){ .tid = tid });
	}
}

static void add_threads(struct counter_set *set)
{
	AUTO_STRBUF struct strbuf name = { 0 };
	struct counts *counts = &set->counts;

	if (set->target.kind == TARGET_COMMAND)
		vector_push(&counts->threads, (struct counted_thread){ 0, "" });
	vector_for_each(thread, &set->target.threads) {
		system_text(&name, "/proc/%d/comm", thread->tid);
		vector_push(&counts->threads,
			    (struct counted_thread){
				    thread->tid,
				    text_printable(&counts->arena, strbuf_text(&name), SIZE_MAX) });
	}
}

static bool is_rare(const struct event_attr *attr)
{
	const uint64_t config = attr->config & PERF_HW_EVENT_MASK;

	return attr->type == PERF_TYPE_HARDWARE &&
	       (config == PERF_COUNT_HW_STALLED_CYCLES_FRONTEND ||
		config == PERF_COUNT_HW_STALLED_CYCLES_BACKEND);
}

static void add_event(struct counts *counts, const struct request *request, const glob_t *cores,
		      bool is_named)
{
	struct counted_event *event = counts_add_event(counts, request->name, &request->attr);

	event->is_optional = !is_named && is_rare(&request->attr);
	if (request->cgroup && !event->tool)
		event->cgroup = text_printable(&counts->arena, request->cgroup->name, SIZE_MAX);
	if (request->unit)
		event->unit = text_printable(&counts->arena, request->unit, SIZE_MAX);
	if (request->scale > 0)
		event->scale = request->scale;
	for (size_t i = 0; request->pmu && i < cores->gl_pathc; i++) {
		if (text_equal(request->pmu, pmu_name(cores->gl_pathv[i])))
			event->core = request->pmu;
	}
	if (request->continues_split && !event->core)
		event->family = event[-1].family;
}

/* Such a PMU serves a whole socket or the like, through the one CPU that its mask names. */
static bool is_uncore(const struct request *request)
{
	AUTO_FREE char *folder = request->pmu ? pmu_folder(request->pmu) : NULL;

	return folder && pmu_has(folder, "cpumask");
}

/* The member whose PMU decides where the group counts. */
static size_t deciding_member(const struct requests *requests, size_t leader)
{
	for (size_t i = leader; i < requests->list.count; i++) {
		if (i > leader && !requests->list.items[i].is_member)
			break;
		if (requests->list.items[i].cpu_list)
			return i;
	}
	return leader;
}

/* Older kernels tell a task's kinds of core apart only by the CPU, so it gets one counter each. */
static struct error *find_cpus(const struct counter_set *set, size_t place, bool is_machine_wide,
			       struct cpu_numbers *cpus)
{
	CLEANUP(ranges_deinit) struct ranges served = { 0 };
	const char *list = set->requests.list.items[place].cpu_list;
	const struct target *target = &set->target;

	cpus->list.count = 0;
	if (target->kind != TARGET_CPUS && !is_machine_wide &&
	    !set->counts.events.items[place].core && !(list && !*list)) {
		vector_push(&cpus->list, ANY_CPU);
		return NULL;
	}
	if (list && *list)
		TRY(ranges_parse(&served, list, LIMIT_CPUS - 1));
	vector_for_each(range, &target->online_cpus.list) {
		for (uint64_t cpu = range->first; cpu <= range->last; cpu++) {
			if ((!list || ranges_contain(&served, cpu)) &&
			    ranges_allow(&target->chosen_cpus, cpu))
				vector_push(&cpus->list, (int32_t)cpu);
		}
	}
	return NULL;
}

static struct error *add_counters(struct counter_set *set, uint32_t place,
				  const struct cpu_numbers *cpus, bool is_machine_wide)
{
	struct counts *counts = &set->counts;
	const struct counted_event *event = &counts->events.items[place];
	const size_t threads = is_machine_wide ? 1 : counts->threads.count;
	const size_t count = MIN(cpus->list.count * threads, event->tool ? 1 : SIZE_MAX);

	TRY(counts_check_size(counts, counts->counters.count + count));
	vector_push(&set->plans,
		    (struct counter_plan){ counts->counters.count, count, is_machine_wide });
	for (size_t i = 0; i < count; i++) {
		vector_push(&counts->counters, (struct counter){ place, (uint32_t)(i % threads),
								 cpus->list.items[i / threads] });
		vector_push(&set->open, (struct open_counter){ .fd = -1 });
	}
	if (is_machine_wide && set->target.kind != TARGET_CPUS)
		notes_add(set->notes, NOTE_WARNING,
			  "%s counts the whole machine: its PMU cannot follow a task",
			  counts->events.items[event->family].family_name);
	if (!count && (!event->core || event->family_size == 1))
		notes_add(set->notes, NOTE_WARNING,
			  "%s counts on none of the CPUs that are online and chosen", event->name);
	return NULL;
}

static struct error *lay_out(struct counter_set *set)
{
	AUTO_VECTOR struct cpu_numbers cpus = { 0 };
	bool is_machine_wide = false;

	for (uint32_t i = 0; i < set->requests.list.count; i++) {
		if (!set->requests.list.items[i].is_member) {
			const size_t decider = deciding_member(&set->requests, i);

			is_machine_wide = is_uncore(&set->requests.list.items[decider]);
			TRY(find_cpus(set, decider, is_machine_wide, &cpus));
		}
		TRY(add_counters(set, i, &cpus, is_machine_wide));
	}
	return NULL;
}

static struct error *find_target(struct counter_set *set, struct target_options options,
				 bool has_command, bool each_thread)
{
	/* Unlike record, perf's stat follows the children of -t. */
	if (options.no_inherit == TOGGLE_UNSET)
		options.no_inherit = TOGGLE_OFF;
	TRY(target_init(&set->target, &options, has_command, set->notes));
	if (each_thread && set->target.kind == TARGET_COMMAND)
		return error_new(ERR_USAGE, "--per-thread needs -p, -t or -a");
	if (options.cpus && (each_thread || set->target.kind != TARGET_CPUS))
		return error_new(ERR_USAGE, "-C counts whole CPUs, and excludes counting threads");
	if (each_thread && set->target.kind == TARGET_CPUS)
		take_every_thread(&set->target);
	add_threads(set);
	return NULL;
}

struct error *counter_set_init(struct counter_set *set, const struct count_choice *choice,
			       const struct target_options *target, bool has_command,
			       bool each_thread, struct notes *notes)
{
	AUTO_GLOB glob_t cores = pmus_of_hybrid_cores();
	size_t named;

	set->notes = notes;
	TRY(find_target(set, *target, has_command, each_thread));
	TRY(count_choice_select(choice, &set->target, &set->requests, &named));
	set->counts.kinds_of_core = (uint32_t)cores.gl_pathc;
	for (size_t i = 0; i < set->requests.list.count; i++)
		add_event(&set->counts, &set->requests.list.items[i], &cores, i < named);
	TRY(counts_check_size(&set->counts, 0));
	counts_find_families(&set->counts);
	return lay_out(set);
}

struct error *counter_set_plan_again(struct counter_set *set)
{
	counter_set_close(set);
	set->open.count = set->plans.count = 0;
	set->counts.threads.count = set->counts.counters.count = 0;
	add_threads(set);
	return lay_out(set);
}

void counter_set_deinit(struct counter_set *set)
{
	counter_set_close(set);
	vector_deinit(&set->open);
	vector_deinit(&set->plans);
	counts_deinit(&set->counts);
	requests_deinit(&set->requests);
	target_deinit(&set->target);
}
