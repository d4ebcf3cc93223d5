#include "util/lock/moments.h"

struct lock_moment {
	uint64_t time;
	const struct lock *lock;
};

struct lock_track {
	VECTOR(struct lock_moment) list;
};

void lock_moments_deinit(struct lock_moments *moments)
{
	struct lock_track *track;

	table_for_each(track, &moments->by_tid) {
		vector_deinit(&track->list);
		free(track);
	}
	table_deinit(&moments->by_tid);
}

void lock_moments_add(struct lock_moments *moments, int32_t tid, uint64_t time,
		      const struct lock *lock)
{
	struct lock_track *track = table_get(&moments->by_tid, (uint32_t)tid);

	if (!track) {
		track = NEW(struct lock_track);
		table_add(&moments->by_tid, (uint32_t)tid, track);
	}
	if (lock != (track->list.count ? vector_last(&track->list)->lock : NULL))
		vector_push(&track->list, (struct lock_moment){ time, lock });
}

const struct lock *lock_moments_at(const struct lock_moments *moments, int32_t tid, uint64_t time)
{
	const struct lock_track *track = table_get(&moments->by_tid, (uint32_t)tid);
	const struct lock_moment *moment = track ? vector_floor(&track->list, time, time) : NULL;

	return moment ? moment->lock : NULL;
}
