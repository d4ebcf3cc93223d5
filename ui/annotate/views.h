/* annotate's text and JSON, one function at a time. */
#pragma once

#include "ui/annotate/words.h"
#include "ui/text/json.h"

enum annotate_form {
	FORM_STDIO,
	FORM_STDIO2,
	FORM_SOURCE_VIEW,
};

struct annotate_text_options {
	enum annotate_form form;
	enum annotate_numbers numbers;
	bool full_paths, print_lines;
};

void annotate_show_text(struct output *output, const struct annotation *annotation,
			const struct annotate_text_options *options);

/* One element of an array. */
void annotate_write_json(struct json_writer *writer, const struct annotation *annotation);
