#include "util/base/whole-file.h"

#include "util/base/alloc.h"
#include "util/base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct error *whole_file_open(struct whole_file *file, const char *path)
{
	AUTO_FREE char *partial = xasprintf("%s.XXXXXX", path);

	*file = (struct whole_file){ .fd = mkostemp(partial, O_CLOEXEC), .path = path };
	if (file->fd < 0)
		return error_os("%s", path);
	file->partial = TAKE(partial);
	return NULL;
}

struct error *whole_file_finish(struct whole_file *file, struct error *error)
{
	if (!error && rename(file->partial, file->path))
		error = error_os("cannot rename");
	if (error)
		unlink(file->partial);
	file_close(&file->fd);
	free(TAKE(file->partial));
	return error_wrap(error, "%s", file->path);
}
