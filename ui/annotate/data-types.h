/* annotate --data-type. */
#pragma once

#include "ui/annotate/words.h"
#include "ui/text/json.h"
#include "util/annotate/data-types.h"

void data_types_show(struct output *output, const struct data_types *types,
		     enum annotate_numbers numbers, enum percent_type percent_type);
void data_types_write_json(struct output *output, const struct data_types *types,
			   enum percent_type percent_type);

double data_type_percent(const struct event_types *event, const struct annotated_type *type,
			 struct sample_sum sum, enum percent_type percent_type);
