#include "builtin.h"
#include "ui/cli/features.h"
#include "ui/cli/show-notes.h"
#include "ui/text/output.h"
#include "util/base/text.h"

struct check_options {
	bool quiet;
};

static const struct option_spec check_option_table[] = {
	{ 'q', "quiet", OPTION_FLAG, offsetof(struct check_options, quiet), NULL,
	  "answer by the exit status alone" },
	{ 0 }
};

static struct error *check_features(const void *values, char *const *operands)
{
	const struct check_options *options = values;
	CLEANUP(notes_destroy_cleanup) struct notes *notes = notes_create();
	AUTO_STRBUF struct strbuf name = { 0 };
	struct output output;
	bool has_all = true;

	if (!operands[0] || !*operands[0] || operands[1])
		return error_new(ERR_USAGE, "give one list of features, such as dwarf,zstd");
	output_init_stdout(&output, false);
	for (const char *rest = operands[0]; text_next_item(&rest, ',', &name);) {
		const struct build_feature *feature = build_feature_find(strbuf_text(&name));

		has_all &= feature && feature->is_present;
		if (!feature)
			notes_add(notes, NOTE_WARNING,
				  "unknown feature '%s'; see 'perfscope version --build-options'",
				  strbuf_text(&name));
		else if (!options->quiet)
			build_feature_add_line(&output.text, feature);
	}
	TRY(output_finish(&output));
	show_notes(notes, options->quiet, false);
	return has_all ? NULL : error_exit(EXIT_FAILURE);
}

static const struct command feature_command = {
	.name = "feature",
	.summary = "Succeed if perfscope has all of these features of perf's",
	.operands = "FEATURE[,FEATURE...]",
	.options = check_option_table,
	.defaults = &(const struct check_options){ .quiet = false },
	.size = sizeof(struct check_options),
	.run = check_features,
};

const struct command check_command = {
	.name = "check",
	.summary = "Test for a feature, in a script",
	.subcommands = (const struct command *const[]){ &feature_command, NULL },
};
