/* Where a binary's code comes from, which decides what its user can do about it. */
#pragma once

#include "util/symbol/dso.h"

enum origin {
	ORIGIN_OTHER,	     /* native code that the user may be able to rebuild */
	ORIGIN_DISTRIBUTION, /* in the system's folders */
	ORIGIN_GO,
	ORIGIN_RUST,
	ORIGIN_JVM,
	ORIGIN_NODE,
	ORIGIN_CPYTHON,
	ORIGIN_PERL,
	ORIGIN_RUBY,
	ORIGIN_PHP,
	ORIGIN_LUA,
	ORIGIN_COUNT,
};

/* A runtime runs programs of another language. */
static inline bool origin_is_runtime(enum origin origin)
{
	return origin >= ORIGIN_JVM;
}

/* The runtime whose program or library has this path, or ORIGIN_OTHER. */
enum origin runtime_of_path(const char *path);

/* ORIGIN_OTHER for anything but a user binary. */
enum origin origin_of(struct dso *dso);

bool dso_is_of_distribution(const struct dso *dso);

/* `dso` may be NULL. */
static inline bool dso_is_generated(const struct dso *dso)
{
	return dso && (dso->kind == DSO_JIT_MAP || dso->kind == DSO_JIT_DUMP);
}

/* The libraries that start programs and threads: C's, C++'s, OpenMP's and the loader. */
bool dso_starts_threads(const struct dso *dso);

/* Versions of CPython: the first with -X perf, and the first with -X perf_jit. */
#define PYTHON_WITH_MAP 312
#define PYTHON_WITH_DUMP 313

/* 312 for "libpython3.12.so.1.0"; 0 if the name does not say. */
unsigned python_version_of(const char *path);

/* Whether its debug info says that every unit was compiled with this flag. */
bool dso_was_built_with(struct dso *dso, const char *flag);
