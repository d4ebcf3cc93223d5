#include "util/record/saver.h"

#include "util/base/file.h"

struct job {
	struct saver *saver;
	struct cache_file file;
};

static void save(void *item)
{
	AUTO_FREE struct job *job = item;
	struct saver *saver = job->saver;
	struct error *error = build_id_cache_add_file(saver->cache, &job->file);

	file_close(&job->file.fd);
	if (error && !saver->failures++)
		saver->first_failure = error;
	else
		error_free(error);
}

void saver_init(struct saver *saver, const char *cache)
{
	*saver = (struct saver){ cache };
	work_queue_init(&saver->queue, save);
}

void saver_add(struct saver *saver, const struct cache_file *file)
{
	struct job *job = NEW(struct job);

	*job = (struct job){ saver, *file };
	work_queue_add(&saver->queue, job);
}

void saver_finish(struct saver *saver, struct notes *notes)
{
	work_queue_finish(&saver->queue);
	notes_add_error(notes, error_wrap(TAKE(saver->first_failure),
					  "the build-id cache lacks %zu of the binaries",
					  saver->failures));
}

void saver_deinit(struct saver *saver)
{
	work_queue_finish(&saver->queue);
	work_queue_deinit(&saver->queue);
	error_free(saver->first_failure);
}
