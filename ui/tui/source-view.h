/* A function's hot source lines. */
#pragma once

#include "ui/tui/report-page.h"

void source_view_show(struct view *parent, const struct report_page *page,
		      const struct symbol *symbol);
