/* c2c in the browser: the findings, then the lines, then a line's offsets and call chains. */
#pragma once

#include "ui/c2c/tables.h"
#include "ui/tui/browser.h"
#include "util/c2c/findings.h"

/* Returns when the user leaves. */
void browse_c2c(struct browser *browser, const struct findings *findings,
		const struct c2c_tables *tables);
