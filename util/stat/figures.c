#include "util/stat/figures.h"

/* Generic events as one number, without their PMU. The last two are divisors only. */
#define KEY(type, config) ((uint64_t)(type) << 32 | (config))
#define SOFTWARE(name) KEY(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name)
#define HARDWARE(name) KEY(PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name)
#define CACHE(cache, operation, result)                                           \
	KEY(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache |                     \
					PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
					PERF_COUNT_HW_CACHE_RESULT_##result << 16)
#define CPU_TIME UINT64_MAX
#define ELAPSED_TIME (UINT64_MAX - 1)

#define MISS_RATE(cache, operation, name)                                            \
	{                                                                            \
		CACHE(cache, operation, MISS), CACHE(cache, operation, ACCESS), 100, \
		{                                                                    \
			"%", name, 2                                                 \
		}                                                                    \
	}

#define WHAT_IS_COUNTED \
	(ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_IDLE | ATTR_EXCLUDE_HOST)

static const struct figure_rule {
	uint64_t event, divisor;
	double factor;
	struct figure_kind kind;
} rules[] = {
	{ SOFTWARE(TASK_CLOCK), ELAPSED_TIME, 1, { "CPUs", "CPUs_utilized", 3 } },
	{ SOFTWARE(CPU_CLOCK), ELAPSED_TIME, 1, { "CPUs", "CPUs_utilized", 3 } },
	{ SOFTWARE(CONTEXT_SWITCHES), CPU_TIME, 1e9, { "cs/sec", "cs_per_second", 1 } },
	{ SOFTWARE(CPU_MIGRATIONS),
	  CPU_TIME,
	  1e9,
	  { "migrations/sec", "migrations_per_second", 1 } },
	{ SOFTWARE(PAGE_FAULTS), CPU_TIME, 1e9, { "faults/sec", "page_faults_per_second", 1 } },
	{ HARDWARE(CPU_CYCLES), CPU_TIME, 1, { "GHz", "cycles_frequency", 3 } },
	{ HARDWARE(BRANCH_INSTRUCTIONS), CPU_TIME, 1e3, { "M/sec", "branch_frequency", 1 } },
	{ HARDWARE(INSTRUCTIONS),
	  HARDWARE(CPU_CYCLES),
	  1,
	  { "instructions", "insn_per_cycle", 2 } },
	{ HARDWARE(BRANCH_MISSES),
	  HARDWARE(BRANCH_INSTRUCTIONS),
	  100,
	  { "%", "branch_miss_rate", 2 } },
	{ HARDWARE(CACHE_MISSES), HARDWARE(CACHE_REFERENCES), 100, { "%", "cache_miss_rate", 2 } },
	{ HARDWARE(STALLED_CYCLES_FRONTEND),
	  HARDWARE(CPU_CYCLES),
	  1,
	  { "", "frontend_cycles_idle", 2 } },
	{ HARDWARE(STALLED_CYCLES_BACKEND),
	  HARDWARE(CPU_CYCLES),
	  1,
	  { "", "backend_cycles_idle", 2 } },
	MISS_RATE(L1D, READ, "l1d_miss_rate"),
	MISS_RATE(L1I, READ, "l1i_miss_rate"),
	MISS_RATE(LL, READ, "llc_miss_rate"),
	MISS_RATE(DTLB, READ, "dtlb_miss_rate"),
	MISS_RATE(ITLB, READ, "itlb_miss_rate"),
	MISS_RATE(L1D, PREFETCH, "l1_prefetch_miss_rate"),
};

struct figure_recipe {
	const struct figure_rule *rule; /* NULL for no figure */
	uint32_t divisor;		/* an event, if the rule needs one */
};

static uint64_t key_of(const struct counted_event *event)
{
	return KEY(event->tool ? PERF_TYPE_MAX : event->attr.type,
		   event->attr.config & PERF_HW_EVENT_MASK);
}

static bool divides(const struct counted_event *divisor, const struct counted_event *event,
		    uint64_t wanted)
{
	if (wanted == CPU_TIME ? !counted_event_is_clock(divisor) : key_of(divisor) != wanted)
		return false;
	if (divisor->is_unsupported || !optional_names_equal(divisor->cgroup, event->cgroup))
		return false;
	if (wanted == CPU_TIME)
		return !divisor->core;
	return optional_names_equal(divisor->core, event->core) &&
	       !((divisor->attr.flags ^ event->attr.flags) & WHAT_IS_COUNTED);
}

/* The clock is of all cores, so an event of one kind goes by its own time. */
static bool needs_event(const struct figure_rule *rule, const struct counted_event *event)
{
	return rule->divisor != ELAPSED_TIME && !(rule->divisor == CPU_TIME && event->core);
}

/* The nearest is the likeliest to be of the same group, and so to cover the same moments. */
static bool find_divisor(const struct counts *counts, uint32_t place, struct figure_recipe *recipe)
{
	const struct counted_event *events = counts->events.items;

	for (uint32_t step = 0; step < 2 * counts->events.count; step++) {
		const uint32_t distance = step / 2 + 1;

		recipe->divisor = step % 2 ? place + distance : place - distance;
		if (recipe->divisor < counts->events.count &&
		    divides(&events[recipe->divisor], &events[place], recipe->rule->divisor))
			return true;
	}
	return false;
}

void figures_init(struct figures *figures, const struct counts *counts)
{
	for (uint32_t place = 0; place < counts->events.count; place++) {
		const struct counted_event *event = &counts->events.items[place];
		struct figure_recipe *recipe = vector_add(&figures->of_event);

		for (size_t i = 0; i < ARRAY_SIZE(rules) && !event->is_unsupported; i++) {
			if (rules[i].event == key_of(event))
				recipe->rule = &rules[i];
		}
		if (recipe->rule && needs_event(recipe->rule, event) &&
		    !find_divisor(counts, place, recipe))
			recipe->rule = NULL;
	}
}

void figures_deinit(struct figures *figures)
{
	vector_deinit(&figures->of_event);
}

const struct figure_kind *figure_kind_of(const struct figures *figures, uint32_t event)
{
	const struct figure_rule *rule = figures->of_event.items[event].rule;

	return rule ? &rule->kind : NULL;
}

static double divisor_of(const struct figure_recipe *recipe, const struct count_sheet *sheet,
			 size_t place, uint32_t event)
{
	const struct count_entry *entry = count_sheet_entry(sheet, place, event);

	if (recipe->rule->divisor == ELAPSED_TIME)
		return (double)sheet->elapsed.mean;
	if (!needs_event(recipe->rule, &sheet->counts->events.items[event]))
		return entry->time / entry->count.count;
	if (count_sheet_merges(sheet, event) != count_sheet_merges(sheet, recipe->divisor))
		return 0;
	entry = count_sheet_entry(sheet, place, count_sheet_holder(sheet, recipe->divisor));
	return (double)entry->count.mean;
}

double figure_value(const struct figures *figures, const struct count_sheet *sheet, size_t place,
		    uint32_t event)
{
	const struct figure_recipe *recipe = &figures->of_event.items[event];
	const struct running_mean *count = &count_sheet_entry(sheet, place, event)->count;

	if (!recipe->rule || !count->count)
		return NAN;

	const double divisor = divisor_of(recipe, sheet, place, event);

	return divisor > 0 ? recipe->rule->factor * (double)count->mean / divisor : NAN;
}
