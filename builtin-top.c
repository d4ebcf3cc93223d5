#include "builtin.h"
#include "ui/cli/privacy.h"
#include "ui/cli/show-notes.h"
#include "ui/record/record.h"
#include "ui/top/options.h"
#include "ui/top/text.h"
#include "ui/tui/top-view.h"

#include <pwd.h>
#include <unistd.h>

/* The caller frees it. NULL unless nothing was chosen, and whole CPUs are out of reach. */
static char *user_to_watch(const struct target_options *target)
{
	if (target->all_cpus || target->cpus || target->pids || target->tids || target->user ||
	    top_may_watch_cpus())
		return NULL;

	const struct passwd *account = getpwuid(geteuid());

	return account ? xstrdup(account->pw_name) : xasprintf("%u", geteuid());
}

/* A top, and what must outlive it. A zeroed one may be freed. */
struct live_run {
	char *user;
	struct requests requests;
	struct target target;
	struct top top;
};

static void live_run_deinit(struct live_run *run)
{
	top_deinit(&run->top);
	target_deinit(&run->target);
	requests_deinit(&run->requests);
	free(run->user);
}

static struct error *start(struct live_run *run, struct top_options options, struct notes *notes)
{
	run->user = user_to_watch(&options.record.target);
	if (run->user)
		options.record.target.user = run->user;
	TRY(record_plan(&options.record, NULL, false, &run->requests, &run->target, notes));
	return top_start(&run->top, &options, &run->requests, &run->target, notes);
}

static struct error *print_updates(struct reading *reading,
				   const struct top_command_options *options,
				   struct running_notes *warnings)
{
	CLEANUP(live_run_deinit) struct live_run run = { 0 };
	struct top *top = &run.top;

	TRY(start(&run, options->top, warnings->notes));
	/* Unnamed kernel code may turn up at any time. */
	privacy_protect_raw_view(&(struct reading){ .notes = warnings->notes,
						    .recording = top->recording,
						    .output.fd = reading->output.fd });
	while (!top->status.is_over &&
	       (!options->iterations || top->history.updates < options->iterations)) {
		bool has_updated;

		show_new_notes(warnings);
		poll(NULL, 0, TOP_STEP_MS);
		TRY(top_advance(top, &has_updated));
		if (has_updated)
			TRY(top_show_update(&reading->output, top, options->reading.quiet));
	}
	return NULL;
}

/* Warnings cannot wait for the end, which is usually a signal. */
static struct error *print(struct reading *reading, const void *context)
{
	struct running_notes warnings = { notes_create(), reading->options->quiet,
					  reading->options->verbose };
	struct error *error = print_updates(reading, context, &warnings);

	show_new_notes(&warnings);
	running_notes_deinit(&warnings);
	return error;
}

static struct error *browse(struct reading *reading, const void *context)
{
	const struct top_command_options *options = context;
	CLEANUP(live_run_deinit) struct live_run run = { 0 };
	CLEANUP(browser_close_cleanup) struct browser *browser = NULL;

	TRY(start(&run, options->top, reading->notes));
	TRY(browser_open(reading, &browser));
	browser_set_annotate_options(browser, &options->annotate);
	return browse_top(browser, &run.top);
}

static struct error *run_top(const void *context, char *const *operands UNUSED)
{
	struct top_command_options options = *(const struct top_command_options *)context;

	TRY(top_settle_options(&options));

	const bool wants_browser = options.tui || (!options.stdio && browser_is_available());

	return reading_run_several(&options.reading, wants_browser ? browse : print, &options);
}

const struct command top_command = {
	.name = "top",
	.summary = "Show where the time goes right now, live",
	.options = top_option_table,
	.defaults = &top_defaults,
	.size = sizeof(struct top_command_options),
	.run = run_top,
};
