#include "util/data/split-events.h"

#include "util/base/text.h"

#define MOST_KINDS_OF_CORE 8

/* An event's name, taken apart. */
struct part {
	uint64_t kind; /* tells the PMUs apart; 0 unless it is a kind of core's */
	struct strbuf name;
	size_t base_length; /* of the name without its modifiers */
};

struct family {
	struct whole_event whole;
	uint64_t kinds[MOST_KINDS_OF_CORE];
};

static bool is_on_a_core(const struct features *features, const struct event *event,
			 const char *pmu)
{
	static const char *const prefixes[] = { "cpu_", "armv", "apple_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (text_starts_with(pmu, prefixes[i]))
			return true;
	}
	for (size_t i = 0; i < MIN(features->hybrid_pmus.count, MOST_KINDS_OF_CORE); i++) {
		if (text_equal(pmu, features->hybrid_pmus.items[i].name))
			return true;
	}
	return attr_is_generic_hardware(&event->attr);
}

/* The modifiers of PMU/EVENT/ stand before its last slash or after it, by perf's version. */
static struct part part_of(const struct features *features, const struct event *event)
{
	const char *first = strchrnul(event->name, '/'), *last = strrchr(event->name, '/');
	AUTO_FREE char *pmu = xstrndup(event->name, (size_t)(first - event->name));
	struct part part = { 0 };

	if (last && last > first && is_on_a_core(features, event, pmu)) {
		part.kind = hash_text(pmu);
		strbuf_add(&part.name, first + 1, (size_t)(last - first - 1));
		if (last[1] && last[1] != ':' && !strchr(strbuf_text(&part.name), ':'))
			strbuf_add_char(&part.name, ':');
		strbuf_add_text(&part.name, last + 1);
	} else {
		if (attr_is_generic_hardware(&event->attr))
			part.kind = event->attr.config >> PERF_PMU_TYPE_SHIFT;
		strbuf_add_text(&part.name, event->name);
	}
	part.base_length = strcspn(strbuf_text(&part.name), ":");
	return part;
}

static bool counts_cycles(const struct event *event, struct part *part)
{
	AUTO_FREE char *base = xstrndup(strbuf_text(&part->name), part->base_length);

	if (event->attr.type == PERF_TYPE_HARDWARE)
		return (event->attr.config & PERF_HW_EVENT_MASK) == PERF_COUNT_HW_CPU_CYCLES;
	return part->kind && (text_equal(base, "cycles") || text_equal(base, "cpu-cycles") ||
			      text_equal(base, "cpu_cycles"));
}

/* An event that was chosen twice is two events. */
static bool has_room_for(const struct family *family, uint64_t kind)
{
	for (size_t i = 0; i < family->whole.part_count; i++) {
		if (family->kinds[i] == kind)
			return false;
	}
	return family->whole.part_count < MOST_KINDS_OF_CORE;
}

static const struct whole_event *join(struct recording *recording, struct table *families,
				      const struct event *event)
{
	struct part part = part_of(&recording->features, event);
	const uint64_t key =
		hash_pair(hash_bytes(strbuf_text(&part.name), part.base_length),
			  event->attr.flags & (ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL));
	struct family *family = part.kind ? table_get(families, key) : NULL;

	if (family && has_room_for(family, part.kind)) {
		family->whole.name =
			arena_strdup(&recording->events.arena, strbuf_text(&part.name));
	} else {
		if (family)
			table_remove(families, key, family);
		family = ARENA_NEW(&recording->events.arena, struct family);
		family->whole = (struct whole_event){ event->name, 0, counts_cycles(event, &part) };
		if (part.kind)
			table_add(families, key, family);
	}
	family->kinds[family->whole.part_count++] = part.kind;
	strbuf_deinit(&part.name);
	return &family->whole;
}

struct whole_events whole_events_of(struct recording *recording)
{
	CLEANUP(table_deinit) struct table families = { 0 };
	struct whole_events wholes = { 0 };

	vector_for_each(event, &recording->events.list)
		vector_push(&wholes.of_part, join(recording, &families, *event));
	return wholes;
}
