/* What a recording says of itself and of its machine: perf's --header. */
#pragma once

#include "ui/cli/reading.h"
#include "ui/text/json.h"

struct header_options {
	bool show, only, extended;
};

/* --header, --header-only and -I. */
extern const struct option_spec header_option_table[];

static inline bool header_is_wanted(const struct header_options *options)
{
	return options->show || options->only;
}

/* The block of comments, if the options ask for it. */
void header_show(struct reading *reading, const struct header_options *options);

/* The same as the member "header" of an open object. */
void header_write_json(struct json_writer *writer, const struct recording *recording,
		       const struct header_options *options);
