/*
 * The binaries that the recorder opened lately, kept open for its unwinder. That runs a little
 * behind, by when a short program may have ended and been deleted. Any thread may use them.
 */
#pragma once

#include "util/data/build-id.h"

#include <pthread.h>

#define MOST_LENT_FILES 128

struct lent_file {
	struct build_id id;
	int fd;
	uint64_t since;
};

struct lent_files {
	pthread_mutex_t lock;
	struct lent_file files[MOST_LENT_FILES];
	size_t added, closed; /* so far; the files are a ring */
};

void lent_files_init(struct lent_files *lent);
void lent_files_deinit(struct lent_files *lent);

/* Keeps a copy of the descriptor. */
void lent_files_add(struct lent_files *lent, const struct build_id *id, int fd);
void lent_files_close_old(struct lent_files *lent);

/* For symbol_options, with the files as its context. Returns a new descriptor, or -1. */
int lent_files_open(void *context, const struct build_id *id);
