#include "util/stat/counts.h"

#include "util/base/text.h"

void counts_deinit(struct counts *counts)
{
	vector_deinit(&counts->events);
	vector_deinit(&counts->threads);
	vector_deinit(&counts->counters);
	arena_deinit(&counts->arena);
}

struct counted_event *counts_add_event(struct counts *counts, const char *name,
				       const struct event_attr *attr)
{
	struct counted_event *event = vector_add(&counts->events);

	*event = (struct counted_event){
		.name = text_printable(&counts->arena, name, SIZE_MAX),
		.unit = "",
		.scale = 1,
		.attr = *attr,
		.tool = tool_count_named(name),
		.family = (uint32_t)counts->events.count - 1,
	};
	if (event->tool) {
		event->unit = "ns";
	} else if (counted_event_is_clock(event)) {
		event->unit = "msec";
		event->scale = 1.0 / NS_PER_MS;
	}
	return event;
}

/* "cycles/u" of "cpu_core/cycles/u". NULL if the name has another form. */
static const char *after_pmu(const char *name)
{
	const char *slash = strchr(name, '/');

	return slash && strchr(slash + 1, '/') ? slash + 1 : NULL;
}

static bool counts_the_same(const struct counted_event *a, const struct counted_event *b)
{
	return a->core && optional_names_equal(a->cgroup, b->cgroup) &&
	       text_equal(after_pmu(a->name) ?: a->name, after_pmu(b->name) ?: b->name);
}

/* An event that is given twice starts a second family. */
static uint32_t family_of(const struct counts *counts, uint32_t place)
{
	const struct counted_event *events = counts->events.items;
	uint32_t family = place;

	for (uint32_t i = place; i--;) {
		if (!counts_the_same(&events[i], &events[place]))
			continue;
		if (text_equal(events[i].core, events[place].core))
			return events[i].family == family ? place : family;
		if (family == place)
			family = events[i].family;
	}
	return family;
}

/* "cycles:u" for "cpu_core/cycles/u", and "uncore_imc/reads/" for "uncore_imc_0/reads/". */
static const char *name_family(struct arena *arena, const struct counted_event *first)
{
	const char *rest = after_pmu(first->name);

	if (!rest)
		return first->name;

	const char *modifiers = strrchr(rest, '/') + 1, *end = rest - 1;

	while (end > first->name && strchr("0123456789", end[-1]))
		end--;
	end -= end > first->name && end[-1] == '_';

	AUTO_FREE char *name =
		first->core ? xasprintf("%.*s%s%s", (int)(modifiers - 1 - rest), rest,
					*modifiers ? ":" : "", modifiers)
			    : xasprintf("%.*s/%s", (int)(end - first->name), first->name, rest);

	return arena_strdup(arena, name);
}

void counts_find_families(struct counts *counts)
{
	struct counted_event *events = counts->events.items;

	for (uint32_t i = 0; i < counts->events.count; i++) {
		if (events[i].core)
			events[i].family = family_of(counts, i);
		events[i].family_size = 0;
		events[events[i].family].family_size++;
	}
	vector_for_each(event, &counts->events) {
		event->family_size = events[event->family].family_size;
		event->family_name =
			event->family_size > 1 ? name_family(&counts->arena, event) : event->name;
	}
}

struct error *counts_check_size(const struct counts *counts, size_t counters)
{
	if (counts->events.count > LIMIT_COUNTED_EVENTS)
		return error_new(ERR_UNSUPPORTED, "%zu events pass the limit of %d",
				 counts->events.count, LIMIT_COUNTED_EVENTS);
	if (counters > LIMIT_COUNTERS)
		return error_new(
			ERR_UNSUPPORTED,
			"the events on their CPUs and threads pass the limit of %zu counts",
			LIMIT_COUNTERS);
	return NULL;
}
