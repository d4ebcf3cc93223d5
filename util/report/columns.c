#include "util/report/columns.h"

#include "util/base/text.h"
#include "util/hist/sort-field.h"

#define RAW_SUFFIX "/raw"

static const char *const keys_lacking[] = {
	"overhead_guest_sys", "overhead_guest_us", "transaction",
	"cgroup_id",	      "ipc_null",	   "ipc_lbr",
};

struct parser {
	struct hist_columns *columns;
	const struct events *events;
	struct arena *arena;
	unsigned level;
};

static bool same_key(const struct sort_key *a, const struct sort_key *b)
{
	const struct payload_field *left = a ? sort_key_field(a) : NULL;
	const struct payload_field *right = b ? sort_key_field(b) : NULL;

	return left && right ? left->event == right->event && left->field == right->field : a == b;
}

bool hist_columns_have(const struct hist_columns *columns, const struct hist_column *column)
{
	vector_for_each(other, &columns->list) {
		if (other->measure == column->measure && same_key(other->key, column->key))
			return true;
	}
	return false;
}

void hist_columns_add(struct hist_columns *columns, const struct hist_column *column)
{
	if (!hist_columns_have(columns, column))
		vector_push(&columns->list, *column);
}

void hist_columns_add_all(struct hist_columns *columns, const struct hist_columns *added)
{
	vector_for_each(column, &added->list)
		hist_columns_add(columns, column);
}

static void add_field(const struct parser *parser, const struct event *event,
		      const struct trace_field *field, bool raw)
{
	const struct hist_column column = {
		.key = sort_key_of_field(parser->arena, &(struct payload_field){ event, field },
					 raw),
		.event = event,
		.level = parser->level,
	};

	hist_columns_add(parser->columns, &column);
}

/* `name` is a field's, or "*" for all. False if the event has none such. */
static bool add_fields(const struct parser *parser, const struct event *event, const char *name,
		       bool raw)
{
	if (!event->tracepoint)
		return false;

	size_t count = 1;
	const struct trace_field *fields = text_equal(name, "*")
						   ? tracepoint_fields(event->tracepoint, &count)
						   : tracepoint_field(event->tracepoint, name);

	for (size_t i = 0; fields && i < count; i++)
		add_field(parser, event, &fields[i], raw);
	return fields;
}

/* By its number, as "%2", by its name or by an unambiguous part of that. */
static struct error *find_event(const struct events *events, const char *name,
				const struct event **found)
{
	uint64_t number;

	*found = events_with_name(events, name);
	if (name[0] == '%' && text_to_u64(name + 1, 10, &number) && number - 1 < events->list.count)
		*found = events->list.items[number - 1];
	if (*found)
		return NULL;
	vector_for_each(event, &events->list) {
		if (!strstr((*event)->name, name))
			continue;
		if (*found)
			return error_new(ERR_USAGE, "'%s' could be the event %s or %s", name,
					 (*found)->name, (*event)->name);
		*found = *event;
	}
	return *found ? NULL : error_new(ERR_USAGE, "the recording has no event '%s'", name);
}

static struct error *unknown_key(const char *name)
{
	AUTO_STRBUF struct strbuf names = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(keys_lacking); i++) {
		if (text_equal(name, keys_lacking[i]))
			return error_new(ERR_USAGE, "perf's key '%s' is unsupported", name);
	}
	sort_keys_add_names(&names);
	return error_new(
		ERR_USAGE,
		"unknown key '%s'; the keys are overhead overhead_children overhead_sys overhead_us latency latency_children sample period weight1 weight2 weight3 %s trace_fields, and tracepoints' fields",
		name, strbuf_text(&names));
}

/* "[EVENT.]FIELD[/raw]", which it cuts up. */
static struct error *parse_field(const struct parser *parser, char *text)
{
	const bool raw = text_ends_with(text, RAW_SUFFIX);
	char *dot = strrchr(text, '.');
	const struct event *only = NULL;
	bool found = false;

	if (raw)
		text[strlen(text) - strlen(RAW_SUFFIX)] = '\0';
	if (dot) {
		*dot = '\0';
		TRY(find_event(parser->events, text, &only));
		text = dot + 1;
	}
	vector_for_each(event, &parser->events->list) {
		if (!only || *event == only)
			found |= add_fields(parser, *event,
					    text_equal(text, "trace_fields") ? "*" : text, raw);
	}
	if (!found && (only || text_equal(text, "trace_fields")))
		return error_new(ERR_USAGE, "%s has no tracepoint field '%s'",
				 only ? only->name : "the recording", text);
	return found ? NULL : unknown_key(text);
}

static bool is_a_field(const struct events *events, const char *name)
{
	vector_for_each(event, &events->list) {
		if ((*event)->tracepoint && tracepoint_field((*event)->tracepoint, name))
			return true;
	}
	return false;
}

/* A key's whole name comes first, then a tracepoint field's, and abbreviations last. */
static struct error *parse_name(const struct parser *parser, char *name)
{
	struct hist_column column = { .key = sort_key_find(name), .level = parser->level };

	if (parser->columns->takes_breakdowns && measure_find_breakdown(name))
		column = (struct hist_column){ measure_find_breakdown(name) };
	else if (!column.key)
		column.measure = measure_find(name);
	/* Many tracepoints have a field called type. */
	if (column.key && (column.key->facts & FACT_DATA_TYPE) && is_a_field(parser->events, name))
		return parse_field(parser, name);
	if (!column.key && !column.measure)
		return parse_field(parser, name);
	if (!text_equal(name, column.key ? column.key->name : measure_info(column.measure)->name) &&
	    is_a_field(parser->events, name))
		return parse_field(parser, name);
	hist_columns_add(parser->columns, &column);
	return NULL;
}

struct error *hist_columns_parse(struct hist_columns *columns, const char *text,
				 const struct recording *recording, struct arena *arena)
{
	struct parser parser = { columns, &recording->events, arena };
	bool in_braces = false;

	while (*text) {
		AUTO_FREE char *name = xstrndup(text, strcspn(text, ",{} "));

		text += strlen(name);
		if (*name)
			TRY(parse_name(&parser, name));
		in_braces = *text == '{' || (in_braces && *text != '}');
		parser.level += !in_braces;
		text += *text != '\0';
	}
	return NULL;
}
