/* Puts files into the build-id cache beside the recorder, which must not keep its rings waiting. */
#pragma once

#include "util/base/notes.h"
#include "util/base/work-queue.h"
#include "util/symbol/build-id-cache.h"

struct saver {
	const char *cache; /* NULL if nothing is kept */
	struct work_queue queue;
	struct error *first_failure;
	size_t failures;
};

void saver_init(struct saver *saver, const char *cache);

/* Takes the file's descriptor over. Its name lasts until the saver has finished. */
void saver_add(struct saver *saver, const struct cache_file *file);

/* Waits until all is saved, and warns of what is not. */
void saver_finish(struct saver *saver, struct notes *notes);
void saver_deinit(struct saver *saver);
