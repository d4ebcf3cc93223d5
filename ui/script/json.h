/* script's rows in JSON, with a key for each field. */
#pragma once

#include "ui/script/row.h"

struct json_object *script_row_json(const struct script_context *context,
				    const struct script_row *row);
