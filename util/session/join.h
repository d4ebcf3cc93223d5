/* The user-data join: puts a late user part, in either form, into the samples that await it. */
#pragma once

#include "util/session/look-ahead.h"
#include "util/session/session.h"

struct join;

/* Looks ahead through the whole recording. */
MUST_CHECK struct error *join_create(struct session *session, const struct stream_options *options,
				     struct join **join);
void join_destroy(struct join *join);

/* The rest follow the records in time order, and keep the session's user-data statistics. */
void join_begin_batch(struct join *join, const struct batch *batch);

/* With `merge`, completes a sample that awaits user data; it lasts until the next call. */
void join_sample(struct join *join, struct sample *sample, bool merge);
enum user_data_fate join_record(struct join *join, const struct record *record);
void join_fork(struct join *join, int32_t tid);
