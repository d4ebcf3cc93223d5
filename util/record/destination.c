#include "util/record/destination.h"

#include "util/base/alloc.h"
#include "util/base/file.h"
#include "util/base/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error *open_stream(struct destination *destination, const char *path)
{
	destination->is_stream = true;
	destination->fd = destination->is_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
						 : open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	if (destination->fd < 0)
		return error_os("%s", destination->name);
	if (isatty(destination->fd))
		return error_new(ERR_USAGE,
				 "%s is a terminal; send the recording to a file or pipe",
				 destination->name);
	return NULL;
}

static bool is_same_as_stdout(const struct stat *status)
{
	struct stat out;

	return !fstat(STDOUT_FILENO, &out) && S_ISFIFO(out.st_mode) &&
	       out.st_dev == status->st_dev && out.st_ino == status->st_ino;
}

struct error *destination_open(struct destination *destination, const char *path)
{
	struct stat status;
	const bool is_dash = text_equal(path, "-"), exists = !is_dash && !stat(path, &status);

	if (!*path)
		return error_new(ERR_USAGE, "the output's name is empty");
	destination->name = is_dash ? "standard output" : path;
	destination->is_stdout = is_dash || (exists && is_same_as_stdout(&status));
	if (is_dash || (exists && !S_ISREG(status.st_mode)))
		return open_stream(destination, path);

	/* Through a link, it is the file at its far end that is replaced. */
	destination->path = exists ? realpath(path, NULL) : xstrdup(path);
	if (!destination->path)
		return error_os("%s", path);

	AUTO_FREE char *temporary = xasprintf("%s.XXXXXX", destination->path);

	destination->fd = mkostemp(temporary, O_CLOEXEC);
	if (destination->fd < 0)
		return error_os("cannot create %s", path);
	destination->temporary_path = TAKE(temporary);
	return NULL;
}

static void close_discarded(void *fd)
{
	file_close(fd);
}

/*
 * Samples are arriving by now, and freeing a large file is slow. So is renaming onto a name in use,
 * which makes some file systems write the renamed file out.
 */
static struct error *keep_old(struct destination *destination)
{
	AUTO_FREE char *old = xasprintf("%s.old", destination->path);

	destination->discarded = open(old, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	unlink(old);
	if (!task_start(&destination->discarding, close_discarded, &destination->discarded))
		file_close(&destination->discarded);
	if (rename(destination->path, old))
		return error_os("cannot keep %s as %s", destination->name, old);
	return NULL;
}

struct error *destination_commit(struct destination *destination)
{
	if (!destination->temporary_path)
		return NULL;

	struct stat status;

	if (!stat(destination->path, &status) && status.st_size)
		TRY(keep_old(destination));
	if (rename(destination->temporary_path, destination->path))
		return error_os("cannot create %s", destination->name);
	free(TAKE(destination->temporary_path));
	return NULL;
}

void destination_deinit(struct destination *destination)
{
	if (destination->temporary_path)
		unlink(destination->temporary_path);
	task_wait(&destination->discarding);
	file_close(&destination->fd);
	free(TAKE(destination->temporary_path));
	free(TAKE(destination->path));
}
