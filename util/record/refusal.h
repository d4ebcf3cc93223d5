/* What to do when the kernel refuses an event: ask for less, or say why and what would help. */
#pragma once

#include "util/record/request.h"
#include "util/record/target.h"

/* Changes the request so that it is worth another try. False if nothing is left to give up. */
bool refusal_adapt(struct requests *requests, struct request *request, int code,
		   const struct target *target, struct notes *notes);

/* `code` is the errno, and `descriptors` how many the whole recording needs. */
ERROR_RESULT struct error *refusal_explain(const struct request *request, int code,
					   const struct target *target, size_t descriptors);
