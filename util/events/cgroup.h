/* Events that count only while the tasks of a cgroup run. They are opened on CPUs, not on tasks. */
#pragma once

#include "util/events/request.h"

/* Appends where the hierarchy with the perf_event controller is mounted. */
MUST_CHECK struct error *cgroup_find_root(struct strbuf *root);

/*
 * Gives the events their cgroups, as -G's `names` says: a list with one name for each event, in
 * which an empty name is none, or one name for all. The list is about the first `count` requests.
 */
MUST_CHECK struct error *requests_set_cgroups(struct requests *requests, const char *names,
					      size_t count);

/*
 * The same for every -G that requests_parse_options() met. Call it once the default events are in.
 * The target must then be of the kind TARGET_CPUS if requests_have_cgroups().
 */
MUST_CHECK struct error *requests_open_cgroups(struct requests *requests);

bool requests_have_cgroups(const struct requests *requests);
