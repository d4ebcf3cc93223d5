/* script's rows as the members of a JSON array. */
#pragma once

#include "ui/script/text.h"

MUST_CHECK struct error *script_json_show_row(struct script_text *text,
					      const struct script_row *row, bool is_first);
