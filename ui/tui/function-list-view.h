/* annotate's first screen: the functions to choose from. */
#pragma once

#include "ui/annotate/views.h"
#include "ui/tui/browser.h"
#include "util/annotate/choice.h"

/* A single function opens at once. */
void browse_functions(struct browser *browser, const struct annotate_choice *choice,
		      const struct annotate_text_options *text);
