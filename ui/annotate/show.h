/* Prints the chosen functions, and says which of them have nothing to show. */
#pragma once

#include "ui/annotate/views.h"
#include "ui/cli/reading.h"
#include "util/annotate/choice.h"

struct annotate_show_options {
	struct annotate_text_options text;
	bool json, skip_missing;
};

MUST_CHECK struct error *annotate_show(struct reading *reading,
				       const struct annotate_choice *choice,
				       const struct annotate_show_options *options);
