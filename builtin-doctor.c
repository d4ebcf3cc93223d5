/* perfscope doctor: can this profile be trusted, and if not, what is to be done? */
#include "builtin.h"
#include "ui/cli/reading.h"
#include "ui/doctor/views.h"

struct doctor_options {
	struct reading_options reading;
	struct stack_options stacks;
	bool json;
};

#define FIELD(member) offsetof(struct doctor_options, member)
static const struct option_spec doctor_option_table[] = {
	{ 0, "json", OPTION_FLAG, FIELD(json), NULL, "write JSON" },
	{ 0, "max-stack", OPTION_UNSIGNED, FIELD(stacks.max_stack), "N",
	  "follow at most N frames of each stack (default: all)" },
	OPTIONS_OF(reading_option_table, FIELD(reading)),
	OPTIONS_OF(unwinding_option_table, FIELD(stacks)),
	{ 0 }
};

static struct error *diagnose(struct reading *reading, const void *context)
{
	const struct doctor_options *options = context;
	CLEANUP(checkup_deinit) struct checkup checkup = { 0 };
	CLEANUP(problems_deinit) struct problems problems = { 0 };

	TRY(checkup_run(&checkup, reading->session, &options->stacks));
	problems_find(&problems, &checkup);
	if (options->json)
		doctor_show_json(&reading->output, &checkup, &problems);
	else
		doctor_show_text(&reading->output, &checkup, &problems);
	return NULL;
}

static struct error *run_doctor(const void *values, char *const *operands UNUSED)
{
	const struct doctor_options *options = values;

	return reading_run(&options->reading, diagnose, options);
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "Say how far a recording can be trusted, and how to make a better one",
	.options = doctor_option_table,
	.defaults = &(const struct doctor_options){ .stacks.max_stack = DEFAULT_MAX_STACK,
						    .stacks.is_quiet = true },
	.size = sizeof(struct doctor_options),
	.run = run_doctor,
};
