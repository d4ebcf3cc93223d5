/* The lines of a report's table, for the text view and the browser. None ends in a newline. */
#pragma once

#include "ui/text/output.h"
#include "ui/text/text-table.h"
#include "util/report/report.h"

/* A table's columns, with widths that fit its entries. */
struct report_columns {
	const struct report *report;
	const struct report_table *table;
	struct text_table text;		  /* all the columns; in a hierarchy, only the measures */
	VECTOR(struct text_table) levels; /* the keys of each level of a hierarchy */
	/* The browser changes these. They take effect with the next heading. */
	int *widths; /* for each of table->columns */
	bool marks_cuts;
	struct arena headings;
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
void report_add_heading(struct strbuf *out, struct report_columns *columns);
/* The line above the heading, with the titles of breakdowns. False if there are none. */
bool report_add_breakdown_titles(struct strbuf *out, const struct report_columns *columns);
void report_add_underline(struct strbuf *out, const struct report_columns *columns);

#define HIERARCHY_INDENT 3

/* How far into a line of the hierarchy its keys start, indentation aside. */
int report_measures_width(const struct report_columns *columns);

/* In a hierarchy, the entry's own level without indentation. */
void report_add_entry(struct strbuf *out, const struct report_columns *columns,
		      const struct report_entry *entry);

/* The same, with percentages in colour if the output has it. */
void report_show_entry(struct output *output, const struct report_columns *columns,
		       const struct report_entry *entry);
