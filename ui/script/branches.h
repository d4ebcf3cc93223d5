/* script's fields brstack, brstacksym and brstackoff, which BOLT and AutoFDO read. */
#pragma once

#include "ui/script/row.h"

void script_add_branches(struct strbuf *out, const struct script_context *context,
			 const struct script_row *row);
