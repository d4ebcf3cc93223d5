#include "ui/inspect/attr-names.h"

#include "util/tracepoint/tracing.h"

#define NAMED(constant) [constant] = #constant
#define NAME_IN(names, number) ((number) < ARRAY_SIZE(names) ? (names)[number] : NULL)

static const char *const types[] = {
	NAMED(PERF_TYPE_HARDWARE), NAMED(PERF_TYPE_SOFTWARE), NAMED(PERF_TYPE_TRACEPOINT),
	NAMED(PERF_TYPE_HW_CACHE), NAMED(PERF_TYPE_RAW),      NAMED(PERF_TYPE_BREAKPOINT),
};

static const char *const hardware[] = {
	NAMED(PERF_COUNT_HW_CPU_CYCLES),
	NAMED(PERF_COUNT_HW_INSTRUCTIONS),
	NAMED(PERF_COUNT_HW_CACHE_REFERENCES),
	NAMED(PERF_COUNT_HW_CACHE_MISSES),
	NAMED(PERF_COUNT_HW_BRANCH_INSTRUCTIONS),
	NAMED(PERF_COUNT_HW_BRANCH_MISSES),
	NAMED(PERF_COUNT_HW_BUS_CYCLES),
	NAMED(PERF_COUNT_HW_STALLED_CYCLES_FRONTEND),
	NAMED(PERF_COUNT_HW_STALLED_CYCLES_BACKEND),
	NAMED(PERF_COUNT_HW_REF_CPU_CYCLES),
};

static const char *const software[] = {
	NAMED(PERF_COUNT_SW_CPU_CLOCK),	       NAMED(PERF_COUNT_SW_TASK_CLOCK),
	NAMED(PERF_COUNT_SW_PAGE_FAULTS),      NAMED(PERF_COUNT_SW_CONTEXT_SWITCHES),
	NAMED(PERF_COUNT_SW_CPU_MIGRATIONS),   NAMED(PERF_COUNT_SW_PAGE_FAULTS_MIN),
	NAMED(PERF_COUNT_SW_PAGE_FAULTS_MAJ),  NAMED(PERF_COUNT_SW_ALIGNMENT_FAULTS),
	NAMED(PERF_COUNT_SW_EMULATION_FAULTS), NAMED(PERF_COUNT_SW_DUMMY),
	NAMED(PERF_COUNT_SW_BPF_OUTPUT),       NAMED(PERF_COUNT_SW_CGROUP_SWITCHES),
};

static const char *const caches[] = {
	NAMED(PERF_COUNT_HW_CACHE_L1D),	 NAMED(PERF_COUNT_HW_CACHE_L1I),
	NAMED(PERF_COUNT_HW_CACHE_LL),	 NAMED(PERF_COUNT_HW_CACHE_DTLB),
	NAMED(PERF_COUNT_HW_CACHE_ITLB), NAMED(PERF_COUNT_HW_CACHE_BPU),
	NAMED(PERF_COUNT_HW_CACHE_NODE),
};

static const char *const operations[] = {
	NAMED(PERF_COUNT_HW_CACHE_OP_READ),
	NAMED(PERF_COUNT_HW_CACHE_OP_WRITE),
	NAMED(PERF_COUNT_HW_CACHE_OP_PREFETCH),
};

static const char *const results[] = {
	NAMED(PERF_COUNT_HW_CACHE_RESULT_ACCESS),
	NAMED(PERF_COUNT_HW_CACHE_RESULT_MISS),
};

static const char *pmu_of_type(const struct features *features, uint64_t type)
{
	vector_for_each(pmu, &features->pmus) {
		if (pmu->type == type)
			return pmu->name;
	}
	return NULL;
}

static void add_name(struct strbuf *out, const char *pmu, const char *name)
{
	if (name && pmu)
		strbuf_addf(out, " (%s/%s/)", pmu, name);
	else if (name)
		strbuf_addf(out, " (%s)", name);
}

void attr_add_type_name(struct strbuf *out, const struct event *event,
			const struct features *features)
{
	const uint32_t type = event->attr.type;

	add_name(out, NULL, NAME_IN(types, type) ?: pmu_of_type(features, type));
}

static char *cache_event_name(uint32_t config)
{
	const char *cache = NAME_IN(caches, config & 0xff);
	const char *operation = NAME_IN(operations, config >> 8 & 0xff);
	const char *result = NAME_IN(results, config >> 16);

	return cache && operation && result ? xasprintf("%s | %s | %s", result, operation, cache)
					    : NULL;
}

void attr_add_config_name(struct strbuf *out, const struct event *event,
			  const struct features *features)
{
	const uint32_t type = event->attr.type;
	const uint64_t config = event->attr.config;
	/* On a hybrid machine, the upper half of a generic event's config chooses the PMU. */
	const char *pmu = config >> 32 ? pmu_of_type(features, config >> 32) : NULL;
	AUTO_FREE char *cache_event =
		type == PERF_TYPE_HW_CACHE ? cache_event_name((uint32_t)config) : NULL;

	if (type == PERF_TYPE_SOFTWARE)
		add_name(out, NULL, NAME_IN(software, config));
	else if (type == PERF_TYPE_HARDWARE)
		add_name(out, pmu, NAME_IN(hardware, (uint32_t)config));
	else if (event->tracepoint)
		add_name(out, NULL, tracepoint_name(event->tracepoint));
	else
		add_name(out, pmu, cache_event);
}
