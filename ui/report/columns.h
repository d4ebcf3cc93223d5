/* The lines of a report's table, for the text view and the browser. None ends in a newline. */
#pragma once

#include "util/report/report.h"

/* A table's columns, with widths that fit its entries. */
struct report_columns {
	const struct report *report;
	const struct report_table *table;
	int *widths;		 /* for each of table->columns */
	struct output *coloured; /* set it to colour percentages that are added to its text */
	bool marks_cuts; /* a name that does not fit ends in "..", which perf's text lacks */
	struct strbuf scratch;
};

void report_columns_init(struct report_columns *columns, const struct report *report,
			 const struct report_table *table);
void report_columns_deinit(struct report_columns *columns);

/* "Samples: 4K of event 'cycles'" and "Event count (approx.): 1000", joined by `between`. */
void report_add_title(struct strbuf *out, const struct report *report,
		      const struct report_table *table, const char *between);

/* The event's name, or the group's: "anon group { cycles, instructions }". */
void report_add_event_name(struct strbuf *out, const struct report *report,
			   const struct report_table *table);

/* These start at the first column, without the text view's two-character margin. */
void report_add_heading(struct strbuf *out, const struct report_columns *columns);
void report_add_underline(struct strbuf *out, const struct report_columns *columns);

#define HIERARCHY_INDENT 3

/* How far into a line of the hierarchy its keys start, indentation aside. */
int report_measures_width(const struct report_columns *columns);

/* In a hierarchy, the entry's own level without indentation. */
void report_add_entry(struct strbuf *out, struct report_columns *columns,
		      const struct report_entry *entry);
