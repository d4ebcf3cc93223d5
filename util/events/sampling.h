/* Completes the attributes of the selected events from the options. */
#pragma once

#include "util/events/request.h"
#include "util/events/target.h"

/* May append an event that only tracks maps and tasks. */
MUST_CHECK struct error *sampling_configure(struct requests *requests,
					    const struct sampling_options *options,
					    const struct target *target, bool delayed,
					    struct notes *notes);

/* Undoes that: the events then bring no records of maps and tasks, only their samples. */
void requests_stop_tracking(struct requests *requests);

/* Unwound copies take no room on disk, and the kernel copies no more than a stack holds. */
#define UNWOUND_STACK_SIZE 32768

/* Adds stack copies of this size to a request for frame pointers, for the recorder to unwind. */
void request_unwind(struct request *request, uint32_t size);
