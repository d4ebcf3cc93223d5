/* sched timehist as perf's text, and as JSON. Each of these runs the analysis as it writes. */
#pragma once

#include "ui/text/output.h"
#include "util/sched/timehist.h"

struct timehist_format {
	bool summary_only, with_summary;
	bool wakeups, migrations;
	bool cpu_visual, next, state, priority, pre_migrations;
};

static inline bool timehist_format_is_plain(const struct timehist_format *format)
{
	return !memcmp(format, &(struct timehist_format){ 0 }, sizeof(*format));
}

MUST_CHECK struct error *timehist_show_text(struct output *output, struct timehist *timehist,
					    const struct timehist_format *format);
MUST_CHECK struct error *timehist_show_json(struct output *output, struct timehist *timehist,
					    const struct timehist_format *format);

/* The state's letter in a row. */
static inline char timehist_state_letter(const struct slice *slice)
{
	return task_is_idle(slice->task) ? 'I' : slice->state.letter;
}
