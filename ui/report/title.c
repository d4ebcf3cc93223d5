/* The lines that say what a table counts. */
#include "ui/report/columns.h"

void report_add_event_name(struct strbuf *out, const struct report *report,
			   const struct report_table *table)
{
	const struct metric *leader = table->metric;
	struct metric *const *metrics = report->profile->metrics.items;
	const bool is_recorded_group = table->metric_count > 1 && leader->group_size > 1;

	if (is_recorded_group)
		strbuf_addf(out, "%s { ", leader->group_name ? leader->group_name : "anon group");
	for (uint32_t i = 0; i < table->metric_count; i++)
		strbuf_addf(out, "%s%s", i ? ", " : "", metrics[leader->index + i]->name);
	if (is_recorded_group)
		strbuf_add_text(out, " }");
}

void report_add_title(struct strbuf *out, const struct report *report,
		      const struct report_table *table, const char *between)
{
	const struct layout *layout = report->layout;
	const bool is_plural = table->metric_count > 1 || table->metric->group_size > 1;
	const char *unit = " KMG";
	uint64_t samples = table->samples;

	for (; samples > 1000 && unit[1]; unit++)
		samples /= 1000;
	strbuf_addf(out, "Samples: %" PRIu64 "%c of event%s '", samples, *unit,
		    is_plural ? "s" : "");
	report_add_event_name(out, report, table);
	strbuf_add_char(out, '\'');
	if (report->profile->filter->time)
		strbuf_addf(out, " (time slices: %s)", report->profile->filter->time);
	if (layout->options.unit == PROFILE_MEMORY)
		strbuf_addf(out, "%sTotal weight : %" PRIu64 "%sSort order   : %s", between,
			    table->period, between, layout->sort);
	else
		strbuf_addf(out, "%sEvent count (approx.): %" PRIu64, between, table->period);
}
