/* `top` in words: its status, and its updates as text. */
#pragma once

#include "ui/text/output.h"
#include "util/report/report.h"
#include "util/top/top.h"

/* "all CPUs: 15980 samples/s, 12.5% kernel, 0 lost; older ones fade". */
void top_add_status(struct strbuf *out, const struct top *top, const struct top_status *status,
		    bool fades);

/* The latest snapshot's report under its status. On a terminal it takes the last one's place. */
MUST_CHECK struct error *top_show_update(struct output *output, const struct top *top, bool quiet);
