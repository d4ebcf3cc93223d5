#include "util/base/whole-file.h"

#include "util/base/alloc.h"
#include "util/base/file.h"
#include "util/base/leftovers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_LINKS 40 /* as in the kernel */

static char *path_beside(const char *path, const char *name)
{
	const char *slash = strrchr(path, '/');

	return xasprintf("%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
}

/* realpath() fails on a link to a file that is yet to be made. */
static char *follow_dangling_links(const char *start)
{
	char *path = xstrdup(start);
	char target[PATH_MAX];

	for (int links = 0; links < MOST_LINKS; links++) {
		const ssize_t length = readlink(path, target, sizeof(target) - 1);

		if (length < 0)
			break;
		target[length] = '\0';

		AUTO_FREE char *link = path;

		path = *target == '/' ? xstrdup(target) : path_beside(link, target);
	}
	return path;
}

/* stat() comes first, since it obeys the kernel's rule against other users' links in /tmp. */
static bool open_for(struct whole_file *file)
{
	struct stat status;

	if (stat(file->name, &status))
		file->path = errno == ENOENT ? follow_dangling_links(file->name) : NULL;
	else if (S_ISREG(status.st_mode))
		file->path = realpath(file->name, NULL);
	else
		file->fd = open(file->name, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	if (file->path) {
		file->partial = leftover_add(path_beside(file->path, ".perfscope-XXXXXX"));
		file->fd = mkostemp(file->partial, O_CLOEXEC);
	}
	return file->fd >= 0;
}

struct error *whole_file_open(struct whole_file *file, const char *path)
{
	*file = (struct whole_file){ .fd = -1, .name = path };
	if (open_for(file))
		return NULL;

	struct error *error = error_os("cannot create %s", path);

	leftover_forget(&file->partial);
	whole_file_close(file);
	return error;
}

static mode_t new_file_permissions(void)
{
	const mode_t mask = umask(0);

	umask(mask);
	return DEFFILEMODE & ~mask;
}

struct error *whole_file_share(struct whole_file *file, mode_t most)
{
	struct stat old;

	if (!file->path)
		return NULL;

	const mode_t usual = stat(file->path, &old) ? new_file_permissions() : old.st_mode;

	return fchmod(file->fd, usual & most & ACCESSPERMS) ? error_os("%s", file->name) : NULL;
}

struct error *whole_file_commit(struct whole_file *file)
{
	if (file->partial && rename(file->partial, file->path))
		return error_os("cannot create %s", file->name);
	leftover_forget(&file->partial);
	return NULL;
}

void whole_file_close(struct whole_file *file)
{
	leftover_remove(&file->partial);
	file_close(&file->fd);
	free(TAKE(file->path));
}

struct error *whole_file_finish(struct whole_file *file, struct error *error)
{
	error = error ? error_wrap(error, "%s", file->name) : whole_file_commit(file);
	whole_file_close(file);
	return error;
}
