/* How well late user data met its samples: for whom, how soon, and why not. */
#pragma once

#include "util/session/session.h"

/* A guess at why a sample's user part never came, from what else was recorded. */
enum unmatched_cause {
	UNMATCHED_LOST,
	UNMATCHED_EXIT,
	UNMATCHED_EXEC,
	UNMATCHED_RECORDING_ENDED,
	UNMATCHED_NO_OUTPUT, /* no event has defer_output */
	UNMATCHED_UNKNOWN,
	UNMATCHED_CAUSE_COUNT,
};

/* A sample or a record that never met its other half. */
struct orphan {
	const struct thread *thread;
	const struct comm *comm;
	uint64_t time, id;
	enum unmatched_cause cause; /* of a sample */
};

struct orphans {
	VECTOR(struct orphan) list; /* in time order */
};

struct thread_user_data {
	const struct thread *thread;
	struct user_data_stats counts;
};

struct user_data_report {
	struct user_data_stats total;
	VECTOR(struct thread_user_data) threads; /* those with most samples awaiting come first */

	/* Over the joined samples. One that is newer than its record has waited for no time. */
	uint64_t median_delay, p99_delay, longest_delay;
	uint64_t most_outstanding;

	int64_t bytes_saved; /* an estimate, against giving each sample its own user part */

	struct orphans unmatched_samples, unmatched_records;
	uint64_t by_cause[UNMATCHED_CAUSE_COUNT];
};

/* Runs the session, which the report then points into. The report starts zeroed. */
MUST_CHECK struct error *user_data_report_read(struct user_data_report *report,
					       struct session *session);
void user_data_report_deinit(struct user_data_report *report);

static inline bool user_data_report_is_empty(const struct user_data_report *report)
{
	return !report->total.awaiting && !report->total.records;
}
