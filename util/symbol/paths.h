/* File names. */
#pragma once

#include "util/base/error.h"

/* What follows the last slash. */
const char *path_base(const char *path);

/* What comes before the last slash, or ".". The caller frees it. */
char *path_folder(const char *path);

/* Whether any part of the path is "..". */
bool path_climbs(const char *path);

/* Package managers replace a file by renaming. Others may rewrite it, and a hard link with it. */
bool path_is_packaged(const char *path);

/* Makes the folders that a file of this name needs. */
MUST_CHECK struct error *path_make_folders(const char *file);

/* `name` if it is absolute, else FOLDER/NAME. The caller frees it. */
char *path_join(const char *folder, const char *name);

/* A copy without trailing slashes. */
char *path_trim(const char *path);
