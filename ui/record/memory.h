/* What `c2c record` and `mem record` share. */
#pragma once

#include "ui/record/record.h"
#include "util/events/memory-events.h"

struct memory_record_options {
	struct memory_options memory;
	struct record_command_options recording;
};

/* -e, --software and all of record's options. */
extern const struct option_spec memory_record_option_table[];

/* Records memory events, or timer samples in their place; or lists the events. */
MUST_CHECK struct error *memory_record_run(const void *values, char *const *words);
