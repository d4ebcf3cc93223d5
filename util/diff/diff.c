#include "util/diff/diff.h"

#include "util/base/text.h"

#include <float.h>
#include <math.h>

void diff_deinit(struct diff *diff)
{
	vector_for_each(slot, &diff->tables) {
		struct diff_table *table = *slot;

		vector_deinit(&table->keys);
		vector_deinit(&table->rows);
		vector_deinit(&table->shown);
		table_deinit(&table->by_identity);
		table_deinit(&table->by_stable_identity);
	}
	vector_deinit(&diff->tables);
	vector_deinit(&diff->files);
	functions_deinit(&diff->identities);
	arena_deinit(&diff->arena);
}

static struct diff_table *add_table(struct diff *diff, const struct report_table *source)
{
	struct diff_table *table = ARENA_NEW(&diff->arena, struct diff_table);

	table->metric = metric_identity_of(source->metric, &diff->arena);
	table->totals = ARENA_ARRAY(&diff->arena, struct diff_weight, diff->file_count);
	vector_for_each(key, &source->keys.list) {
		struct diff_key own = { **key };

		own.key.name = arena_strdup(&diff->arena, own.key.name);
		own.key.heading = arena_strdup(&diff->arena, own.key.heading);
		vector_for_each(column, &source->columns.list)
			own.is_shown |= column->key && text_equal(column->key->name, own.key.name);
		vector_push(&table->keys, own);
	}
	vector_push(&diff->tables, table);
	return table;
}

/* One source table on its way into a table of the diff. */
struct merge {
	struct diff *diff;
	struct diff_table *table;
	const struct report_table *source;
	size_t file;
	struct strbuf text;
};

static uint64_t identity_of(struct merge *merge, const struct hist_entry *entry,
			    enum likeness likeness)
{
	merge->text.length = 0;
	point_add_identity(&merge->text, &merge->source->keys, &entry->point, likeness);
	return functions_of_label(&merge->diff->identities, strbuf_text(&merge->text))->index;
}

static struct diff_row *add_row(struct merge *merge, const struct hist_entry *entry)
{
	struct arena *arena = &merge->diff->arena;
	struct diff_table *table = merge->table;
	struct diff_row *row = ARENA_NEW(arena, struct diff_row);

	row->cells = ARENA_ARRAY(arena, const char *, table->keys.count);
	row->weights = ARENA_ARRAY(arena, struct diff_weight, merge->diff->file_count);
	for (size_t i = 0; i < table->keys.count; i++) {
		const struct sort_key *key = merge->source->keys.list.items[i];
		int *least_width = &table->keys.items[i].key.least_width;

		merge->text.length = 0;
		sort_key_add_text(key, entry, &merge->text);
		row->cells[i] = arena_strdup(arena, strbuf_text(&merge->text));
		if (key->unnamed_width && !sort_key_call(key, &entry->point).symbol)
			*least_width = MAX(*least_width, key->unnamed_width);
	}
	vector_push(&table->rows, row);
	return row;
}

static bool lacks_file(const void *row, const void *file)
{
	return !((const struct diff_row *)row)->weights[*(const size_t *)file].is_present;
}

/* For an entry that no row has the name of: a row of another build's name, or a new one. */
static struct diff_row *adopt_or_add_row(struct merge *merge, const struct hist_entry *entry)
{
	struct table *rows = &merge->table->by_stable_identity;
	const uint64_t identity = identity_of(merge, entry, LIKE_ACROSS_BUILDS);
	struct diff_row *row = table_find(rows, identity, lacks_file, &merge->file);

	if (!row) {
		row = add_row(merge, entry);
		table_add(rows, identity, row);
	}
	return row;
}

static void add_weight(struct diff_row *row, size_t file, const struct hist_entry *entry)
{
	row->weights[file].is_present = true;
	row->weights[file].period += entry->weight.period;
	row->weights[file].samples += entry->weight.samples;
}

/* Equal names are paired first, so that "f.part.0" cannot take the row that is due to "f". */
static void merge_table(struct merge *merge)
{
	struct table *rows = &merge->table->by_identity;
	AUTO_VECTOR VECTOR(const struct hist_entry *) others = { 0 };

	merge->table->totals[merge->file] =
		(struct diff_weight){ true, merge->source->totals[0], merge->source->samples };
	vector_for_each(entry, &merge->source->hists.entries) {
		struct diff_row *row = table_get(rows, identity_of(merge, *entry, LIKE_AS_SHOWN));

		if (row)
			add_weight(row, merge->file, *entry);
		else
			vector_push(&others, *entry);
	}
	vector_for_each(entry, &others) {
		const uint64_t identity = identity_of(merge, *entry, LIKE_AS_SHOWN);
		struct diff_row *row = table_get(rows, identity);

		if (!row) {
			row = adopt_or_add_row(merge, *entry);
			table_add(rows, identity, row);
		}
		add_weight(row, merge->file, *entry);
	}
	strbuf_deinit(&merge->text);
}

/* The table of this name, or else of this kind, that the file has not yet filled. */
static struct diff_table *find_table(struct diff *diff, const struct metric_identity *metric,
				     size_t file, bool by_name)
{
	vector_for_each(table, &diff->tables) {
		if (!(*table)->totals[file].is_present &&
		    (by_name ? text_equal((*table)->metric.name, metric->name)
			     : metrics_are_comparable(&(*table)->metric, metric)))
			return *table;
	}
	return NULL;
}

static bool is_recorder_event(const struct report_table *source)
{
	return source->metric->event && event_is_dummy(source->metric->event);
}

static struct error *merge_later_file(struct diff *diff, const struct report *report, size_t file)
{
	const struct recording *recording = report->profile->session->recording;
	AUTO_FREE bool *is_merged = xcalloc(report->all_tables.count + 1, sizeof(bool));
	bool has_any = false;

	for (int by_name = 1; by_name >= 0; by_name--) {
		for (size_t i = 0; i < report->all_tables.count; i++) {
			const struct report_table *source = report->all_tables.items[i];
			const struct metric_identity metric =
				metric_identity_of(source->metric, &diff->arena);
			struct diff_table *table =
				is_merged[i] ? NULL : find_table(diff, &metric, file, by_name);

			if (table && table->keys.count == source->keys.list.count) {
				TRY(metrics_check_comparable(&metric, &table->metric, recording));
				merge_table(&(struct merge){ diff, table, source, file });
				has_any = is_merged[i] = true;
			} else if (!by_name && !is_merged[i] && source->has_samples) {
				notes_add(recording->notes, NOTE_WARNING,
					  "%s: %s is left out, since the baseline lacks it",
					  recording->name, metric.name);
			}
		}
	}
	if (!has_any)
		return error_new(ERR_UNSUPPORTED, "%s and %s have no event in common",
				 diff->files.items[0], recording->name);
	vector_for_each(table, &diff->tables) {
		if (!(*table)->totals[file].is_present && (*table)->rows.count)
			notes_add(recording->notes, NOTE_WARNING,
				  "%s lacks the baseline's event %s", recording->name,
				  (*table)->metric.name);
	}
	return NULL;
}

struct error *diff_add_report(struct diff *diff, const struct report *report)
{
	const size_t file = diff->files.count;

	vector_push(&diff->files,
		    arena_strdup(&diff->arena, report->profile->session->recording->name));
	if (file)
		return merge_later_file(diff, report, file);
	vector_for_each(source, &report->all_tables) {
		if (!is_recorder_event(*source))
			merge_table(&(struct merge){ diff, add_table(diff, *source), *source, 0 });
	}
	return NULL;
}

static bool is_in_later_file(const struct diff *diff, const struct diff_weight *weights)
{
	for (size_t file = 1; file < diff->file_count; file++) {
		if (weights[file].is_present)
			return true;
	}
	return false;
}

bool diff_table_is_compared(const struct diff *diff, const struct diff_table *table)
{
	return table->rows.count && is_in_later_file(diff, table->totals);
}

enum diff_outcome diff_compute(const struct diff_table *table, const struct diff_row *row,
			       size_t file, const struct diff_options *options, long double *value)
{
	const struct diff_formula *formula = &options->formula;
	const long double before = row->weights[0].period, after = row->weights[file].period;
	const bool is_delta = formula->method == DIFF_DELTA || formula->method == DIFF_DELTA_ABS;
	const bool has_vanished = row->weights[0].is_present && table->totals[file].is_present;

	*value = 0;
	if (!row->weights[file].is_present && !(is_delta && options->absolute && has_vanished))
		return DIFF_BLANK;
	if (is_delta && options->absolute)
		*value = after - before;
	else if (is_delta)
		*value = diff_percent(table, row, file) - diff_percent(table, row, 0);
	else if (!row->weights[0].period)
		return DIFF_UNDEFINED;
	else if (formula->method == DIFF_RATIO)
		*value = after / before;
	else
		*value = after * formula->weight - before * formula->baseline_weight;
	return DIFF_DEFINED;
}

struct row_order {
	const struct diff *diff;
	const struct diff_table *table;
	const struct diff_options *options;
};

/* Higher comes first. */
static long double rank_of(const struct row_order *order, const struct diff_row *row)
{
	const struct diff_options *options = order->options;
	long double value;

	if (!options->order)
		return 0;

	const enum diff_outcome outcome =
		diff_compute(order->table, row, options->order, options, &value);

	if (outcome != DIFF_DEFINED)
		return outcome == DIFF_BLANK ? -INFINITY : -FLT_MAX;
	return options->formula.method == DIFF_DELTA_ABS ? fabsl(value) : value;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct diff_row *a = *(struct diff_row *const *)left;
	const struct diff_row *b = *(struct diff_row *const *)right;
	const struct row_order *order = context;
	const long double a_rank = rank_of(order, a), b_rank = rank_of(order, b);
	int result = COMPARE(b_rank, a_rank);

	for (size_t file = 0; !result && file < order->diff->file_count; file++)
		result = COMPARE(b->weights[file].period, a->weights[file].period);
	for (size_t i = 0; !result && i < order->table->keys.count; i++)
		result = strcmp(a->cells[i], b->cells[i]);
	return result;
}

void diff_arrange(struct diff *diff, const struct diff_options *options)
{
	vector_for_each(slot, &diff->tables) {
		struct diff_table *table = *slot;

		table->shown.count = 0;
		vector_for_each(row, &table->rows) {
			if (!options->baseline_only || ((*row)->weights[0].is_present &&
							is_in_later_file(diff, (*row)->weights)))
				vector_push(&table->shown, *row);
		}
		if (table->shown.count)
			qsort_r(table->shown.items, table->shown.count, sizeof(struct diff_row *),
				compare_rows, &(struct row_order){ diff, table, options });
	}
}
