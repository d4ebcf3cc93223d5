#include "ui/inspect/overview.h"

#include "ui/cli/privacy.h"
#include "ui/inspect/dump.h"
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

static struct error *read_records(struct reading *reading, const struct overview_options *options,
				  struct user_data_report *user_data)
{
	if (options->header.only)
		return NULL;
	if (options->tasks || options->mmaps) /* perf's tree always starts with the idle task */
		machine_thread(&reading->session->machine, 0, 0);
	reading->session->machine.exits.keep_all |= options->mmaps;
	if (options->dump) {
		privacy_protect_raw_view(reading);
		return dump_run(reading);
	}
	if (options->stats == STATS_USER_DATA)
		return user_data_report_read(user_data, reading->session);
	return session_run(reading->session, &(const struct tool){ 0 });
}

struct error *overview_show(struct reading *reading, const struct overview_options *options,
			    bool json)
{
	const struct overview_options header_alone = { .header = options->header };
	CLEANUP(user_data_report_deinit) struct user_data_report user_data = { 0 };

	if (options->header.only)
		options = &header_alone;
	if (options->dump && (json || options->stats == STATS_USER_DATA))
		return error_new(ERR_USAGE, "-D goes with neither --json nor --stats=ud");
	if (!json)
		header_show(reading, &options->header);
	if (options->dump && !options->header.show && !reading->options->quiet)
		strbuf_add_text(&reading->output.text,
				"# To display the perf.data header info, please use "
				"--header/--header-only options.\n#\n");
	TRY(read_records(reading, options, &user_data));
	(json ? write_json : show_text)(reading, options, &user_data);
	return NULL;
}
