/* The recordings of one side, as the user lists them and as a folder keeps them. */
#pragma once

#include "util/base/arena.h"
#include "util/base/options.h"

struct run_files {
	VECTOR(const char *) paths;
	struct arena arena;
};

void run_files_deinit(struct run_files *files);

/* A word is a recording, a folder of *.data, a pattern, or a list of those with commas between. */
MUST_CHECK struct error *run_files_find(struct run_files *files, const struct option_list *words);

/* Makes the folder and those above it. Refuses one with recordings, which would mix with ours. */
MUST_CHECK struct error *run_folder_create(const char *path);
