#include "ui/inspect/overview.h"

#include "ui/cli/privacy.h"
#include "ui/inspect/stats.h"
#include "ui/inspect/tasks.h"
#include "ui/inspect/user-data.h"
#include "util/base/text.h"

static struct error *parse_stats(void *field, const char *argument)
{
	enum stats_kind *kind = field;

	if (text_equal(argument, "records"))
		*kind = STATS_RECORDS;
	else if (text_equal(argument, "ud"))
		*kind = STATS_USER_DATA;
	else
		return error_new(ERR_USAGE, "'%s' is neither records nor ud", argument);
	return NULL;
}

#define FIELD(member) offsetof(struct overview_options, member)
const struct option_spec overview_option_table[] = {
	OPTIONS_OF(header_option_table, FIELD(header)),
	{ 0, "stats", OPTION_CUSTOM, FIELD(stats), "records|ud",
	  "count the records by type; ud adds how user data was joined", .implied = "records",
	  .attached = true, .parse = parse_stats },
	{ 'D', "dump-raw-trace", OPTION_FLAG, FIELD(dump), NULL,
	  "dump every record with its fields" },
	{ 0, "tasks", OPTION_FLAG, FIELD(tasks), NULL,
	  "show the tree of recorded threads; with -v, all of their names" },
	{ 0, "mmaps", OPTION_FLAG, FIELD(mmaps), NULL, "show the threads with their mappings" },
	{ 0 }
};

static void show_text(struct reading *reading, const struct overview_options *options,
		      const struct user_data_report *user_data)
{
	if (options->stats || options->dump)
		stats_show(&reading->output, reading->session);
	if (options->stats == STATS_USER_DATA)
		user_data_show(&reading->output, user_data, reading->options->verbose);
	if (options->tasks || options->mmaps)
		tasks_show(&reading->output, &reading->session->machine, options->mmaps,
			   reading->options->verbose);
}

static void write_json(struct reading *reading, const struct overview_options *options,
		       const struct user_data_report *user_data)
{
	struct json_writer writer = { .output = &reading->output };

	json_begin_object(&writer, NULL);
	header_write_json(&writer, reading->recording, &options->header);
	if (options->stats)
		stats_write_json(&writer, reading->session);
	if (options->stats == STATS_USER_DATA)
		user_data_write_json(&writer, user_data, reading->options->verbose);
	if (options->tasks || options->mmaps)
		tasks_write_json(&writer, &reading->session->machine, options->mmaps,
				 reading->options->verbose);
	json_end(&writer);
}

void overview_begin(struct reading *reading, const struct overview_options *options, bool json)
{
	if (!json)
		header_show(reading, &options->header);
	if (!options->dump)
		return;
	if (!options->header.show && !reading->options->quiet)
		strbuf_add_text(
			&reading->output.text,
			"# To display the perf.data header info, please use --header/--header-only options.\n#\n");
	privacy_protect_raw_view(reading);
}

void overview_show(struct reading *reading, const struct overview_options *options,
		   const struct user_data_report *user_data, bool json)
{
	(json ? write_json : show_text)(reading, options, user_data);
}
