/*
 * The folder of symbols that an archive leaves beside its recording. Another recording may take the
 * name later, so the folder has a stamp that says which one it came with.
 */
#pragma once

#include "util/base/notes.h"
#include "util/base/strbuf.h"

#define UNPACKED_SUFFIX ".symbols"
#define UNPACKED_STAMP ".recording"

struct recording;

/* The stamp's first line. */
void unpacked_begin_stamp(struct strbuf *stamp, const struct recording *recording);

/* A place that the archive has no file for, and where another archive's file must not stand in. */
void unpacked_add_absence(struct strbuf *stamp, const char *place);

/* The folder that came with this recording, or NULL. The caller frees it. */
char *unpacked_find_symbols(const struct recording *recording, struct notes *notes);
