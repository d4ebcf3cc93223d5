/* Counts as the lines of perf stat -j: one object each, with perf's keys, types and spacing. */
#include "ui/text/json.h"

#include "ui/stat/rows.h"

static void add_string(struct strbuf *out, const char *text)
{
	struct json_object *string = json_text(text);

	strbuf_add_text(out,
			json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(string);
}

static void add_key(struct strbuf *out, const char *key)
{
	if (out->bytes[out->length - 1] != '{')
		strbuf_add_text(out, ", ");
	add_string(out, key);
	strbuf_add_text(out, " : ");
}

static void add_text(struct strbuf *out, const char *key, const char *text)
{
	add_key(out, key);
	add_string(out, text);
}

static PRINTF_LIKE(3) void add_value(struct strbuf *out, const char *key, const char *format, ...)
{
	add_key(out, key);
	STRBUF_ADD_VARARGS(out, format);
}

static void begin_object(const struct count_page *page, const struct count_row *row)
{
	strbuf_add_char(page->out, '{');
	if (page->time)
		add_value(page->out, "interval", "%s", page->time);
	if (count_page_mode(page) != PER_TARGET)
		add_text(page->out, aggregation_name(count_page_mode(page)),
			 count_row_label(page, row));
	if (count_page_shows_counters(page))
		add_value(page->out, "counters", "%" PRIu32, row->entry->counters);
}

static void add_row(const struct count_page *page, const struct count_row *row)
{
	AUTO_STRBUF struct strbuf figure_name = { 0 };
	struct strbuf *out = page->out;

	begin_object(page, row);
	if (row->absence)
		add_text(out, "counter-value", row->absence);
	else
		add_value(out, "counter-value", "\"%Lf\"", row->value);
	add_text(out, "unit", row->event->unit);
	add_text(out, "event", row->name);
	if (page->has_cgroups)
		add_text(out, "cgroup", row->event->cgroup ?: "");
	if (page->has_spread)
		add_value(out, "variance", "%.2f", running_mean_error_percent(&row->entry->count));
	add_value(out, "event-runtime", "%.0f", count_row_runtime(page, row));
	add_value(out, "pcnt-running", "%.2f", count_entry_percent(row->entry));
	if (!isnan(row->figure)) {
		count_row_add_figure_name(row, false, &figure_name);
		add_value(out, "metric-value", "\"%f\"", row->figure);
		add_text(out, "metric-unit", strbuf_text(&figure_name));
	}
	strbuf_add_text(out, "}\n");
}

static void add_figures(const struct count_page *page, const struct count_rows *rows)
{
	begin_object(page, rows->list.items);
	vector_for_each(row, &rows->list) {
		AUTO_STRBUF struct strbuf name = { 0 };

		count_row_add_figure_name(row, true, &name);
		if (isnan(row->figure))
			add_text(page->out, strbuf_text(&name), "none");
		else
			add_value(page->out, strbuf_text(&name), "\"%.*f\"",
				  row->figure_kind->decimals, row->figure);
	}
	strbuf_add_text(page->out, "}\n");
}

const struct count_form count_json = { add_row, add_figures };
