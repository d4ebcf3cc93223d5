/* Loading the kernel's symbols, placed where the recording had them. */
#pragma once

#include "util/symbol/contents.h"

void kernel_load(struct dso *kernel);

/* Whether this machine runs the recorded kernel, in this boot or another. */
bool kernel_is_running(const struct dso *kernel);

/* For its modules, on any thread: loads the kernel, and its kallsyms even if it has a vmlinux. */
void kernel_seek_kallsyms(struct dso *kernel);

/* For the same: what the running kernel lists now. It is empty if that cannot be read. */
const struct kallsyms *kernel_running_kallsyms(struct dso *kernel);
