/* Which lock each thread was waiting for, and when. */
#pragma once

#include "util/base/table.h"
#include "util/base/vector.h"

struct lock;

/* A zeroed one is empty. */
struct lock_moments {
	struct table by_tid;
};

void lock_moments_deinit(struct lock_moments *moments);

/* From `time` on, the thread waits for this lock; or for none, if it is NULL. Times may not fall.
 */
void lock_moments_add(struct lock_moments *moments, int32_t tid, uint64_t time,
		      const struct lock *lock);

const struct lock *lock_moments_at(const struct lock_moments *moments, int32_t tid, uint64_t time);
