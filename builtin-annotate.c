#include "builtin.h"
#include "ui/annotate/data-types.h"
#include "ui/annotate/options.h"
#include "ui/annotate/show.h"
#include "ui/cli/always-on.h"
#include "ui/cli/filter-options.h"
#include "ui/tui/function-list-view.h"
#include "util/profile/event-metrics.h"

struct annotate_command_options {
	struct reading_options reading;
	struct stack_options stacks;
	struct filter_options filter;
	struct annotate_options annotate;
	struct choice_options choice;
	struct annotate_show_options show;
	bool stdio, stdio2, source_view, tui;
	bool show_samples, show_period;
	const char *data_type; /* empty for all */
	enum colour_choice colour;
};

#define FIELD(member) offsetof(struct annotate_command_options, member)
static const struct option_spec annotate_command_table[] = {
	{ 's', "symbol", OPTION_TEXT, FIELD(choice.name), "SYMBOL",
	  "the function to annotate (default: all that have samples)" },
	{ 0, "stdio", OPTION_FLAG, FIELD(stdio), NULL, "print text, even on a terminal" },
	{ 0, "stdio2", OPTION_FLAG, FIELD(stdio2), NULL,
	  "print text in the browser's form, with arrows and offsets" },
	{ 0, "source-view", OPTION_FLAG, FIELD(source_view), NULL,
	  "show the function's source in order, with each line's share and that of its calls" },
	{ 0, "data-type", OPTION_TEXT, FIELD(data_type), "NAME",
	  "show the sampled data types, or this one, with each member's share", .implied = "",
	  .attached = true },
	{ 0, "stdio-color", OPTION_CHOICE, FIELD(colour), "auto|always|never",
	  "when to colour the text", .implied = "always" },
	{ 0, "tui", OPTION_FLAG, FIELD(tui), NULL, "open the browser (the default on a terminal)" },
	{ 0, "json", OPTION_FLAG, FIELD(show.json), NULL, "print JSON" },
	{ 'n', "show-nr-samples", OPTION_FLAG, FIELD(show_samples), NULL,
	  "show numbers of samples in place of percentages" },
	{ 0, "show-total-period", OPTION_FLAG, FIELD(show_period), NULL,
	  "show sums of periods in place of percentages" },
	{ 'l', "print-line", OPTION_FLAG, FIELD(show.text.print_lines), NULL,
	  "list the hottest source lines first, and name each hot instruction's line" },
	{ 'P', "full-paths", OPTION_FLAG, FIELD(show.text.full_paths), NULL,
	  "show files with their directories" },
	{ 0, "percent-limit", OPTION_DOUBLE, FIELD(choice.percent_limit), "PERCENT",
	  "leave out functions below this share" },
	{ 0, "group", OPTION_TOGGLE, FIELD(choice.group), NULL,
	  "show events side by side (the default for recorded groups)" },
	{ 0, "skip-empty", OPTION_FLAG, FIELD(choice.skip_empty), NULL,
	  "leave out a group's events that have no samples" },
	{ 0, "skip-missing", OPTION_FLAG, FIELD(show.skip_missing), NULL,
	  "do not fail if no function has code to show" },
	OPTIONS_OF(annotate_option_table, FIELD(annotate)),
	OPTIONS_OF(filter_option_table, FIELD(filter)),
	OPTIONS_OF(unwinding_option_table, FIELD(stacks)),
	OPTIONS_OF(itrace_option_table, FIELD(reading.session.itrace)),
	OPTIONS_OF(reading_option_table, FIELD(reading)),
	OPTION_ALWAYS_ON('m', "modules", "name the code of kernel modules"),
	OPTION_ALWAYS_ON(0, "demangle-kernel", "demangle the kernel's names too"),
	OPTION_ADDR2LINE_HINT,
	OPTION_OBJDUMP_HINT,
	OPTIONS_LACKING("-D --dump-raw-trace --gtk --type-stat --insn-stat"),
	{ 0 }
};

static bool wants_browser(const struct annotate_command_options *options)
{
	return !options->stdio && !options->stdio2 && !options->show.json &&
	       !options->show.text.print_lines && browser_is_available();
}

static struct error *analyse_types(struct reading *reading, const void *context)
{
	const struct annotate_command_options *options = context;
	const struct profile_options needs = { .facts = FACT_DATA_TYPE,
					       .detail = options->choice.name ? FRAME_INLINES
									      : FRAME_NAMES };
	const struct type_choice wanted = { *options->data_type ? options->data_type : NULL,
					    options->choice.name, options->choice.percent_limit };
	CLEANUP(stacks_destroy_cleanup)
	struct stacks *stacks = stacks_create(reading->session, &options->stacks);
	AUTO_FILTER struct filter filter = { 0 };
	AUTO_PROFILE struct profile profile;
	CLEANUP(data_types_deinit) struct data_types types = { 0 };

	if (options->colour != COLOUR_AUTO)
		reading->output.colour = options->colour == COLOUR_ALWAYS;
	profile_init(&profile, reading->session, stacks, &filter, &needs);
	profile_count_each_event(&profile);
	TRY(filter_init(&filter, &options->filter, reading->session));
	TRY(profile_read(&profile));
	TRY(profile_check_not_empty(&profile));
	TRY(data_types_read(&types, &profile, &wanted));
	if (options->show.json)
		data_types_write_json(&reading->output, &types, options->annotate.percent_type);
	else
		data_types_show(&reading->output, &types, options->show.text.numbers,
				options->annotate.percent_type);
	filter_note_idle_names(&filter, reading->notes);
	return NULL;
}

static struct error *analyse(struct reading *reading, const void *context)
{
	const struct annotate_command_options *options = context;
	const struct profile_options needs = { .branch_runs = true };
	CLEANUP(browser_close_cleanup) struct browser *browser = NULL;
	struct stack_options stack_options = options->stacks;
	AUTO_FILTER struct filter filter = { 0 };

	TRY(filter_init(&filter, &options->filter, reading->session));
	if (wants_browser(options))
		TRY(browser_open(reading, &browser));
	if (browser || options->show.json || options->source_view)
		stack_options.max_stack = DEFAULT_MAX_STACK;
	if (options->colour != COLOUR_AUTO)
		reading->output.colour = options->colour == COLOUR_ALWAYS;

	CLEANUP(stacks_destroy_cleanup)
	struct stacks *stacks = stacks_create(reading->session, &stack_options);
	AUTO_PROFILE struct profile profile;
	CLEANUP(annotate_choice_deinit) struct annotate_choice choice = { 0 };

	profile_init(&profile, reading->session, stacks, &filter, &needs);
	profile_count_each_event(&profile);
	TRY(profile_read(&profile));
	TRY(profile_check_not_empty(&profile));
	TRY(annotate_choose(&choice, &profile, &options->annotate, &options->choice));
	if (browser)
		browse_functions(browser, &choice, &options->show.text);
	else
		TRY(annotate_show(reading, &choice, &options->show));
	filter_note_idle_names(&filter, reading->notes);
	return NULL;
}

static struct error *run_annotate(const void *context, char *const *operands)
{
	struct annotate_command_options options = *(const struct annotate_command_options *)context;
	struct annotate_text_options *text = &options.show.text;
	const char *extra = operands[0] && !options.choice.name ? operands[1] : operands[0];

	if (extra)
		return error_new(ERR_USAGE, "'%s' is one symbol too many", extra);
	if (options.tui + options.stdio + options.stdio2 + options.show.json > 1)
		return error_new(ERR_USAGE,
				 "--tui, --stdio, --stdio2 and --json exclude each other");
	if (options.show_samples && options.show_period)
		return error_new(ERR_USAGE, "-n and --show-total-period exclude each other");
	if (text->print_lines && (options.tui || options.source_view))
		return error_new(ERR_USAGE, "-l goes with neither --tui nor --source-view");
	if (options.data_type &&
	    (options.tui || options.stdio2 || options.source_view || text->print_lines ||
	     options.annotate.shows_types || options.choice.group == TOGGLE_ON))
		return error_new(
			ERR_USAGE,
			"--data-type goes with none of --tui, --stdio2, --source-view, -l, --code-with-type and --group");
	TRY(annotate_options_check(&options.annotate));
	options.choice.name = options.choice.name ?: operands[0];
	if (options.source_view || options.stdio2)
		text->form = options.source_view ? FORM_SOURCE_VIEW : FORM_STDIO2;
	if (options.show_samples || options.show_period)
		text->numbers = options.show_samples ? NUMBERS_SAMPLES : NUMBERS_PERIOD;
	return reading_run(&options.reading, options.data_type ? analyse_types : analyse, &options);
}

const struct command annotate_command = {
	.name = "annotate",
	.summary = "Show which lines and instructions of a function the samples fell on",
	.operands = "[SYMBOL]",
	.options = annotate_command_table,
	.defaults =
		&(const struct annotate_command_options){
			.reading.session.itrace.events = ITRACE_ALL, .colour = COLOUR_AUTO },
	.size = sizeof(struct annotate_command_options),
	.run = run_annotate,
};
