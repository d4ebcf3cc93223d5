/* The views of 'perfscope doctor'. */
#pragma once

#include "ui/text/output.h"
#include "util/doctor/problems.h"

void doctor_show_text(struct output *output, const struct checkup *checkup,
		      const struct problems *problems);
void doctor_show_json(struct output *output, const struct checkup *checkup,
		      const struct problems *problems);
