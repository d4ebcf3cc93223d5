#include "util/events/event-terms.h"

#include "util/base/text.h"
#include "util/events/arguments.h"
#include "util/events/generic-events.h"
#include "util/events/pmu.h"

/* Splits "name=value" in place. A bare name has the value 1. */
static const char *split_term(char *term)
{
	strsep(&term, "=");
	return term ?: "1";
}

static struct error *set_format_term(struct request *request, const char *pmu, const char *name,
				     const char *value)
{
	uint64_t number;

	if (!text_to_u64(value, 0, &number))
		return error_new(ERR_USAGE, "%s needs a number, not '%s'", name, value);
	return pmu_set_term(pmu, name, number, &request->attr);
}

static struct error *apply_named_event(struct request *request, const char *pmu, const char *terms)
{
	AUTO_STRBUF struct strbuf term = { 0 };

	while (text_next_item(&terms, ',', &term)) {
		AUTO_FREE char *name = strbuf_take(&term);
		const char *value = split_term(name);

		/* "?" marks a term that the user supplies. */
		if (!text_equal(value, "?"))
			TRY(set_format_term(request, pmu, name, value));
	}
	return NULL;
}

void event_set_generic(struct request *request, const char *pmu, uint32_t type, uint64_t config)
{
	AUTO_GLOB glob_t cores = pmus_of_hybrid_cores();

	request->attr.type = type;
	request->attr.config = config;
	if (cores.gl_pathc && pmu_has(pmu, "cpus"))
		request->attr.config |= (uint64_t)pmu_type(pmu) << PERF_PMU_TYPE_SHIFT;
}

static struct error *apply_pmu_term(struct request *request, const char *pmu, const char *name,
				    const char *value, struct arena *arena)
{
	AUTO_STRBUF struct strbuf terms = { 0 };
	AUTO_FREE char *format = xasprintf("format/%s", name);
	struct generic_event generic;

	if (pmu_event_terms(pmu, name, &terms)) {
		pmu_event_unit(pmu, name, request, arena);
		return apply_named_event(request, pmu, strbuf_text(&terms));
	}
	/* The PMU's own terms come first: "ref" reads as a raw config too. */
	if (pmu_has(pmu, format))
		return set_format_term(request, pmu, name, value);
	if (name[0] == 'r' && text_to_u64(name + 1, 16, &request->attr.config))
		return NULL;
	if (!generic_event_find(name, &generic) || generic.type == PERF_TYPE_SOFTWARE)
		return set_format_term(request, pmu, name, value);
	event_set_generic(request, pmu, generic.type, generic.config);
	return NULL;
}

/* perf wants quotes around a name with punctuation. */
static struct error *set_name(struct request *request, const char *value, struct arena *arena)
{
	const size_t length = strlen(value);
	const bool quoted = length > 1 && value[0] == '\'' && value[length - 1] == '\'';
	AUTO_FREE char *name = quoted ? xstrndup(value + 1, length - 2) : xstrdup(value);

	if (!*name)
		return error_new(ERR_USAGE, "the name is empty");
	request->name = arena_strdup(arena, name);
	return NULL;
}

static struct error *apply_term(struct request *request, const char *name, const char *value,
				const char *pmu, struct arena *arena)
{
	struct event_attr *attr = &request->attr;

	if (text_equal(name, "name"))
		return set_name(request, value, arena);
	if (text_equal(name, "period")) {
		attr->flags &= ~ATTR_FREQ;
		return parse_period(&attr->sample_period, value);
	}
	if (text_equal(name, "freq")) {
		attr->flags |= ATTR_FREQ;
		return parse_frequency(&attr->sample_period, value);
	}
	if (text_equal(name, "call-graph")) {
		const struct stack_sampling earlier = request->call_graph;

		TRY(parse_call_graph(&request->call_graph, value));
		request->call_graph.stack_size = earlier.stack_size;
		request->call_graph.max_depth = earlier.max_depth;
		return NULL;
	}
	if (text_equal(name, "max-stack")) {
		uint64_t depth;

		TRY(error_wrap(parse_up_to(value, UINT16_MAX, &depth), "max-stack"));
		request->call_graph.max_depth = (uint16_t)depth;
		return NULL;
	}
	if (text_equal(name, "stack-size"))
		return parse_stack_size(&request->call_graph.stack_size, value);
	if (pmu)
		return apply_pmu_term(request, pmu, name, value, arena);
	return error_new(
		ERR_USAGE,
		"'%s' is not one of the terms name, period, freq, call-graph, stack-size, max-stack",
		name);
}

struct error *event_apply_terms(struct request *request, const char *terms, const char *pmu,
				struct arena *arena)
{
	AUTO_STRBUF struct strbuf term = { 0 };

	while (text_next_item(&terms, ',', &term)) {
		AUTO_FREE char *name = strbuf_take(&term);
		const char *value = split_term(name);

		if (*name)
			TRY(apply_term(request, name, value, pmu, arena));
	}
	return NULL;
}

/* Naming any of a set of places excludes the others. */
static uint64_t exclusions(const char *letters, const char *set, const uint64_t *flags)
{
	uint64_t excluded = 0;

	for (size_t i = 0; strpbrk(letters, set) && set[i]; i++) {
		if (!strchr(letters, set[i]))
			excluded |= flags[i];
	}
	return excluded;
}

struct error *event_apply_modifiers(struct request *request, const char *letters)
{
	static const uint64_t levels[] = { ATTR_EXCLUDE_USER, ATTR_EXCLUDE_KERNEL,
					   ATTR_EXCLUDE_HV };
	static const uint64_t machines[] = { ATTR_EXCLUDE_GUEST, ATTR_EXCLUDE_HOST };
	const char unknown = letters[strspn(letters, "ukhGHIpPDeS")];
	uint64_t *flags = &request->attr.flags;
	unsigned precision = 0;

	if (unknown)
		return error_new(ERR_USAGE,
				 "'%c' is not one of the modifiers u k h G H I p P D e S", unknown);
	for (const char *letter = letters; *letter; letter++)
		precision += *letter == 'p';
	if (precision > HIGHEST_PRECISION)
		return error_new(ERR_USAGE, "the highest precision is ppp");
	request->highest_precision = strchr(letters, 'P');
	request_set_precision(request, request->highest_precision ? HIGHEST_PRECISION : precision);
	request->privilege_chosen = strpbrk(letters, "ukh");
	request->guests_chosen = strpbrk(letters, "GH");
	*flags |= exclusions(letters, "ukh", levels) | exclusions(letters, "GH", machines);
	if (strchr(letters, 'S'))
		request->attr.sample_type |= PERF_SAMPLE_READ;
	if (strchr(letters, 'I'))
		*flags |= ATTR_EXCLUDE_IDLE;
	if (strchr(letters, 'D') && !request->is_member)
		*flags |= ATTR_PINNED;
	if (strchr(letters, 'e') && !request->is_member)
		*flags |= ATTR_EXCLUSIVE;
	return NULL;
}
