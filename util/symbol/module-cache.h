/*
 * The symbols of modules, in the build-id cache. Modules come, go and are rebuilt under one kernel,
 * so each build has its own list: its lines of kallsyms, after one for where it was loaded.
 */
#pragma once

#include "util/base/error.h"
#include "util/data/build-id.h"

#define MODULE_CACHE_ANCHOR "_text"

struct loaded_module {
	char *name; /* in brackets */
	uint64_t start, size;
};

/* CACHE/[modules]/ID. The caller frees it. */
char *module_cache_path(const char *cache, const struct build_id *id);

/* Adds those of the running kernel's modules that have a build id and are not there yet. */
MUST_CHECK struct error *module_cache_add(const char *cache, const struct loaded_module *modules,
					  size_t count);
