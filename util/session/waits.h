/*
 * Which samples await which user-data records. Samples of one thread with one id share a wait,
 * which the next record with that id ends. The look-ahead and the join each keep this book, and so
 * number the waits and the records alike.
 */
#pragma once

#include "util/data/record.h"

struct wait {
	int32_t tid;
	uint64_t id, number;
	uint64_t fork_count; /* of its tid: a reused tid does not end an older thread's wait */

	uint64_t batch, maps_version; /* for the look-ahead: at its first sample */
	const uint8_t *record;	      /* for the join: what will end it, or NULL */
	const struct map *const *maps;
};

/* A thread's latest record is kept, because a sample can be newer than its record. */
struct latest_record {
	uint64_t fork_count;
	uint64_t id, number;
	struct strbuf bytes; /* empty if there is none */
	bool is_used;
};

/* A zeroed book is empty. */
struct waits {
	struct table open;
	struct table latest_of_tid;
	uint64_t wait_count, record_count;
};

void waits_deinit(struct waits *waits);

struct latest_record *waits_latest(struct waits *waits, int32_t tid);

static inline bool latest_record_has_id(const struct latest_record *latest, uint64_t id)
{
	return latest->bytes.length && latest->id == id;
}

/* The wait that a sample belongs to; `is_new` says whether the sample began it. */
struct wait *waits_enter(struct waits *waits, const struct sample *sample, bool *is_new);

/* Makes a record its thread's latest, and returns the wait that it ends, if any, to be freed. */
struct wait *waits_end(struct waits *waits, const struct record *record);

/* A fork has given this tid to a new thread. */
void waits_reuse_tid(struct waits *waits, int32_t tid);
