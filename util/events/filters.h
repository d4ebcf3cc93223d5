/* Conditions on a tracepoint's fields, which the kernel tests before it takes a sample. */
#pragma once

#include "util/events/request.h"

/* Adds the condition to the tracepoints from place `first` on. False if there are none. */
bool filters_add(struct requests *requests, size_t first, const char *condition);

/* Leaves out of every tracepoint what this process causes. */
MUST_CHECK struct error *filters_exclude_self(struct requests *requests);

/* Gives an open event its request's filter, if that has one. */
MUST_CHECK struct error *filter_install(const struct request *request, int fd);
