/* A READ record: what one event had counted in a thread when that ended, after perf record -s. */
#pragma once

#include "util/data/record.h"

struct read_record {
	int32_t pid, tid;
	uint64_t time_enabled, time_running;
	struct counter_value counter; /* of the record's own event, where a whole group was read */
};

/* False if the record is too short, or has no value for its event. */
bool read_record_parse(const struct record *record, struct read_record *read);
