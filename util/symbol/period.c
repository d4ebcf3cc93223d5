#include "util/symbol/period.h"

#include "util/base/clock.h"
#include "util/data/recording.h"
#include "util/symbol/process.h"

#define QUICKEST_RECORDING (50 * NS_PER_MS) /* a file that was written faster is a copy */
#define LIKELY_DRIFT (10 * NS_PER_S)

static uint64_t bounded_date(const struct period *period, uint64_t time)
{
	const uint64_t date = period->offset + time;

	return period->is_exact ? date : MIN(MAX(date, period->earliest), period->latest);
}

struct period period_of(const struct recording *recording)
{
	const struct features *features = &recording->features;
	const int fd = recording->sources.items->fd;
	const uint64_t now = clock_now(CLOCK_REALTIME), born = file_birth(fd);
	struct period period = { now - monotonic_now(), .latest = UINT64_MAX, .began = now };
	struct stat status;

	if (features->clock.wall_time) {
		period.offset = features->clock.wall_time - features->clock.clock_time;
		period.is_exact = true;
	}
	if (!fstat(fd, &status) && S_ISREG(status.st_mode)) {
		period.began = period.latest = timespec_to_ns(status.st_mtim);
		/* A shell's > keeps an older file's date of birth. */
		if (born && !recording->is_pipe && born + QUICKEST_RECORDING < period.latest &&
		    period.latest <= timespec_to_ns(status.st_ctim))
			period.earliest = born;
	}
	period.ended = period.latest;
	if (period.earliest) {
		const uint64_t first = now - monotonic_now() + features->first_sample_time;

		period.began = period.earliest;
		period.is_of_this_boot = features->first_sample_time &&
					 first + LIKELY_DRIFT > period.earliest &&
					 first < period.latest + LIKELY_DRIFT;
	} else if (features->first_sample_time) {
		period.began = bounded_date(&period, features->first_sample_time);
		period.ended = bounded_date(&period, features->last_sample_time);
	}
	return period;
}

uint64_t period_date(const struct period *period, uint64_t time)
{
	return time ? bounded_date(period, time) : period->began;
}

uint64_t period_date_at_least(const struct period *period, uint64_t time)
{
	const uint64_t date = bounded_date(period, time);

	if (!time || period->is_exact)
		return time ? date : 0;
	return period->earliest ?: date - MIN(date, LIKELY_DRIFT);
}
