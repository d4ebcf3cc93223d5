/* One function's source and instructions. */
#pragma once

#include "ui/annotate/views.h"
#include "ui/tui/browser.h"
#include "ui/tui/report-page.h"

/* From a report: the function of a call, as the page's event, filters and zoom have it. */
void annotate_view_show_call(struct view *parent, const struct report_page *page,
			     const struct call *call);

/* For annotate. `text` gives the first settings. */
void annotate_view_show(struct browser *browser, struct annotator *annotator,
			struct sampled_function *function,
			const struct annotate_text_options *text);
