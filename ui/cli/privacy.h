/* An output that holds kernel addresses is no more readable than its recording. */
#pragma once

#include "ui/cli/reading.h"

/* The permissions that let nobody read the file at `fd` who cannot read the recording. */
mode_t privacy_permissions(const struct recording *recording, int fd);

/* Call before writing kernel addresses. Takes permissions from a file that the shell opened. */
void privacy_protect_stdout(const struct reading *reading);

/* The same for a view that prints any address as it comes, unless no event samples the kernel. */
void privacy_protect_raw_view(const struct reading *reading);

/* The same for a view in which an address stands in for a missing name, or with `all` joins any. */
void privacy_protect_unnamed_kernel_code(const struct reading *reading, struct stacks *stacks,
					 bool all);
