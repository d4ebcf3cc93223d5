/* What the kernel's generic events count, in a line each. */
#pragma once

#include "util/events/generic-events.h"

void generic_event_describe(const struct generic_event *event, struct strbuf *out);
