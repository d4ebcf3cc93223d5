/* Which samples a command is about: by task, CPU, time, binary and symbol. */
#pragma once

#include "util/base/ranges.h"
#include "util/callchain/frame.h"
#include "util/session/session.h"

#include <stdatomic.h>

/* As on the command line; NULL for no limit. */
struct filter_options {
	const char *comms, *dsos, *symbols; /* lists, in which file://PATH stands for its lines */
	const char *pids, *tids, *cpus;
	const char *time;
	bool hide_unresolved, workload;
	bool comms_are_parts; /* a name need only contain one of `comms` */
	const char *socket;   /* narrows `cpus` to a processor socket's */
};

/* Sorted, without repeats. An empty set allows every name. */
struct name_set {
	VECTOR(char *) names;
	atomic_bool *has_matched; /* for each name */
};

/* A zeroed filter allows everything. */
struct filter {
	struct name_set comms, dsos, symbols;
	struct ranges pids, tids, cpus, times;
	const char *time; /* as it was given, or NULL */
	bool hide_unresolved, workload;
	bool has_comm_globs, comms_are_parts;
	bool has_signatures, has_addresses; /* among `symbols` */
};

/* Call before session_run(). After a failure the filter still needs filter_deinit(). */
MUST_CHECK struct error *filter_init(struct filter *filter, const struct filter_options *options,
				     struct session *session);
void filter_deinit(struct filter *filter);
#define AUTO_FILTER CLEANUP(filter_deinit)

/*
 * For a command that has found nothing to show: warns that the options given match nothing, unless
 * none was. `other` is a filtering option of the command's own, or NULL. `remark` ends the warning.
 */
void filter_note_no_match(const struct filter *filter, const char *other, const char *remark,
			  struct notes *notes);

/* Once all is shown: warns of the names that matched nothing, in lists where others did. */
void filter_note_idle_names(const struct filter *filter, struct notes *notes);

/* --cpu and --time. A record without a time, or without a CPU, passes that test. */
static inline bool filter_allows_moment(const struct filter *filter, const struct sample_id *at)
{
	return (at->cpu < 0 || ranges_allow(&filter->cpus, (uint64_t)at->cpu)) &&
	       (!at->time || ranges_allow(&filter->times, at->time));
}

/* --pid, --tid, --comms and --workload. */
bool filter_allows_task(const struct filter *filter, const struct thread *thread,
			const struct comm *comm);

/* Whether --dsos, --symbols or -U was given: otherwise every frame passes. */
static inline bool filter_tests_code(const struct filter *filter)
{
	return filter->dsos.names.count || filter->symbols.names.count || filter->hide_unresolved;
}

/* --dsos, --symbols and -U, for one call or for a frame's real function. */
bool filter_allows_call(const struct filter *filter, const struct call *call);
bool filter_allows_frame(const struct filter *filter, const struct frame *frame);

/* filter_allows_frame(), or an address in --symbols lies less than `range` below the sample's. */
bool filter_allows_address(const struct filter *filter, const struct frame *frame, uint64_t address,
			   uint64_t range);

/* Every test, in a tool's callback. `leaf` may be NULL unless filter_tests_code(). */
static inline bool filter_allows(const struct filter *filter, const struct sample *sample,
				 const struct thread *thread, const struct frame *leaf)
{
	return filter_allows_moment(filter, &sample->at) &&
	       filter_allows_task(filter, thread, thread->comm) &&
	       (!filter_tests_code(filter) || filter_allows_frame(filter, leaf));
}
