#include "util/record/lent-files.h"

#include "util/base/clock.h"
#include "util/base/file.h"

#include <fcntl.h>

#define LOAN_TIME (2 * NS_PER_S)

static struct lent_file *file_at(struct lent_files *lent, size_t number)
{
	return &lent->files[number % MOST_LENT_FILES];
}

void lent_files_init(struct lent_files *lent)
{
	lent->added = lent->closed = 0;
	pthread_mutex_init(&lent->lock, NULL);
}

void lent_files_deinit(struct lent_files *lent)
{
	while (lent->closed < lent->added)
		file_close(&file_at(lent, lent->closed++)->fd);
	pthread_mutex_destroy(&lent->lock);
}

void lent_files_add(struct lent_files *lent, const struct build_id *id, int fd)
{
	pthread_mutex_lock(&lent->lock);
	if (lent->added - lent->closed == MOST_LENT_FILES)
		file_close(&file_at(lent, lent->closed++)->fd);
	*file_at(lent, lent->added++) =
		(struct lent_file){ *id, fcntl(fd, F_DUPFD_CLOEXEC, 0), monotonic_now() };
	pthread_mutex_unlock(&lent->lock);
}

void lent_files_close_old(struct lent_files *lent)
{
	const uint64_t now = monotonic_now();

	pthread_mutex_lock(&lent->lock);
	while (lent->closed < lent->added && now > file_at(lent, lent->closed)->since + LOAN_TIME)
		file_close(&file_at(lent, lent->closed++)->fd);
	pthread_mutex_unlock(&lent->lock);
}

int lent_files_open(void *context, const struct build_id *id)
{
	struct lent_files *lent = context;
	int fd = -1;

	pthread_mutex_lock(&lent->lock);
	for (size_t i = lent->closed; fd < 0 && i < lent->added; i++) {
		if (build_id_equal(&file_at(lent, i)->id, id))
			fd = fcntl(file_at(lent, i)->fd, F_DUPFD_CLOEXEC, 0);
	}
	pthread_mutex_unlock(&lent->lock);
	return fd;
}
