#include "util/base/text.h"
#include "util/profile/event-metrics.h"
#include "util/report/entries.h"
#include "util/report/order.h"

const char *report_only_value(const struct report *report, const struct sort_key *key)
{
	const struct filter *filter = report->profile->filter;
	const bool filters_calls = report->layout->options.unit != PROFILE_BRANCHES;
	const struct name_set *names = NULL;

	if (text_equal(key->name, "comm") && !key->facts)
		names = &filter->comms;
	else if (text_equal(key->name, "dso") && !key->facts && filters_calls)
		names = &filter->dsos;
	else if (text_equal(key->name, "symbol") && !key->facts && filters_calls)
		names = &filter->symbols;
	return names && names->names.count == 1 ? names->names.items[0] : NULL;
}

static bool applies_to(const struct hist_column *column, const struct report_table *table)
{
	const struct event *first = table->metric->event;

	return !column->event ||
	       (first && column->event->index - first->index < table->metric_count);
}

/* A column with a single value is left out, unless all keys have one, or it is a level. */
static bool leaves_out_single_values(const struct report *report)
{
	vector_for_each(column, &report->layout->columns.list) {
		if (column->key && !report_only_value(report, column->key))
			return !report->layout->options.hierarchy;
	}
	return false;
}

static void choose_columns(const struct report *report, struct report_table *table)
{
	const bool leaves_out = leaves_out_single_values(report);

	vector_for_each(column, &report->layout->columns.list) {
		if (applies_to(column, table) &&
		    (report->has_latency || !measure_is_latency(column->measure)) &&
		    !(leaves_out && column->key && report_only_value(report, column->key)))
			vector_push(&table->columns.list, *column);
	}
	vector_for_each(column, &report->layout->order.list) {
		if (!applies_to(column, table))
			continue;
		vector_push(&table->order.list, *column);
		if (column->key)
			vector_push(&table->keys.list, column->key);
	}
}

/* Returns the number of each metric's table. */
static const uint32_t *add_tables(struct report *report)
{
	const size_t count = report->profile->metrics.count;
	uint32_t *table_of_metric = ARENA_ARRAY(&report->arena, uint32_t, count);

	for (size_t next = 0; next < count;) {
		struct report_table *table = ARENA_NEW(&report->arena, struct report_table);

		table->metric = report->profile->metrics.items[next];
		table->metric_count = profile_group_size(report->profile, table->metric,
							 report->layout->options.group);
		table->totals = ARENA_ARRAY(&report->arena, uint64_t, table->metric_count);
		table->latency_totals = ARENA_ARRAY(&report->arena, uint64_t, table->metric_count);
		choose_columns(report, table);
		report_init_level(report, table, 0, &table->hists);
		for (uint32_t i = 0; i < table->metric_count; i++)
			table_of_metric[next++] = (uint32_t)report->all_tables.count;
		vector_push(&report->all_tables, table);
	}
	return table_of_metric;
}

static void report_table_deinit(struct report_table *table)
{
	hists_deinit(&table->hists);
	vector_deinit(&table->columns.list);
	vector_deinit(&table->order.list);
	vector_deinit(&table->keys.list);
}

static void finish_table(const struct report *report, struct report_table *table)
{
	report_sort_table(report, table);
	vector_for_each(entry, &table->hists.entries)
		table->total_mean_cycles += measure_value(MEASURE_MEAN_CYCLES, &(*entry)->weight);
}

/* Where nearly all samples were taken in a lone thread, latency only repeats overhead. */
static bool has_parallel_work(const struct profile *profile)
{
	uint64_t samples = 0, parallel = 0;

	vector_for_each(row, &profile->rows) {
		samples += (*row)->samples;
		parallel += (*row)->facts->parallelism > 1 ? (*row)->samples : 0;
	}
	return parallel > samples / 100;
}

struct error *report_create(const struct profile *profile, const struct layout *layout,
			    const struct zoom *zoom, struct report **result)
{
	CLEANUP(report_destroy_cleanup) struct report *report = NEW(struct report);

	report->profile = profile;
	report->layout = layout;
	report->has_latency =
		layout->latency == LATENCY_ALWAYS ||
		(layout->latency == LATENCY_IF_PARALLEL && has_parallel_work(profile));
	report->selection = layout->selection;
	report->selection.zoom = zoom ? *zoom : (struct zoom){ 0 };
	TRY(frames_resolve(stacks_frames(profile->stacks), layout->needs.detail,
			   profile->session->options.jobs, profile->session->progress));
	TRY(report_add_rows(report, add_tables(report)));
	vector_for_each(table, &report->all_tables) {
		finish_table(report, *table);
		if ((*table)->has_samples || layout->options.skip_empty == TOGGLE_OFF)
			vector_push(&report->tables, *table);
	}
	progress_finish(profile->session->progress);
	*result = TAKE(report);
	return NULL;
}

void report_note_no_match(const struct report *report)
{
	const struct hist_options *options = &report->layout->options;
	const char *other = options->symbol_filter   ? "--symbol-filter"
			    : options->exclude_other ? "--exclude-other"
			    : options->parallelism   ? "--parallelism"
						     : NULL;
	bool has_entries = false;

	vector_for_each(table, &report->tables) {
		vector_for_each(entry, &(*table)->hists.entries) {
			if (report_shows(report, *table, report_entry_of(*entry)))
				return;
			has_entries = true;
		}
	}
	filter_note_no_match(report->profile->filter, has_entries ? "--percent-limit" : other, "",
			     report->profile->session->notes);
}

void report_destroy(struct report *report)
{
	vector_for_each(table, &report->all_tables)
		report_table_deinit(*table);
	vector_deinit(&report->all_tables);
	vector_deinit(&report->tables);
	if (report->builder)
		report_builder_destroy(report->builder);
	arena_deinit(&report->arena);
	free(report);
}

double report_percent(const struct report_table *table, const struct report_entry *entry,
		      enum measure measure, uint32_t member)
{
	const uint64_t *totals =
		measure_is_latency(measure) ? table->latency_totals : table->totals;

	return percent_of(measure_value(measure, report_weight(entry, member)),
			  measure == MEASURE_MEAN_CYCLES_SHARE ? table->total_mean_cycles
							       : totals[member]);
}

/* A caller's samples are not counted, so its share of the table's stands in for them. */
static bool has_enough_samples(const struct report *report, const struct report_table *table,
			       const struct hist_weight *weight)
{
	const unsigned least = report->layout->options.least_samples;

	if (weight->samples >= least)
		return true;
	return report->layout->children && weight->children > weight->period &&
	       percent_of(weight->children, table->metric->weight) >=
		       percent_of(least, table->metric->samples);
}

bool report_shows(const struct report *report, const struct report_table *table,
		  const struct report_entry *entry)
{
	return has_enough_samples(report, table, &entry->hist.weight) &&
	       report_percent(table, entry, layout_leading_measure(report->layout), 0) >=
		       report->layout->options.percent_limit;
}

bool report_has_call_graph(const struct report *report, const struct report_table *table,
			   const struct report_entry *entry)
{
	const struct call_graph_options *options = &report->layout->call_graph;

	return entry->uses.count &&
	       (options->style == CALL_GRAPH_FRACTAL ||
		call_graph_shows(options, entry->hist.weight.children, table->totals[0]));
}
