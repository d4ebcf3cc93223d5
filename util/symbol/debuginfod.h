/* Downloads by build id from the servers in $DEBUGINFOD_URLS. Any thread may ask. */
#pragma once

#include "util/base/notes.h"
#include "util/base/progress.h"
#include "util/data/build-id.h"

#include <pthread.h>

struct debuginfod {
	bool is_enabled;
	struct notes *notes;
	const struct progress *progress;
	pthread_t main_thread; /* the one that may show progress */
	pthread_mutex_t lock;
	struct debuginfod_client *client;
	bool has_given_up;
};

enum download {
	DOWNLOAD_BINARY,
	DOWNLOAD_DEBUG_INFO,
};

void debuginfod_init(struct debuginfod *servers, struct notes *notes,
		     const struct progress *progress);
void debuginfod_deinit(struct debuginfod *servers);

/* The path of the local copy, which the caller frees, or NULL. `name` is for messages. */
char *debuginfod_fetch(struct debuginfod *servers, enum download kind, const struct build_id *id,
		       const char *name);

/* The same for a source file of that build, by its absolute path. */
char *debuginfod_fetch_source(struct debuginfod *servers, const struct build_id *id,
			      const char *path);
