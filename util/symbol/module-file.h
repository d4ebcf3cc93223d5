/* A kernel module's .ko file. */
#pragma once

#include "util/symbol/search.h"

/*
 * Seeks it at its recorded path, in the build-id cache, and among the modules installed for the
 * recorded release. It may be compressed by gzip, xz or zstd, whatever it is called.
 */
bool module_file_find(struct file_search *search, const struct dso *module);
