/* What to do about a problem, for the code that is to blame and beyond what was already done. */
#pragma once

#include "util/doctor/problems.h"

void remedy_describe(struct strbuf *out, const struct checkup *checkup,
		     const struct problem *problem);
