#include "ui/diff/columns.h"

#include "util/base/text.h"

#define NUMBER_WIDTH 14
#define DELTA_WIDTH 7
#define FORMULA_WIDTH 70

/* A column's `data` is the diff_columns, and its `argument` the number of its file or key. */
static const struct diff_columns *owner_of(const struct text_column *column)
{
	return column->data;
}

void diff_add_amount(struct strbuf *out, const struct diff_table *table, long double period,
		     bool with_sign)
{
	if (with_sign && period >= 0)
		strbuf_add_char(out, '+');
	if (table->metric.is_time)
		strbuf_addf(out, "%.3Lfms", period / NS_PER_MS);
	else
		strbuf_addf(out, "%.0Lf", period);
}

static void add_baseline(struct strbuf *out, const struct text_column *column, const void *item)
{
	const struct diff_columns *columns = owner_of(column);
	const struct diff_row *row = item;

	if (!row->weights[0].is_present)
		return;
	if (columns->view->options.absolute)
		diff_add_amount(out, columns->table, row->weights[0].period, false);
	else
		strbuf_addf(out, "%.2f%s", diff_percent(columns->table, row, 0),
			    columns->view->separator ? "" : "%");
}

static void add_period(struct strbuf *out, const struct text_column *column, const void *row)
{
	const struct diff_weight *weight =
		&((const struct diff_row *)row)->weights[column->argument];

	if (weight->is_present || !column->argument)
		strbuf_add_unsigned(out, weight->period, 0);
}

static void add_computed(struct strbuf *out, const struct text_column *column, const void *row)
{
	const struct diff_columns *columns = owner_of(column);
	const struct diff_options *options = &columns->view->options;
	long double value;
	const enum diff_outcome outcome =
		diff_compute(columns->table, row, column->argument, options, &value);

	if (outcome != DIFF_DEFINED)
		strbuf_add_text(out, outcome == DIFF_UNDEFINED ? "N/A" : "");
	else if (options->formula.method == DIFF_RATIO)
		strbuf_addf(out, "%*.6f", NUMBER_WIDTH, (double)value);
	else if (options->formula.method == DIFF_WEIGHTED)
		strbuf_addf(out, "%*.0Lf", NUMBER_WIDTH, value);
	else if (options->absolute)
		diff_add_amount(out, columns->table, value, true);
	else
		strbuf_addf(out, "%+.2f%%", (double)value);
}

static void add_formula(struct strbuf *out, const struct text_column *column, const void *item)
{
	const struct diff_table *table = owner_of(column)->table;
	const struct diff_options *options = &owner_of(column)->view->options;
	const struct diff_row *row = item;
	const size_t file = column->argument;
	const uint64_t before = row->weights[0].period, after = row->weights[file].period;

	if (diff_compute(table, row, file, options, &(long double){ 0 }) == DIFF_BLANK)
		return;
	if (options->formula.method == DIFF_RATIO)
		strbuf_addf(out, "%" PRIu64 " / %" PRIu64, after, before);
	else if (options->formula.method == DIFF_WEIGHTED)
		strbuf_addf(out, "(%" PRIu64 " * %" PRIu64 ") - (%" PRIu64 " * %" PRIu64 ")", after,
			    options->formula.weight, before, options->formula.baseline_weight);
	else if (options->absolute)
		strbuf_addf(out, "%" PRIu64 " - %" PRIu64, after, before);
	else
		strbuf_addf(out,
			    "(%" PRIu64 " * 100 / %" PRIu64 ") - (%" PRIu64 " * 100 / %" PRIu64 ")",
			    after, table->totals[file].period, before, table->totals[0].period);
}

static void add_key(struct strbuf *out, const struct text_column *column, const void *row)
{
	const char *separator = owner_of(column)->view->separator;
	const size_t start = out->length;

	strbuf_add_text(out, ((const struct diff_row *)row)->cells[column->argument]);
	strbuf_text(out);
	for (char *at = out->bytes + start; separator && (at = strstr(at, separator));)
		memset(at++, '.', strlen(separator));
}

static void add_column(struct diff_columns *columns, struct text_column column)
{
	column.data = columns;
	column.most_width = ANY_WIDTH;
	column.width = MAX(column.width, text_width(column.heading));
	column.gap = columns->text.columns.count ? columns->view->separator : NULL;
	text_table_add_column(&columns->text, column);
}

/* As in perf, a separator moves the numbers to the left, but not their headings. */
static void add_numbers(struct diff_columns *columns, struct text_column column, size_t file)
{
	AUTO_FREE char *name = columns->diff->file_count > 2
				       ? xasprintf("%s/%zu", column.heading, file)
				       : xstrdup(column.heading);
	AUTO_FREE char *heading = xasprintf("%*s", column.width, name);

	column.heading = arena_strdup(&columns->arena, heading);
	column.argument = file;
	column.aligns_left = columns->view->separator;
	add_column(columns, column);
}

static void add_file(struct diff_columns *columns, size_t file)
{
	static const struct text_column by_method[] = {
		[DIFF_DELTA_ABS] = { "Delta Abs", DELTA_WIDTH, add_computed },
		[DIFF_DELTA] = { "Delta", DELTA_WIDTH, add_computed },
		[DIFF_RATIO] = { "Ratio", NUMBER_WIDTH, add_computed },
		[DIFF_WEIGHTED] = { "Weighted diff", NUMBER_WIDTH, add_computed },
	};
	const struct diff_view *view = columns->view;

	add_numbers(columns,
		    file ? by_method[view->options.formula.method]
			 : (struct text_column){ "Baseline", 0, add_baseline },
		    file);
	if (file && view->formulas)
		add_numbers(columns, (struct text_column){ "Formula", FORMULA_WIDTH, add_formula },
			    file);
	if (view->periods)
		add_numbers(columns,
			    (struct text_column){ file ? "Period" : "Base period", NUMBER_WIDTH,
						  add_period },
			    file);
}

void diff_columns_init(struct diff_columns *columns, const struct diff *diff,
		       const struct diff_table *table, const struct diff_view *view)
{
	*columns = (struct diff_columns){ diff, table, view };
	for (size_t file = 0; file < diff->file_count; file++)
		add_file(columns, file);
	for (size_t i = 0; i < table->keys.count; i++) {
		const struct sort_key *key = &table->keys.items[i].key;

		if (table->keys.items[i].is_shown)
			add_column(columns,
				   (struct text_column){ key->heading, key->least_width, add_key,
							 .argument = i,
							 .aligns_left = !key->aligns_right,
							 .is_ragged = key->ragged &&
								      i + 1 == table->keys.count });
	}
	vector_for_each(row, &table->shown)
		text_table_fit(&columns->text, *row);
}

void diff_columns_deinit(struct diff_columns *columns)
{
	text_table_deinit(&columns->text);
	arena_deinit(&columns->arena);
}
