/* The list of a recording's events. */
#pragma once

#include "ui/text/json.h"
#include "util/data/recording.h"

struct evlist_details {
	const struct features
		*attribute; /* the recording's, to show the whole attribute; else NULL */
	bool frequency, trace_fields;
	bool groups; /* in place of the others */
};

void evlist_show(struct output *output, const struct events *events,
		 const struct evlist_details *details);

/* perf's comment that points to --trace-fields, if that would show more. */
void evlist_show_tip(struct output *output, const struct events *events,
		     const struct evlist_details *details);

/* With every detail, as the member "events" of an open object. */
void evlist_write_json(struct json_writer *writer, const struct events *events);
