/* The system that perfscope is running on. */
#pragma once

#include "util/symbol/elf-file.h"

#define HOST_KALLSYMS "/proc/kallsyms"

/* Of size 0 if the kernel does not tell. A module's name may be in brackets. */
struct build_id host_kernel_build_id(void);
struct build_id host_module_build_id(const char *name);

/* Whether `uname -r` gives this. False for NULL. */
bool host_has_release(const char *release);

/* A copy of this process's vdso. */
MUST_CHECK struct error *host_open_vdso(struct elf_file *file);
