/* The argument of --time. */
#pragma once

#include "util/base/ranges.h"
#include "util/session/session.h"

/*
 * Appends ranges in nanoseconds. The text is either "START,STOP START,STOP" in seconds, where an
 * end may be left out, or shares of the recording: "10%/2,30%-40%". Call before session_run().
 */
MUST_CHECK struct error *time_ranges_parse(struct ranges *ranges, const char *text,
					   struct session *session);
