#include "util/events/event-syntax.h"

#include "util/base/text.h"
#include "util/events/event-terms.h"
#include "util/events/filters.h"
#include "util/events/generic-events.h"
#include "util/events/pmu.h"
#include "util/events/tool-counts.h"
#include "util/events/tracefs.h"

#include <linux/hw_breakpoint.h>

#define BREAKPOINT_PREFIX "mem:"
#define MODIFIER_LETTERS "ukhGHIpPDeSWb"
#define FILTER_MISPLACED "it must follow an -e that names a tracepoint"

/* One event as it was typed, and its parts. */
struct selector {
	const char *text;
	char *head;
	const char *terms, *modifiers; /* empty if absent */
	bool in_group;
};

/* Takes the text up to the next comma that is outside braces and slashes. */
static bool next_selector(const char **rest, struct strbuf *item)
{
	const char *at = *rest;
	bool in_terms = false, in_breakpoint = false;
	int depth = 0;

	if (!at)
		return false;
	for (; *at && (*at != ',' || depth || in_terms); at++) {
		if (at == *rest || strchr("{,", at[-1]))
			in_breakpoint = text_starts_with(at, BREAKPOINT_PREFIX);
		in_terms ^= *at == '/' && !in_breakpoint;
		depth += (*at == '{') - (*at == '}');
	}
	item->length = 0;
	strbuf_add(item, *rest, (size_t)(at - *rest));
	*rest = *at ? at + 1 : NULL;
	return true;
}

/* Ends the text at the first separator, and returns what follows it. NULL if there is none. */
static char *cut_at(char *text, const char *separator)
{
	strsep(&text, separator);
	return text;
}

static struct error *add_breakpoint(struct requests *requests, struct selector *selector)
{
	char *address = selector->head + strlen(BREAKPOINT_PREFIX);
	char *access = cut_at(address, ":");
	const char *length = cut_at(address, "/");
	struct event_attr *attr =
		&requests_add(requests, PERF_TYPE_BREAKPOINT, 0, "%s", selector->text)->attr;

	attr->bp_type = HW_BREAKPOINT_RW;
	if (access && *access && strchr("rwx", *access)) {
		const char *modifiers = cut_at(access, ":");

		if (access[strspn(access, "rwx")])
			return error_new(ERR_USAGE, "'%s' is not an access: r, w, rw or x", access);
		attr->bp_type = (strchr(access, 'r') ? HW_BREAKPOINT_R : 0) |
				(strchr(access, 'w') ? HW_BREAKPOINT_W : 0) |
				(strchr(access, 'x') ? HW_BREAKPOINT_X : 0);
		selector->modifiers = modifiers ? modifiers : "";
	} else if (access) {
		selector->modifiers = access;
	}
	attr->config2 = attr->bp_type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	if (!text_to_u64(address, 0, &attr->config1) ||
	    (length && !text_to_u64(length, 0, &attr->config2)))
		return error_new(ERR_USAGE, "a breakpoint is mem:ADDRESS[/LENGTH][:ACCESS]");
	return NULL;
}

static struct request *add_on_pmu(struct requests *requests, const char *pmu, const char *name)
{
	struct request *request = requests_add(requests, pmu_type(pmu), 0, "%s", name);

	request->pmu = arena_strdup(&requests->arena, pmu_name(pmu));
	request->cpu_list = pmu_cpu_list(pmu, &requests->arena);
	return request;
}

/* Adds the selector's head once for each PMU, named after the PMU if there are several. */
static struct error *add_for_each_pmu(struct requests *requests, const struct selector *selector,
				      const glob_t *pmus, const struct generic_event *generic)
{
	for (size_t i = 0; i < pmus->gl_pathc; i++) {
		const char *pmu = pmus->gl_pathv[i];
		AUTO_FREE char *name =
			xasprintf("%s/%s/%s", pmu_name(pmu), selector->head, selector->modifiers);
		struct request *request =
			add_on_pmu(requests, pmu, pmus->gl_pathc > 1 ? name : selector->text);

		request->continues_split = i > 0;
		if (generic)
			event_set_generic(request, pmu, generic->type, generic->config);
		else
			TRY(event_apply_terms(request, selector->head, pmu, &requests->arena));
		TRY(event_apply_terms(request, selector->terms, generic ? NULL : pmu,
				      &requests->arena));
	}
	return NULL;
}

/* Takes a generic event, or a raw one in the same form. */
static struct error *add_numbered(struct requests *requests, const struct selector *selector,
				  const struct generic_event *event)
{
	if (event->type != PERF_TYPE_SOFTWARE && !selector->in_group) {
		AUTO_GLOB glob_t cores = pmus_of_hybrid_cores();

		/* Split, it would pass over a CPU without a PMU in silence. */
		if (cores.gl_pathc && !pmus_miss_a_cpu(&cores))
			return add_for_each_pmu(requests, selector, &cores,
						event->type == PERF_TYPE_RAW ? NULL : event);
	}
	return event_apply_terms(
		requests_add(requests, event->type, event->config, "%s", selector->text),
		selector->terms, NULL, &requests->arena);
}

/* Adds the selector's terms for each PMU that has its head for a name, and a number. */
static struct error *add_for_numbered_pmus(struct requests *requests,
					   const struct selector *selector)
{
	AUTO_GLOB glob_t pmus = pmus_numbered(selector->head);

	for (size_t i = 0; i < pmus.gl_pathc; i++) {
		const char *pmu = pmus.gl_pathv[i];
		AUTO_FREE char *name =
			xasprintf("%s%s", pmu_name(pmu), strchr(selector->text, '/'));
		struct request *request = add_on_pmu(requests, pmu, name);

		request->continues_split = i > 0;
		TRY(event_apply_terms(request, selector->terms, pmu, &requests->arena));
	}
	return NULL;
}

/* Adds nothing if the head is not the name of an event or a PMU. */
static struct error *add_named(struct requests *requests, const struct selector *selector)
{
	const char *head = selector->head;
	struct generic_event generic, raw = { .type = PERF_TYPE_RAW };

	if (requests->takes_tool_counts && tool_count_named(head)) {
		requests_add(requests, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, "%s", head);
		return NULL;
	}
	if (generic_event_find(head, &generic))
		return add_numbered(requests, selector, &generic);
	if (head[0] == 'r' && text_to_u64(head + 1, 16, &raw.config))
		return add_numbered(requests, selector, &raw);
	if (!*head || strpbrk(head, "*?[\\"))
		return NULL;

	AUTO_FREE char *pmu = strchr(selector->text, '/') ? pmu_folder(head) : NULL;

	if (pmu)
		return event_apply_terms(add_on_pmu(requests, pmu, selector->text), selector->terms,
					 pmu, &requests->arena);

	AUTO_FREE char *file = xasprintf("events/%s", head);
	AUTO_GLOB glob_t pmus = pmus_with(file);

	if (!pmus.gl_pathc && strchr(selector->text, '/'))
		return add_for_numbered_pmus(requests, selector);
	return add_for_each_pmu(requests, selector, &pmus, NULL);
}

static struct error *add_tracepoints(struct requests *requests, const struct selector *selector,
				     const char *name)
{
	const size_t first = requests->list.count;

	TRY(tracefs_select(requests, selector->head, name));
	if (requests->list.count == first)
		return error_new(ERR_USAGE, "no such tracepoint; see 'perfscope list tracepoint'");
	for (size_t i = first; i < requests->list.count; i++)
		TRY(event_apply_terms(&requests->list.items[i], selector->terms, NULL,
				      &requests->arena));
	return NULL;
}

static struct error *unknown_event(const char *name)
{
	for (struct generic_event event = { 0 }; generic_event_next(&event);) {
		if (text_distance(event.name, name) <= 2)
			return error_new(ERR_USAGE,
					 "unknown event; did you mean '%s'? See 'perfscope list'",
					 event.name);
	}
	return error_new(ERR_USAGE, "unknown event; 'perfscope list' shows this machine's");
}

static struct error *add_selected(struct requests *requests, struct selector *selector)
{
	if (text_starts_with(selector->head, BREAKPOINT_PREFIX))
		return add_breakpoint(requests, selector);

	const size_t first = requests->list.count;
	char *terms = cut_at(selector->head, "/");
	char *second = cut_at(selector->head, ":");
	const char *third = second ? cut_at(second, ":") : NULL;
	const char *after_terms = terms ? cut_at(terms, "/") : "";

	if (!after_terms)
		return error_new(ERR_USAGE, "the terms lack their closing '/'");
	selector->terms = terms ? terms : "";
	after_terms += *after_terms == ':';
	selector->modifiers = second ? second : after_terms;
	if (!third)
		TRY(add_named(requests, selector));
	if (requests->list.count > first)
		return NULL;
	if (!second || (!third && !second[strspn(second, MODIFIER_LETTERS)]))
		return unknown_event(selector->head);
	selector->modifiers = third ? third : after_terms;
	return add_tracepoints(requests, selector, second);
}

/* `group` is the place of the group's leader, and `group_modifiers` NULL outside a group. */
static struct error *parse_event(struct requests *requests, const char *text, size_t group,
				 const char *group_modifiers)
{
	AUTO_FREE char *parts = xstrdup(text);
	struct selector selector = { text, parts, "", "", group_modifiers };
	const size_t first = requests->list.count;

	TRY(add_selected(requests, &selector));

	AUTO_FREE char *modifiers =
		xasprintf("%s%s", selector.modifiers, group_modifiers ? group_modifiers : "");

	for (size_t i = first; i < requests->list.count; i++) {
		requests->list.items[i].is_member = selector.in_group && i > group;
		TRY(event_apply_modifiers(&requests->list.items[i], modifiers));
	}
	return NULL;
}

static struct error *parse_group(struct requests *requests, const char *text)
{
	AUTO_FREE char *name = xstrdup(text);
	AUTO_STRBUF struct strbuf member = { 0 };
	char *members = cut_at(name, "{");
	const char *modifiers = cut_at(members, "}");
	const size_t leader = requests->list.count;

	if (!modifiers || strchr(members, '{') || (*modifiers && *modifiers++ != ':'))
		return error_new(ERR_USAGE, "event '%s': a group is {EVENT,...}[:MODIFIERS]", text);
	for (const char *rest = members; next_selector(&rest, &member);) {
		const char *event = strbuf_text(&member);

		TRY(error_wrap(parse_event(requests, event, leader, modifiers), "event '%s'",
			       event));
	}
	if (requests->list.count > leader + 1)
		requests->list.items[leader].group_name =
			arena_strdup(&requests->arena, *name ? name : "{anon_group}");
	return NULL;
}

struct error *requests_parse(struct requests *requests, const char *text)
{
	AUTO_STRBUF struct strbuf item = { 0 };

	while (next_selector(&text, &item)) {
		const char *event = strbuf_text(&item);

		if (strchr(event, '{'))
			TRY(parse_group(requests, event));
		else
			TRY(error_wrap(parse_event(requests, event, 0, NULL), "event '%s'", event));
	}
	return NULL;
}

/* In the list of -e, its address marks the next item as a -G. */
static const char cgroup_mark[] = "-G";

static void wish_for_cgroups(struct requests *requests, const char *names)
{
	const char *earlier = requests->cgroup_wish.names;
	AUTO_FREE char *all = xasprintf("%s%s%s", earlier ?: "", earlier ? "," : "", names);

	requests->cgroup_wish =
		(struct cgroup_wish){ arena_strdup(&requests->arena, all), requests->list.count };
}

struct error *parse_cgroups(void *events, const char *text)
{
	struct option_list *list = events;

	vector_push(&list->values, cgroup_mark);
	vector_push(&list->values, text);
	return NULL;
}

bool events_were_chosen(const struct option_list *events)
{
	for (size_t i = 0; i < events->values.count; i += 2) {
		if (events->values.items[i] != cgroup_mark)
			return true;
	}
	return false;
}

struct error *requests_parse_options(struct requests *requests, const struct option_list *events)
{
	size_t latest = 0;

	for (size_t i = 0; i < events->values.count; i++) {
		if (events->values.items[i] == cgroup_mark) {
			wish_for_cgroups(requests, events->values.items[++i]);
		} else if (events->values.items[i]) {
			latest = requests->list.count;
			TRY(requests_parse(requests, events->values.items[i]));
		} else if (!filters_add(requests, latest, events->values.items[++i])) {
			return error_new(ERR_USAGE, "option --filter: " FILTER_MISPLACED);
		}
	}
	return NULL;
}

struct error *parse_filter(void *events, const char *text)
{
	struct option_list *list = events;

	if (!events_were_chosen(list))
		return error_new(ERR_USAGE, FILTER_MISPLACED);
	vector_push(&list->values, NULL);
	vector_push(&list->values, text);
	return NULL;
}
