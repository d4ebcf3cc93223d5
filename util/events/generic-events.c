#include "util/events/generic-events.h"

#include "util/data/attr.h"

#include <stdio.h>

#define HARDWARE_COUNT 10
#define SOFTWARE_COUNT 12
#define WAYS_PER_CACHE (PERF_COUNT_HW_CACHE_OP_MAX * PERF_COUNT_HW_CACHE_RESULT_MAX)
#define CACHE_COUNT (PERF_COUNT_HW_CACHE_MAX * WAYS_PER_CACHE)

static const struct alias {
	uint32_t type, config;
	const char *name;
} aliases[] = {
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "cpu-cycles" },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "branch-instructions" },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "idle-cycles-frontend" },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "idle-cycles-backend" },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, "faults" },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, "cs" },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, "migrations" },
};

/* False past the last. */
static bool attr_at(unsigned place, struct event_attr *attr)
{
	if (place < HARDWARE_COUNT) {
		*attr = (struct event_attr){ .type = PERF_TYPE_HARDWARE, .config = place };
		return true;
	}
	place -= HARDWARE_COUNT;
	if (place < SOFTWARE_COUNT) {
		*attr = (struct event_attr){ .type = PERF_TYPE_SOFTWARE, .config = place };
		return true;
	}
	place -= SOFTWARE_COUNT;

	const unsigned cache = place / WAYS_PER_CACHE;
	const unsigned operation = place % WAYS_PER_CACHE / PERF_COUNT_HW_CACHE_RESULT_MAX;
	const unsigned result = place % PERF_COUNT_HW_CACHE_RESULT_MAX;

	*attr = (struct event_attr){ .type = PERF_TYPE_HW_CACHE,
				     .config = cache | operation << 8 | result << 16 };
	return place < CACHE_COUNT;
}

/* Nothing stores to the caches of code, and only the first of them prefetches. */
static bool makes_sense(const struct event_attr *attr)
{
	const uint64_t cache = attr->config & 0xff, operation = attr->config >> 8 & 0xff;

	if (attr->type != PERF_TYPE_HW_CACHE)
		return true;
	if (cache == PERF_COUNT_HW_CACHE_L1I)
		return operation != PERF_COUNT_HW_CACHE_OP_WRITE;
	return (cache != PERF_COUNT_HW_CACHE_ITLB && cache != PERF_COUNT_HW_CACHE_BPU) ||
	       operation == PERF_COUNT_HW_CACHE_OP_READ;
}

static const char *alias_of(const struct event_attr *attr)
{
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++) {
		if (aliases[i].type == attr->type && aliases[i].config == attr->config)
			return aliases[i].name;
	}
	return NULL;
}

bool generic_event_next(struct generic_event *event)
{
	struct event_attr attr;

	while (attr_at(event->next++, &attr)) {
		AUTO_STRBUF struct strbuf text = { 0 };

		if (!makes_sense(&attr))
			continue;
		attr_add_name(&attr, &text);

		const char *name = strbuf_text(&text);

		event->type = attr.type;
		event->config = attr.config;
		event->alias = alias_of(&attr);
		snprintf(event->name, sizeof(event->name), "%.*s", (int)strcspn(name, ":"), name);
		return true;
	}
	return false;
}

bool generic_event_find(const char *name, struct generic_event *event)
{
	for (*event = (struct generic_event){ 0 }; generic_event_next(event);) {
		if (!strcasecmp(event->name, name) ||
		    (event->alias && !strcasecmp(event->alias, name)))
			return true;
	}
	return false;
}
