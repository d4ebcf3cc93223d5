#include "ui/export/output-file.h"

#include "ui/fatal.h"
#include "util/base/alloc.h"
#include "util/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PERMISSIONS 0777
#define NEW_FILE_PERMISSIONS 0666

/* The signal handler's state. */
static const char *volatile unfinished;

static void remove_unfinished(void)
{
	if (unfinished)
		unlink(unfinished);
	unfinished = NULL;
}

static void on_signal(int number)
{
	remove_unfinished();
	raise(number);
}

static void remove_on_death(const char *path)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU };
	const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESETHAND };

	unfinished = path;
	atexit(remove_unfinished);
	fatal_set_cleanup(remove_unfinished);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct sigaction previous;

		if (!sigaction(signals[i], NULL, &previous) && previous.sa_handler != SIG_IGN)
			sigaction(signals[i], &action, NULL);
	}
}

static mode_t new_file_permissions(void)
{
	const mode_t mask = umask(0);

	umask(mask);
	return NEW_FILE_PERMISSIONS & ~mask;
}

static bool open_temporary(struct output_file *file, mode_t permissions)
{
	const char *slash = strrchr(file->path, '/');

	file->temporary = xasprintf("%.*s.perfscope-XXXXXX",
				    slash ? (int)(slash + 1 - file->path) : 0, file->path);
	/* First, so that the file is never there unguarded. Its name is completed in place. */
	remove_on_death(file->temporary);
	file->fd = mkostemp(file->temporary, O_CLOEXEC);
	if (file->fd < 0)
		unfinished = NULL;
	return file->fd >= 0 && !fchmod(file->fd, permissions);
}

static bool open_for(struct output_file *file, const char *path)
{
	struct stat status;

	if (stat(path, &status)) {
		file->path = xstrdup(path);
		return errno == ENOENT && open_temporary(file, new_file_permissions());
	}
	if (!S_ISREG(status.st_mode)) {
		file->fd = open(path, O_WRONLY | O_CLOEXEC);
		return file->fd >= 0;
	}
	/* A symbolic link stays one. */
	file->path = realpath(path, NULL);
	return file->path && !access(path, W_OK) &&
	       open_temporary(file, status.st_mode & PERMISSIONS);
}

struct error *output_file_open(struct output_file *file, const char *path)
{
	*file = (struct output_file){ .fd = -1 };
	return open_for(file, path) ? NULL : error_os("cannot write to %s", path);
}

struct error *output_file_commit(struct output_file *file)
{
	if (file->path && (fdatasync(file->fd) || rename(file->temporary, file->path)))
		return error_os("cannot write to %s", file->path);
	unfinished = NULL;
	return NULL;
}

void output_file_close(struct output_file *file)
{
	remove_unfinished();
	file_close(&file->fd);
	free(TAKE(file->path));
	free(TAKE(file->temporary));
}
