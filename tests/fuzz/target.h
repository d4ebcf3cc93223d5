/* What fuzz targets share. They run in a folder that seeds.py has prepared. */
#pragma once

#include "util/base/error.h"
#include "util/symbol/symtab.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a regular file that holds these bytes until the next call. */
const char *input_as_file(const uint8_t *data, size_t size);

/* Takes every record of a recording through a session. */
void read_recording(const char *path);

/* Runs perfscope on a command line of words separated by spaces, and checks its exit status. */
void run_perfscope(const char *command_line);

/* Aborts unless each entry's address leads to entries that hold it, with terminated names. */
void check_symtab(const struct symtab *table);

/* Formats an error, as the program would, and frees it. Returns whether there was none. */
bool succeeded(struct error *error);
