/* Counts as the fields of perf stat -x, which are never quoted. */
#include "ui/stat/rows.h"

static PRINTF_LIKE(2) void add_field(const struct count_page *page, const char *format, ...)
{
	STRBUF_ADD_VARARGS(page->out, format);
	strbuf_add_text(page->out, page->options->separator);
}

static void add_place(const struct count_page *page, const struct count_row *row)
{
	const enum aggregation_mode mode = count_page_mode(page);

	if (page->time)
		add_field(page, "%s", page->time);
	if (mode != PER_TARGET) {
		const size_t start = page->out->length;

		strbuf_addf(page->out, "%s%s", mode == PER_CPU ? "CPU" : "",
			    count_row_label(page, row));
		/* A thread names itself, and must not add a field. */
		for (size_t i = start; mode == PER_THREAD && i < page->out->length; i++) {
			if (page->out->bytes[i] == *page->options->separator)
				page->out->bytes[i] = '_';
		}
		strbuf_add_text(page->out, page->options->separator);
	}
	if (count_page_shows_counters(page))
		add_field(page, "%" PRIu32, row->entry->counters);
}

static void add_figure(const struct count_page *page, const struct count_row *row)
{
	if (!isnan(row->figure))
		strbuf_addf(page->out, "%.*f", row->figure_kind->decimals, row->figure);
	strbuf_add_text(page->out, page->options->separator);
}

static void add_row(const struct count_page *page, const struct count_row *row)
{
	add_place(page, row);
	if (row->absence)
		add_field(page, "%s", row->absence);
	else
		add_field(page, "%.*Lf", count_row_decimals(row), row->value);
	add_field(page, "%s", row->event->unit);
	add_field(page, "%s", row->name);
	if (page->has_cgroups)
		add_field(page, "%s", row->event->cgroup ?: "");
	if (page->has_spread)
		add_field(page, "%.2f%%", running_mean_error_percent(&row->entry->count));
	add_field(page, "%.0f", count_row_runtime(page, row));
	add_field(page, "%.2f", count_entry_percent(row->entry));
	add_figure(page, row);
	if (!isnan(row->figure))
		count_row_add_figure_name(row, false, page->out);
	strbuf_add_char(page->out, '\n');
}

static void add_figures(const struct count_page *page, const struct count_rows *rows)
{
	add_place(page, rows->list.items);
	vector_for_each(row, &rows->list)
		add_figure(page, row);
	strbuf_add_char(page->out, '\n');
}

static void add_heading(const struct count_page *page, const struct count_rows *rows)
{
	if (!page->options->figures_only)
		return;
	if (page->time)
		add_field(page, "time");
	if (count_page_mode(page) != PER_TARGET)
		add_field(page, "%s", aggregation_name(count_page_mode(page)));
	if (count_page_shows_counters(page))
		add_field(page, "ctrs");
	vector_for_each(row, &rows->list) {
		count_row_add_figure_name(row, true, page->out);
		strbuf_add_text(page->out, page->options->separator);
	}
	strbuf_add_char(page->out, '\n');
}

const struct count_form count_csv = { add_row, add_figures, add_heading };
