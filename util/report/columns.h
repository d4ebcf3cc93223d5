/* Lists of columns, as --sort and --fields give them. */
#pragma once

#include "util/data/recording.h"
#include "util/report/measure.h"

struct hist_column {
	enum measure measure;
	const struct sort_key *key;
	const struct event *event; /* the only one that has this key, or NULL */
	unsigned level;		   /* of the hierarchy, for a key */
	int fixed_width;	   /* from -w, or 0 */
};

struct hist_columns {
	VECTOR(struct hist_column) list;
	bool takes_breakdowns; /* when it is parsed, as mem report's --fields do */
};

/* Appends a column, unless the list has it. */
void hist_columns_add(struct hist_columns *columns, const struct hist_column *column);
void hist_columns_add_all(struct hist_columns *columns, const struct hist_columns *added);
bool hist_columns_have(const struct hist_columns *columns, const struct hist_column *column);

/*
 * Appends a list such as "overhead,{comm,pid},sym,switch.next_comm". Each key gets the next level,
 * except within braces. Keys for tracepoint fields are made in the arena. Fails with ERR_USAGE.
 */
MUST_CHECK struct error *hist_columns_parse(struct hist_columns *columns, const char *text,
					    const struct recording *recording, struct arena *arena);
