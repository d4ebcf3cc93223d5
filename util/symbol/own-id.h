/* The build id that a dso's file carries. */
#pragma once

#include "util/symbol/dso.h"

/*
 * As recorded, or else from the file that ran. Of size 0 if that is not to be had, or if perf would
 * not find the id in the mapped file: one that was made up, or that of a library in a zip.
 */
struct build_id dso_own_build_id(struct dso *dso);
