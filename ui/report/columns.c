#include "ui/report/columns.h"

#include "ui/report/breakdown.h"
#include "ui/text/percent.h"
#include "util/base/parallel.h"
#include "util/base/text.h"

#define GAP "  "

/* What a cell is made from. */
struct report_line {
	const struct report_columns *columns;
	const struct report_entry *entry;
	struct output *coloured; /* the output whose text is being added to, or NULL */
};

static const struct hist_options *options_of(const struct report_columns *columns)
{
	return &columns->report->layout->options;
}

static const char *gap_of(const struct report_columns *columns)
{
	return options_of(columns)->separator ? options_of(columns)->separator : GAP;
}

static void add_key(struct strbuf *out, const struct text_column *text_column, const void *row)
{
	const struct report_line *line = row;
	const struct hist_column *column = text_column->data;
	const char *separator = options_of(line->columns)->separator;
	const size_t start = out->length;

	sort_key_add_text(column->key, &line->entry->hist, out);
	strbuf_text(out);
	for (char *at = out->bytes + start; separator && (at = strstr(at, separator));)
		memset(at++, '.', strlen(separator));
}

static void add_scaled(struct strbuf *out, uint64_t value, int width)
{
	if (value >= 1000000)
		strbuf_addf(out, "%*.1fM", MAX(width - 1, 0), (double)value / 1e6);
	else if (value >= 1000)
		strbuf_addf(out, "%*.1fK", MAX(width - 1, 0), (double)value / 1e3);
	else
		strbuf_add_unsigned(out, value, width);
}

static int number_width(const struct hist_column *column)
{
	return column->fixed_width ? column->fixed_width : measure_info(column->measure)->width;
}

/* One event's number, after at least one space. Returns its width, which colours do not add to. */
static int add_number(struct strbuf *out, const struct report_line *line,
		      const struct hist_column *column, uint32_t member)
{
	const struct measure_info *info = measure_info(column->measure);
	const uint64_t value = measure_value(column->measure, report_weight(line->entry, member));
	const double percent =
		report_percent(line->columns->table, line->entry, column->measure, member);
	const bool coloured = line->coloured && info->form == FORM_PERCENT;
	const int width = options_of(line->columns)->separator ? 0 : number_width(column) - 1;

	if (coloured)
		output_set_percent_colour(line->coloured, percent);

	const size_t start = out->length;

	strbuf_add_char(out, ' ');
	if (info->form == FORM_PERCENT)
		add_percent(out, percent, width);
	else if (info->form == FORM_MEAN)
		strbuf_add_decimal(out, value, 1, width);
	else if (info->form == FORM_SCALED)
		add_scaled(out, value, width);
	else
		strbuf_add_unsigned(out, value, width);

	const int added = (int)(out->length - start);

	if (coloured)
		output_set_colour(line->coloured, COLOUR_NONE);
	return added;
}

static void add_measure(struct strbuf *out, const struct text_column *column, const void *row)
{
	const struct report_line *line = row;
	int spare = column->width;

	for (uint32_t member = 0; member < line->columns->table->metric_count; member++)
		spare -= add_number(out, line, column->data, member);
	strbuf_repeat(out, ' ', column->is_ragged ? 0 : spare);
}

static void add_breakdown(struct strbuf *out, const struct text_column *column, const void *row)
{
	const struct report_line *line = row;
	const struct report_table *table = line->columns->table;

	for (uint32_t member = 0; member < table->metric_count; member++)
		breakdown_add_shares(out, table, (enum breakdown)column->argument, line->entry,
				     member);
}

static struct text_column breakdown_column(struct report_columns *columns,
					   const struct hist_column *column)
{
	const struct measure_info *info = measure_info(column->measure);
	AUTO_STRBUF struct strbuf labels = { 0 };

	for (uint32_t member = 0; member < columns->table->metric_count; member++)
		breakdown_add_labels(&labels, columns->table, info->part);
	return (struct text_column){
		arena_strdup(&columns->headings, strbuf_text(&labels)),
		(int)labels.length,
		add_breakdown,
		column,
		info->part,
		.group = info->heading,
		.pads_itself = true,
	};
}

static struct text_column measure_column(const struct report_columns *columns,
					 const struct hist_column *column)
{
	const char *heading = column->measure == MEASURE_OVERHEAD
				      ? columns->report->layout->overhead_heading
				      : measure_info(column->measure)->heading;

	return (struct text_column){
		heading,
		MAX(number_width(column) * (int)columns->table->metric_count, text_width(heading)),
		add_measure,
		column,
		.is_ragged = !options_of(columns)->hierarchy &&
			     column == vector_last(&columns->table->columns.list),
		.pads_itself = true,
	};
}

static struct text_column key_column(const struct report_columns *columns,
				     const struct hist_column *column)
{
	const struct sort_key *key = column->key;
	const bool hierarchy = options_of(columns)->hierarchy;
	const bool ends_line = column == vector_last(&columns->table->columns.list) ||
			       (hierarchy && column[1].key && column[1].level != column->level);

	return (struct text_column){
		key->heading,
		column->fixed_width ?: MAX(key->least_width, text_width(key->heading)),
		add_key,
		column,
		.most_width = column->fixed_width ?: ANY_WIDTH,
		.aligns_left = hierarchy || !key->aligns_right,
		.is_ragged = ends_line && key->ragged,
		.drops_indent = hierarchy,
	};
}

static int *width_of(const struct report_columns *columns, const struct text_column *column)
{
	return &columns->widths[(const struct hist_column *)column->data -
				columns->table->columns.list.items];
}

static void fit_entry(const struct report_columns *columns, struct text_table *keys,
		      const struct report_entry *entry)
{
	text_table_fit(keys, &(struct report_line){ columns, entry });
	vector_for_each(column, &keys->columns) {
		const struct sort_key *key = ((const struct hist_column *)column->data)->key;

		if (column->most_width == ANY_WIDTH && column->width < key->unnamed_width &&
		    !sort_key_call(key, &entry->hist.point).symbol)
			column->width = key->unnamed_width;
	}
}

static void fit_levels(struct report_columns *columns, const struct hists *hists, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct report_entry *entry = report_entry_in_turn(hists, i);

		fit_entry(columns, vector_at(&columns->levels, entry->level), entry);
		if (entry->below)
			fit_levels(columns, entry->below, entry->below->entries.count);
	}
}

struct fitting {
	struct report_columns *columns;
	pthread_mutex_t lock;
};

static void fit_range(void *context, size_t first, size_t end)
{
	struct fitting *fitting = context;
	struct report_columns *columns = fitting->columns;
	struct text_table *shared = &columns->text;
	CLEANUP(text_table_deinit) struct text_table own = { 0 };

	pthread_mutex_lock(&fitting->lock);
	vector_for_each(column, &shared->columns)
		text_table_add_column(&own, *column);
	pthread_mutex_unlock(&fitting->lock);
	for (size_t i = first; i < end; i++)
		fit_entry(columns, &own, report_entry_in_turn(&columns->table->hists, i));
	pthread_mutex_lock(&fitting->lock);
	for (size_t i = 0; i < own.columns.count; i++)
		shared->columns.items[i].width =
			MAX(shared->columns.items[i].width, own.columns.items[i].width);
	pthread_mutex_unlock(&fitting->lock);
}

static void fit_entries(struct report_columns *columns, const struct hists *hists, size_t count)
{
	if (columns->levels.count)
		fit_levels(columns, hists, count);
	else
		parallel_for_ranges(columns->report->profile->session->options.jobs, count,
				    fit_range,
				    &(struct fitting){ columns, PTHREAD_MUTEX_INITIALIZER });
}

void report_columns_init(struct report_columns *columns, const struct report *report,
			 const struct report_table *table)
{
	*columns = (struct report_columns){ .report = report, .table = table };
	vector_for_each(column, &table->columns.list) {
		struct text_column text =
			measure_info(column->measure)->form == FORM_BREAKDOWN
				? breakdown_column(columns, column)
				: (column->key ? key_column : measure_column)(columns, column);
		const bool is_nested = column->key && options_of(columns)->hierarchy;

		text.gap = is_nested || columns->text.columns.count ? gap_of(columns) : "";
		text_table_add_column(is_nested ? vector_at(&columns->levels, column->level)
						: &columns->text,
				      text);
	}
	fit_entries(columns, &table->hists, report_entry_count(report, table));
	columns->widths = xcalloc(table->columns.list.count, sizeof(int));
	vector_for_each(column, &columns->text.columns)
		*width_of(columns, column) = column->width;
	vector_for_each(level, &columns->levels) {
		vector_for_each(column, &level->columns)
			*width_of(columns, column) = column->width;
	}
}

void report_columns_deinit(struct report_columns *columns)
{
	free(TAKE(columns->widths));
	arena_deinit(&columns->headings);
	text_table_deinit(&columns->text);
	vector_for_each(level, &columns->levels)
		text_table_deinit(level);
	vector_deinit(&columns->levels);
}

/* Gives the text's columns the widths and the marks that the browser has chosen. */
static void apply_widths(const struct report_columns *columns, struct text_table *table)
{
	table->marks_cuts = columns->marks_cuts;
	vector_for_each(column, &table->columns)
		column->width = *width_of(columns, column);
}

static int hierarchy_indent(const struct report_columns *columns)
{
	return options_of(columns)->separator
		       ? 0
		       : HIERARCHY_INDENT * ((int)columns->report->layout->levels - 1);
}

/* "Command+CPU / Symbol" */
static void add_level_names(struct strbuf *out, const struct report_columns *columns)
{
	const char *between = "";

	vector_for_each(level, &columns->levels) {
		vector_for_each(column, &level->columns) {
			strbuf_addf(out, "%s%s", between,
				    column->heading + strspn(column->heading, " "));
			between = "+";
		}
		between = " / ";
	}
}

void report_add_heading(struct strbuf *out, struct report_columns *columns)
{
	apply_widths(columns, &columns->text);
	vector_for_each(level, &columns->levels)
		apply_widths(columns, level);
	strbuf_repeat(out, ' ', hierarchy_indent(columns));
	text_table_add_headings(out, &columns->text);
	if (options_of(columns)->hierarchy)
		strbuf_add_text(out, gap_of(columns));
	add_level_names(out, columns);
}

bool report_add_breakdown_titles(struct strbuf *out, const struct report_columns *columns)
{
	const size_t start = out->length;
	size_t end = start;

	vector_for_each(column, &columns->text.columns) {
		strbuf_add_text(out, column->gap);
		if (column->group) {
			breakdown_add_title(out, column->group, column->width);
			end = out->length;
		} else {
			strbuf_repeat(out, ' ', column->width);
		}
	}
	out->length = end;
	return end > start;
}

int report_measures_width(const struct report_columns *columns)
{
	int width = hierarchy_indent(columns);

	vector_for_each(column, &columns->text.columns)
		width += column->format == add_measure ? column->width + (int)strlen(GAP) : 0;
	return width;
}

static int widest_level(const struct report_columns *columns)
{
	AUTO_STRBUF struct strbuf names = { 0 };

	add_level_names(&names, columns);

	int widest = text_width(strbuf_text(&names));

	vector_for_each(level, &columns->levels) {
		int width = HIERARCHY_INDENT * (int)(level - columns->levels.items) - 1;

		vector_for_each(column, &level->columns)
			width += 1 + column->width;
		widest = MAX(widest, width);
	}
	return widest;
}

void report_add_underline(struct strbuf *out, const struct report_columns *columns)
{
	if (!options_of(columns)->hierarchy) {
		text_table_add_rule(out, &columns->text, '.');
		return;
	}
	strbuf_repeat(out, '.', report_measures_width(columns) - (int)strlen(GAP));
	strbuf_add_text(out, gap_of(columns));
	strbuf_repeat(out, '.', widest_level(columns));
}

static void add_line(struct strbuf *out, const struct report_line *line)
{
	const struct report_columns *columns = line->columns;

	text_table_add_row(out, &columns->text, line);
	if (!columns->levels.count)
		return;
	strbuf_repeat(out, ' ', hierarchy_indent(columns));
	text_table_add_row(out, &columns->levels.items[line->entry->level], line);
}

void report_add_entry(struct strbuf *out, const struct report_columns *columns,
		      const struct report_entry *entry)
{
	add_line(out, &(struct report_line){ columns, entry });
}

void report_show_entry(struct output *output, const struct report_columns *columns,
		       const struct report_entry *entry)
{
	add_line(&output->text, &(struct report_line){ columns, entry, output });
}
