/* Why the kernel refused an event, and what would help. */
#pragma once

#include "util/events/request.h"
#include "util/events/target.h"

/* `code` is the errno, and `descriptors` how many the whole recording needs. */
ERROR_RESULT struct error *refusal_explain(const struct request *request, int code,
					   const struct target *target, size_t descriptors);
