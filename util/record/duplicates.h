/*
 * A thread that starts while events are being opened may or may not have inherited them, so it gets
 * its own too. Of the events that then report the same, only the first to do so is heard.
 */
#pragma once

#include "util/base/vector.h"
#include "util/data/record.h"

/* A zeroed one is empty. */
struct duplicates {
	struct table by_tid;
	VECTOR(struct heard_thread *) ended;
};

/* For a record with its event's id, from the ring of this CPU. */
bool duplicates_see(struct duplicates *duplicates, const struct record *record, int cpu);
void duplicates_deinit(struct duplicates *duplicates);
