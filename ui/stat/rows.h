/* A sheet of counts as rows, in perf's order, and the three forms in which a row is printed. */
#pragma once

#include "ui/stat/options.h"
#include "util/stat/figures.h"

/* What all the rows of one printing share. */
struct count_page {
	const struct stat_view_options *options;
	const struct count_sheet *sheet;
	const struct figures *figures;
	const char *time; /* an interval's, or "summary"; NULL for none */
	bool has_spread;  /* there are several runs */
	bool has_cgroups;
	bool hides_idle; /* there are too many threads to list those that counted nothing */
	int unit_width, name_width;
	struct strbuf *out;
};

struct count_row {
	size_t place;
	const struct counted_event *event;
	const char *name;
	const struct count_entry *entry;
	const char *absence; /* "<not counted>" or the like; NULL if there is a value */
	long double value;   /* in the event's unit */
	const struct figure_kind *figure_kind; /* NULL if there is none */
	double figure;			       /* may be NAN */
};

struct count_rows {
	VECTOR(struct count_row) list;
};

struct count_form {
	void (*add_row)(const struct count_page *page, const struct count_row *row);

	/* For --metric-only: all the rows of one place that have a kind of figure. */
	void (*add_figures)(const struct count_page *page, const struct count_rows *rows);

	/* Above intervals, and above figures, which `rows` then holds. May be NULL. */
	void (*add_heading)(const struct count_page *page, const struct count_rows *rows);
};

extern const struct count_form count_text, count_csv, count_json;

/* Fills in the rest of a page that has its first five members. */
void count_page_measure(struct count_page *page);
void count_page_add(const struct count_page *page, const struct count_form *form,
		    bool with_heading);

/* "GHz  cycles_frequency". With `row_too`, after what tells it from others of its kind. */
void count_row_add_figure_name(const struct count_row *row, bool row_too, struct strbuf *out);

static inline enum aggregation_mode count_page_mode(const struct count_page *page)
{
	return page->sheet->options.aggregation.mode;
}

/* Whether a place is several CPUs, whose number is shown beside it. */
static inline bool count_page_shows_counters(const struct count_page *page)
{
	const enum aggregation_mode mode = count_page_mode(page);

	return mode != PER_TARGET && mode != PER_CPU && mode != PER_THREAD;
}

static inline const char *count_row_label(const struct count_page *page,
					  const struct count_row *row)
{
	return page->sheet->places->labels.items[row->place];
}

static inline int count_row_decimals(const struct count_row *row)
{
	return row->event->scale == floor(row->event->scale) ? 0 : 2;
}

static inline double count_row_runtime(const struct count_page *page, const struct count_row *row)
{
	return row->entry->running / page->sheet->elapsed.count;
}
