/* Counts for people to read, in perf's columns. */
#include "ui/stat/rows.h"

#define TIME_WIDTH 16
#define VALUE_WIDTH 18
#define CGROUP_WIDTH 16
#define FIGURE_WIDTH 38
#define LEAST_COLUMN_WIDTH 20

/* A share that rounds to 100.00 needs no mark. */
#define ALMOST_ALL 99.995

static const struct {
	int label;	     /* its width; negative aligns left */
	const char *heading; /* above intervals, as far as the counts */
} layouts[] = {
	[PER_TARGET] = { 0, "" },
	[PER_CPU] = { -4, "cpu    " },
	[PER_THREAD] = { 28, "                    comm-pid " },
	[PER_CORE] = { -18, "core               ctrs " },
	[PER_SOCKET] = { -6, "socket ctrs " },
	[PER_NODE] = { -6, "node   ctrs " },
	[PER_DIE] = { -12, "die          ctrs " },
	[PER_CLUSTER] = { -20, "cluster              ctrs " },
	[PER_CACHE] = { -22, "cache                  ctrs " },
};

static void end_line(struct strbuf *out)
{
	while (out->length && out->bytes[out->length - 1] == ' ')
		out->length--;
	strbuf_add_char(out, '\n');
}

static void add_place(const struct count_page *page, const struct count_row *row)
{
	const enum aggregation_mode mode = count_page_mode(page);
	const char *label = count_row_label(page, row);

	if (page->time)
		strbuf_addf(page->out, "%*s ", TIME_WIDTH, page->time);
	if (mode == PER_CPU)
		strbuf_addf(page->out, "CPU%*s", layouts[mode].label, label);
	else if (mode != PER_TARGET)
		strbuf_addf(page->out, "%*s ", layouts[mode].label, label);
	if (count_page_shows_counters(page))
		strbuf_addf(page->out, "%4" PRIu32 " ", row->entry->counters);
}

static void add_figure(const struct count_row *row, struct strbuf *out)
{
	const size_t start = out->length;

	if (!isnan(row->figure)) {
		strbuf_addf(out, "# %8.*f ", row->figure_kind->decimals, row->figure);
		count_row_add_figure_name(row, false, out);
	}
	strbuf_repeat(out, ' ', FIGURE_WIDTH - (ptrdiff_t)(out->length - start));
}

static void add_row(const struct count_page *page, const struct count_row *row)
{
	struct strbuf *out = page->out;
	const double percent = count_entry_percent(row->entry);

	add_place(page, row);
	if (row->absence)
		strbuf_addf(out, "%*s", VALUE_WIDTH, row->absence);
	else
		strbuf_addf(out, "%'*.*Lf", VALUE_WIDTH, count_row_decimals(row), row->value);
	strbuf_addf(out, " %-*s %-*s ", page->unit_width, row->event->unit, page->name_width,
		    row->name);
	if (page->has_cgroups)
		strbuf_addf(out, "%-*s ", CGROUP_WIDTH, row->event->cgroup ?: "");
	add_figure(row, out);
	if (row->entry->count.count > 1 && row->value > 0)
		strbuf_addf(out, "  ( +-%6.2f%% )", running_mean_error_percent(&row->entry->count));
	if (percent < ALMOST_ALL)
		strbuf_addf(out, "  (%.2f%%)", percent);
	end_line(out);
}

static int add_column_name(const struct count_row *row, struct strbuf *name)
{
	name->length = 0;
	count_row_add_figure_name(row, true, name);
	return MAX((int)name->length, LEAST_COLUMN_WIDTH);
}

/* A tilde marks the figure of a multiplexed count. */
static void add_figures(const struct count_page *page, const struct count_rows *rows)
{
	AUTO_STRBUF struct strbuf name = { 0 };

	add_place(page, rows->list.items);
	vector_for_each(row, &rows->list) {
		const int width = add_column_name(row, &name);

		if (isnan(row->figure))
			strbuf_addf(page->out, " %*s ", width, "-");
		else
			strbuf_addf(page->out, " %*.*f%c", width, row->figure_kind->decimals,
				    row->figure,
				    count_entry_percent(row->entry) < ALMOST_ALL ? '~' : ' ');
	}
	end_line(page->out);
}

static void add_heading(const struct count_page *page, const struct count_rows *rows)
{
	AUTO_STRBUF struct strbuf name = { 0 };
	const char *place = layouts[count_page_mode(page)].heading;

	if (!page->time && !page->options->figures_only)
		return;
	if (page->time)
		strbuf_addf(page->out, "#%*s ", TIME_WIDTH - 1, "time");
	strbuf_add_text(page->out, place);
	if (!page->options->figures_only) {
		strbuf_addf(page->out, "%*s %-*s events\n", VALUE_WIDTH, "counts", page->unit_width,
			    "unit");
		return;
	}
	vector_for_each(row, &rows->list) {
		const int width = add_column_name(row, &name);

		strbuf_addf(page->out, " %*s ", width, strbuf_text(&name));
	}
	end_line(page->out);
}

const struct count_form count_text = { add_row, add_figures, add_heading };
