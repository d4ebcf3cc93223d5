#include "ui/cli/privacy.h"

#include <sys/stat.h>

mode_t privacy_permissions(const struct recording *recording, int fd)
{
	struct stat input, folder, output;

	if (!recording->path || stat(recording->path, &folder) ||
	    fstat(recording->sources.items[0].fd, &input) || fstat(fd, &output))
		return S_IRWXU;

	const mode_t shared = input.st_mode & folder.st_mode;

	if (shared & S_IROTH)
		return ACCESSPERMS;
	return shared & S_IRGRP && input.st_gid == output.st_gid ? S_IRWXU | S_IRWXG : S_IRWXU;
}

void privacy_protect_stdout(const struct reading *reading)
{
	const int fd = reading->output.fd;
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return;

	const mode_t allowed = status.st_mode & privacy_permissions(reading->recording, fd);

	if (allowed != (status.st_mode & ACCESSPERMS) && fchmod(fd, allowed))
		notes_add_error(
			reading->notes,
			error_os(
				"the output holds kernel addresses, and cannot be made as private as the recording"));
}

void privacy_protect_raw_view(const struct reading *reading)
{
	vector_for_each(event, &reading->recording->events.list) {
		if (!((*event)->attr.flags & ATTR_EXCLUDE_KERNEL)) {
			privacy_protect_stdout(reading);
			return;
		}
	}
}

void privacy_protect_unnamed_kernel_code(const struct reading *reading, struct stacks *stacks,
					 bool all)
{
	vector_for_each(frame, &stacks_frames(stacks)->list) {
		if ((*frame)->mode == MODE_KERNEL && (all || !frame_symbol(*frame))) {
			privacy_protect_stdout(reading);
			return;
		}
	}
}
