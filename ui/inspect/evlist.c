#include "ui/inspect/evlist.h"

#include "ui/inspect/attr-names.h"
#include "ui/inspect/attr-text.h"
#include "util/base/text.h"
#include "util/tracepoint/tracing.h"

static void add_trace_fields(struct strbuf *out, const struct event *event)
{
	if (!event->tracepoint) {
		strbuf_add_text(out, event->attr.type == PERF_TYPE_TRACEPOINT
					     ? "(format not recorded)"
					     : "(not a tracepoint)");
		return;
	}

	size_t count;
	const struct trace_field *fields = tracepoint_fields(event->tracepoint, &count);

	strbuf_add_text(out, count ? "trace_fields: " : "(no trace field)");
	for (size_t i = 0; i < count; i++)
		strbuf_addf(out, "%s%s", i ? "," : "", fields[i].name);
}

static void add_other_field(void *out, const char *name, const char *value)
{
	if (!text_equal(name, "type") && !text_equal(name, "size") && !text_equal(name, "config"))
		strbuf_addf(out, ", %s: %s", name, value);
}

/* The type and the config mean something at zero too, so they are always there. */
static void add_attribute(struct strbuf *out, const struct event *event,
			  const struct features *features)
{
	strbuf_addf(out, "type: %" PRIu32, event->attr.type);
	attr_add_type_name(out, event, features);
	strbuf_addf(out, ", size: %" PRIu32 ", config: %#" PRIx64, event->attr.size,
		    event->attr.config);
	attr_add_config_name(out, event, features);
	attr_for_each_field(event, add_other_field, out);
}

static void add_event(struct strbuf *out, const struct event *event,
		      const struct evlist_details *details)
{
	const bool has_attribute = details->attribute || details->frequency;

	strbuf_addf(out, "%s%s", event->name, has_attribute ? ": " : "");
	if (details->attribute)
		add_attribute(out, event, details->attribute);
	else if (details->frequency)
		strbuf_addf(out, "sample_%s=%" PRIu64,
			    event->attr.flags & ATTR_FREQ ? "freq" : "period",
			    event->attr.sample_period);
	if (details->trace_fields) {
		strbuf_add_text(out, has_attribute ? ", " : ": ");
		add_trace_fields(out, event);
	}
}

void evlist_show(struct output *output, const struct events *events,
		 const struct evlist_details *details)
{
	vector_for_each(item, &events->list) {
		const struct event *event = *item;

		if (details->groups && event->leader != event)
			continue;
		if (details->groups && event->group_size > 1)
			event_add_group(&output->text, events, event);
		else
			add_event(&output->text, event, details);
		strbuf_add_char(&output->text, '\n');
		output_drain(output);
	}
}

void evlist_show_tip(struct output *output, const struct events *events,
		     const struct evlist_details *details)
{
	bool has_tracepoints = false;

	vector_for_each(event, &events->list)
		has_tracepoints |= (*event)->attr.type == PERF_TYPE_TRACEPOINT;
	if (has_tracepoints && !details->trace_fields)
		strbuf_add_text(&output->text,
				"# Tip: use 'perfscope evlist --trace-fields' to show "
				"fields for tracepoint events\n");
}

static void set_attribute_field(void *object, const char *name, const char *value)
{
	json_set(object, name, json_text(value));
}

static struct json_object *trace_fields_json(const struct tracepoint *tracepoint)
{
	if (!tracepoint)
		return NULL;

	struct json_object *names = json_new_array();
	size_t count;
	const struct trace_field *fields = tracepoint_fields(tracepoint, &count);

	for (size_t i = 0; i < count; i++)
		json_push(names, json_text(fields[i].name));
	return names;
}

static struct json_object *event_json(const struct event *event)
{
	struct json_object *row = json_new_object(), *attribute = json_new_object();

	json_set(row, "name", json_text(event->name));
	json_set(row, event->attr.flags & ATTR_FREQ ? "sample_freq" : "sample_period",
		 json_unsigned(event->attr.sample_period));
	json_set(row, "leader", json_unsigned(event->leader->index));
	json_set(row, "trace_fields", trace_fields_json(event->tracepoint));
	attr_for_each_field(event, set_attribute_field, attribute);
	json_set(row, "attr", attribute);
	return row;
}

void evlist_write_json(struct json_writer *writer, const struct events *events)
{
	json_begin_array(writer, "events");
	vector_for_each(event, &events->list)
		json_write(writer, NULL, event_json(*event));
	json_end(writer);
}
