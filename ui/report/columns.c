#include "ui/report/columns.h"

#include "ui/text/percent.h"
#include "util/base/text.h"

#define GAP "  "
#define GAP_WIDTH 2

static const struct hist_options *options_of(const struct report_columns *columns)
{
	return &columns->report->layout->options;
}

static const char *gap_of(const struct report_columns *columns)
{
	return options_of(columns)->separator ? options_of(columns)->separator : GAP;
}

static int *width_of(const struct report_columns *columns, const struct hist_column *column)
{
	return &columns->widths[column - columns->table->columns.list.items];
}

static const char *heading_of(const struct report_columns *columns,
			      const struct hist_column *column)
{
	if (column->key)
		return column->key->heading;
	if (column->measure == MEASURE_OVERHEAD)
		return columns->report->layout->overhead_heading;
	return measure_info(column->measure)->heading;
}

/* Good until the next call. */
static const char *key_text(struct report_columns *columns, const struct sort_key *key,
			    const struct hist_entry *entry)
{
	const char *separator = options_of(columns)->separator;
	struct strbuf *text = &columns->scratch;

	text->length = 0;
	sort_key_add_text(key, entry, text);
	strbuf_text(text);
	for (char *at = text->bytes; separator && (at = strstr(at, separator));)
		memset(at++, '.', strlen(separator));
	return text->bytes;
}

static int width_needed(struct report_columns *columns, const struct sort_key *key,
			const struct hist_entry *entry)
{
	const int width = text_width(key_text(columns, key, entry));

	if (width < key->unnamed_width && !sort_key_call(key, &entry->point).symbol)
		return key->unnamed_width;
	return width;
}

static void fit_entries(struct report_columns *columns, const struct hists *hists)
{
	for (size_t i = 0; i < hists->entries.count; i++) {
		const struct report_entry *entry = report_entry_in_turn(hists, i);

		vector_for_each(column, &columns->table->columns.list) {
			if (!column->key || column->fixed_width || column->level != entry->level)
				continue;

			const int width = width_needed(columns, column->key, &entry->hist);

			*width_of(columns, column) = MAX(*width_of(columns, column), width);
		}
		if (entry->below)
			fit_entries(columns, entry->below);
	}
}

static int least_width(const struct report_columns *columns, const struct hist_column *column)
{
	const int heading = text_width(heading_of(columns, column));

	if (column->key)
		return column->fixed_width ? column->fixed_width
					   : MAX(column->key->least_width, heading);

	const int each =
		column->fixed_width ? column->fixed_width : measure_info(column->measure)->width;

	return MAX(each * (int)columns->table->event_count, heading);
}

void report_columns_init(struct report_columns *columns, const struct report *report,
			 const struct report_table *table)
{
	*columns = (struct report_columns){
		.report = report,
		.table = table,
		.widths = xcalloc(table->columns.list.count, sizeof(int)),
	};
	vector_for_each(column, &table->columns.list)
		*width_of(columns, column) = least_width(columns, column);
	fit_entries(columns, &table->hists);
}

void report_columns_deinit(struct report_columns *columns)
{
	free(TAKE(columns->widths));
	strbuf_deinit(&columns->scratch);
}

/* Cuts the text to the width, or pads it. */
static void add_cell(struct strbuf *out, const char *text, int width, bool aligns_right,
		     bool ragged)
{
	const size_t size = text_fit(text, width);
	/* A cut can fall inside a wide character, and leave a column over. */
	const int spare =
		ragged && !aligns_right ? 0 : width - text_width(text) + text_width(text + size);

	strbuf_repeat(out, ' ', aligns_right ? spare : 0);
	strbuf_add(out, text, size);
	strbuf_repeat(out, ' ', aligns_right ? 0 : spare);
}

static char *cut_with_mark(const char *text, int width)
{
	if (text_width(text) <= width)
		return NULL;
	return xasprintf("%.*s..", (int)text_fit(text, width - 2), text);
}

static const char *without_indent(const char *text)
{
	return text + strspn(text, " ");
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
	const struct hist_column *previous = NULL;

	vector_for_each(column, &columns->table->columns.list) {
		if (!column->key)
			continue;
		if (previous)
			strbuf_add_text(out, previous->level == column->level ? "+" : " / ");
		strbuf_add_text(out, without_indent(column->key->heading));
		previous = column;
	}
}

void report_add_heading(struct strbuf *out, const struct report_columns *columns)
{
	const bool hierarchy = options_of(columns)->hierarchy;
	const char *gap = "";

	strbuf_repeat(out, ' ', hierarchy_indent(columns));
	vector_for_each(column, &columns->table->columns.list) {
		if (hierarchy && column->key)
			continue;
		strbuf_add_text(out, gap);
		add_cell(out, heading_of(columns, column), *width_of(columns, column),
			 !column->key || column->key->aligns_right, false);
		gap = gap_of(columns);
	}
	if (hierarchy) {
		strbuf_add_text(out, gap);
		add_level_names(out, columns);
	}
}

int report_measures_width(const struct report_columns *columns)
{
	int width = hierarchy_indent(columns);

	vector_for_each(column, &columns->table->columns.list)
		width += column->key ? 0 : *width_of(columns, column) + GAP_WIDTH;
	return width;
}

static int widest_level(const struct report_columns *columns)
{
	AUTO_STRBUF struct strbuf names = { 0 };
	int widest, width = 0;
	unsigned level = UINT32_MAX;

	add_level_names(&names, columns);
	widest = text_width(strbuf_text(&names));
	vector_for_each(column, &columns->table->columns.list) {
		if (!column->key)
			continue;
		width = column->level == level ? width + 1 : HIERARCHY_INDENT * (int)column->level;
		width += *width_of(columns, column);
		level = column->level;
		widest = MAX(widest, width);
	}
	return widest;
}

void report_add_underline(struct strbuf *out, const struct report_columns *columns)
{
	if (options_of(columns)->hierarchy) {
		strbuf_repeat(out, '.', report_measures_width(columns) - GAP_WIDTH);
		strbuf_add_text(out, gap_of(columns));
		strbuf_repeat(out, '.', widest_level(columns));
		return;
	}
	vector_for_each(column, &columns->table->columns.list) {
		strbuf_add_text(out, column == columns->table->columns.list.items ? "" : GAP);
		strbuf_repeat(out, '.', *width_of(columns, column));
	}
}

static void add_scaled(struct strbuf *out, uint64_t value)
{
	if (value >= 1000000)
		strbuf_addf(out, "%.1fM", (double)value / 1e6);
	else if (value >= 1000)
		strbuf_addf(out, "%.1fK", (double)value / 1e3);
	else
		strbuf_add_unsigned(out, value, 0);
}

/* One event's number. Returns its width, which colours do not add to. */
static int add_number(struct strbuf *out, struct report_columns *columns,
		      const struct hist_column *column, const struct report_entry *entry,
		      uint32_t member)
{
	const struct measure_info *info = measure_info(column->measure);
	const uint64_t value = measure_value(column->measure, report_weight(entry, member));
	const double percent = report_percent(columns->table, entry, column->measure, member);
	const bool coloured = columns->coloured && info->form == FORM_PERCENT;
	struct strbuf *text = &columns->scratch;
	int width = column->fixed_width ? column->fixed_width : info->width;

	text->length = 0;
	if (info->form == FORM_PERCENT)
		add_percent(text, percent);
	else if (info->form == FORM_SCALED)
		add_scaled(text, value);
	else
		strbuf_add_unsigned(text, value, 0);
	width = MAX(options_of(columns)->separator ? 0 : width, (int)text->length + 1);
	if (coloured)
		output_set_percent_colour(columns->coloured, percent);
	strbuf_add_padded(out, strbuf_text(text), width);
	if (coloured)
		output_set_colour(columns->coloured, COLOUR_NONE);
	return width;
}

static void add_column(struct strbuf *out, struct report_columns *columns,
		       const struct hist_column *column, const struct report_entry *entry,
		       bool is_last)
{
	const struct sort_key *key = column->key;
	int width = *width_of(columns, column);

	if (key) {
		const char *text = key_text(columns, key, &entry->hist);
		const char *shown = options_of(columns)->hierarchy ? without_indent(text) : text;
		const int room = width - (int)(shown - text);
		AUTO_FREE char *cut = columns->marks_cuts ? cut_with_mark(shown, room) : NULL;

		add_cell(out, cut ? cut : shown, room,
			 key->aligns_right && !options_of(columns)->hierarchy,
			 is_last && key->ragged);
		return;
	}
	for (uint32_t member = 0; member < columns->table->event_count; member++)
		width -= add_number(out, columns, column, entry, member);
	strbuf_repeat(out, ' ', is_last ? 0 : width);
}

static void add_level(struct strbuf *out, struct report_columns *columns,
		      const struct report_entry *entry)
{
	const char *gap = "";

	vector_for_each(column, &columns->table->columns.list) {
		if (column->key)
			continue;
		strbuf_add_text(out, gap);
		add_column(out, columns, column, entry, false);
		gap = gap_of(columns);
	}
	strbuf_repeat(out, ' ', hierarchy_indent(columns));
	vector_for_each(column, &columns->table->columns.list) {
		const bool is_last = column == vector_last(&columns->table->columns.list) ||
				     (column[1].key && column[1].level != entry->level);

		if (!column->key || column->level != entry->level)
			continue;
		strbuf_add_text(out, gap);
		add_column(out, columns, column, entry, is_last);
	}
}

void report_add_entry(struct strbuf *out, struct report_columns *columns,
		      const struct report_entry *entry)
{
	const struct hist_columns *shown = &columns->table->columns;

	if (options_of(columns)->hierarchy) {
		add_level(out, columns, entry);
		return;
	}
	vector_for_each(column, &shown->list) {
		strbuf_add_text(out, column == shown->list.items ? "" : gap_of(columns));
		add_column(out, columns, column, entry, column == vector_last(&shown->list));
	}
}
