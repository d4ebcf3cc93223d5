#include "util/record/file-series.h"

#include "util/base/clock.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAMPS_PER_S 100

void file_series_deinit(struct file_series *series)
{
	vector_for_each(path, &series->kept)
		free(*path);
	vector_deinit(&series->kept);
}

char *file_series_name(struct file_series *series, const char *prefix, const char *suffix)
{
	for (;;) {
		const uint64_t now = clock_now(CLOCK_REALTIME) / (NS_PER_S / STAMPS_PER_S);
		const uint64_t stamp = series->last_stamp = MAX(now, series->last_stamp + 1);
		const time_t seconds = (time_t)(stamp / STAMPS_PER_S);
		struct stat status;
		struct tm local;
		char date[32];

		strftime(date, sizeof(date), "%Y%m%d%H%M%S", localtime_r(&seconds, &local));

		char *path = xasprintf("%s%s%02" PRIu64 "%s", prefix, date, stamp % STAMPS_PER_S,
				       suffix);

		if (lstat(path, &status))
			return path;
		free(path);
	}
}

struct error *file_series_add(struct file_series *series, const char *path)
{
	series->count++;
	if (!series->most)
		return NULL;
	vector_push(&series->kept, xstrdup(path));
	if (series->kept.count <= series->most)
		return NULL;

	AUTO_FREE char *oldest = series->kept.items[0];

	memmove(series->kept.items, series->kept.items + 1, --series->kept.count * sizeof(char *));
	return unlink(oldest) && errno != ENOENT ? error_os("cannot remove %s", oldest) : NULL;
}
