/* An arranged diff, as perf's text and as JSON. */
#pragma once

#include "ui/diff/columns.h"
#include "ui/text/output.h"

void diff_show_text(struct output *output, const struct diff *diff, const struct diff_view *view,
		    bool quiet, bool verbose);
void diff_write_json(struct output *output, const struct diff *diff,
		     const struct diff_options *options);

/* Says what the figures cannot show: noise between runs and, in shares, a change of the total. */
void diff_note_caveats(const struct diff *diff, const struct diff_options *options,
		       struct notes *notes);
