#include "ui/record/memory.h"

#include "ui/text/output.h"
#include "util/base/text.h"

#define FIELD(member) offsetof(struct memory_record_options, member)
const struct option_spec memory_record_option_table[] = {
	{ 'e', "event", OPTION_LIST, FIELD(memory.kinds), "KINDS",
	  "record only these memory events; 'list' shows them" },
	{ 0, "software", OPTION_FLAG, FIELD(memory.software), NULL,
	  "record timer samples with registers, even where there are memory events" },
	OPTIONS_OF(record_option_table, FIELD(recording)),
	{ 0 }
};

static bool wants_list(const struct memory_options *options)
{
	vector_for_each(kind, &options->kinds.values) {
		if (text_equal(*kind, "list"))
			return true;
	}
	return false;
}

static struct error *show_list(const struct memory_options *options)
{
	struct output output;

	output_init_stdout(&output, false);
	memory_events_list(options, &output.text);
	return output_finish(&output);
}

static struct error *select_memory(const void *memory, struct requests *requests,
				   struct record_options *options, struct notes *notes)
{
	return memory_events_select(memory, requests, &options->sampling, notes);
}

struct error *memory_record_run(const void *values, char *const *words)
{
	const struct memory_record_options *options = values;
	const struct memory_options timer_options = { .software = true,
						      .operations = options->memory.operations };
	const struct record_preset timer = { select_memory, &timer_options };
	const bool may_use_timer = memory_events_are_default(&options->memory) &&
				   !options->recording.record.sampling.all_kernel;
	const struct record_preset preset = { select_memory, &options->memory,
					      may_use_timer ? &timer : NULL };

	if (wants_list(&options->memory))
		return show_list(&options->memory);
	return record_command_parse_and_run(options->recording, &preset, words);
}
