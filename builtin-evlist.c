#include "builtin.h"
#include "ui/cli/reading.h"
#include "ui/inspect/evlist.h"

struct evlist_options {
	struct reading_options reading;
	struct evlist_details details;
	bool json;
};

#define FIELD(member) offsetof(struct evlist_options, member)
static const struct option_spec evlist_option_table[] = {
	OPTIONS_OF(reading_option_table, FIELD(reading)),
	{ 'F', "freq", OPTION_FLAG, FIELD(details.frequency), NULL,
	  "show each event's sampling frequency or period" },
	{ 'g', "group", OPTION_FLAG, FIELD(details.groups), NULL, "show each group on one line" },
	{ 0, "trace-fields", OPTION_FLAG, FIELD(details.trace_fields), NULL,
	  "show each tracepoint's fields" },
	{ 0, "json", OPTION_FLAG, FIELD(json), NULL, "write JSON, with every detail" },
	{ 0 }
};

static struct error *list_events(struct reading *reading, const void *context)
{
	const struct evlist_options *options = context;
	const struct events *events = &reading->recording->events;
	struct json_writer writer = { .output = &reading->output };
	struct evlist_details details = options->details;

	if (options->json) {
		json_begin_object(&writer, NULL);
		evlist_write_json(&writer, events);
		json_end(&writer);
		return NULL;
	}
	details.attribute = options->reading.verbose ? &reading->recording->features : NULL;
	evlist_show(&reading->output, events, &details);
	if (!options->reading.quiet)
		evlist_show_tip(&reading->output, events, &details);
	return NULL;
}

static struct error *run_evlist(const void *context, char *const *operands UNUSED)
{
	const struct evlist_options *options = context;
	const struct evlist_details *details = &options->details;

	if (details->groups &&
	    (details->frequency || details->trace_fields || options->reading.verbose))
		return error_new(ERR_USAGE, "--group goes with none of -F, -v and --trace-fields");
	return reading_run(&options->reading, list_events, options);
}

const struct command evlist_command = {
	.name = "evlist",
	.summary = "List the events of a recording",
	.options = evlist_option_table,
	.defaults = &(const struct evlist_options){ .reading.session.itrace.is_off = true },
	.size = sizeof(struct evlist_options),
	.run = run_evlist,
};
