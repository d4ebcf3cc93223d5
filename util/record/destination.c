#include "util/record/destination.h"

#include "util/base/alloc.h"
#include "util/base/file.h"
#include "util/base/leftovers.h"
#include "util/base/text.h"
#include "util/symbol/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_piped_stdout(const char *path)
{
	struct stat out;

	return file_is_at(STDOUT_FILENO, path) && !fstat(STDOUT_FILENO, &out) &&
	       S_ISFIFO(out.st_mode);
}

/* Not flock(), which a script may hold on the same file while it runs the recorder. */
static struct error *check_not_in_use(const char *path)
{
	struct flock lock = { .l_type = F_RDLCK };
	AUTO_CLOSE int fd = -1;

	error_free(file_open_regular(path, &fd));
	if (fd < 0 || fcntl(fd, F_OFD_GETLK, &lock) || lock.l_type == F_UNLCK)
		return NULL;
	return error_new(ERR_UNSUPPORTED,
			 "another recorder is writing %s (choose another file with -o)", path);
}

static struct error *open_file(struct whole_file *file, const char *path)
{
	TRY(check_not_in_use(path));
	TRY(whole_file_open(file, path));
	/* On a file system without locks, destination_finish() still saves the recording. */
	if (file->path)
		fcntl(file->fd, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK });
	return NULL;
}

struct error *destination_open(struct destination *destination, const char *path)
{
	struct whole_file *file = &destination->file;
	const bool is_dash = text_equal(path, "-");

	if (!*path)
		return error_new(ERR_USAGE, "the output's name is empty");
	destination->is_stdout = is_dash || is_piped_stdout(path);
	if (destination->is_stdout) {
		file->name = is_dash ? "standard output" : path;
		file->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
		TRY(file->fd < 0 ? error_os("%s", file->name) : NULL);
	} else {
		TRY(open_file(file, path));
	}
	destination->is_stream = !file->path;
	if (isatty(file->fd))
		return error_new(ERR_USAGE,
				 "%s is a terminal; send the recording to a file or pipe",
				 file->name);
	return NULL;
}

static void close_discarded(void *fd)
{
	file_close(fd);
}

/* Samples are arriving by now, and freeing a large file is slow. */
static void discard(struct destination *destination, const char *path)
{
	destination->discarded = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	unlink(path);
	if (!worker_start(&destination->discarding, close_discarded, &destination->discarded))
		file_close(&destination->discarded);
}

static struct error *replace_keeping_old(struct whole_file *file, const char *old)
{
	if (rename(file->path, old))
		return error_os("cannot keep %s as %s", file->name, old);

	struct error *error = whole_file_commit(file);

	if (error)
		rename(old, file->path);
	return error;
}

/*
 * The previous NAME.old steps aside, and goes only once all else has worked. Renaming onto it would
 * make some file systems write the renamed file out.
 */
static struct error *take_name(struct destination *destination)
{
	struct whole_file *file = &destination->file;
	AUTO_FREE char *old = xasprintf("%s.old", file->path);
	AUTO_FREE char *aside = xasprintf("%s.old", file->partial);
	struct stat status;

	if (stat(file->path, &status) || !status.st_size)
		return whole_file_commit(file);
	TRY(check_not_in_use(file->path));
	TRY(check_not_in_use(old));

	const bool is_aside =
		!lstat(old, &status) && !S_ISDIR(status.st_mode) && !rename(old, aside);
	struct error *error = replace_keeping_old(file, old);

	if (is_aside && !error)
		discard(destination, aside);
	else if (is_aside && access(old, F_OK))
		rename(aside, old);
	return error;
}

/* Gives an uncommitted file a name of its own, which it then keeps whatever happens. */
static void take_spare_name(struct whole_file *file)
{
	char *spare = xasprintf("%s.%s", file->path, strrchr(file->partial, '-') + 1);

	if (!access(spare, F_OK) || rename(file->partial, spare)) {
		free(spare);
		spare = xstrdup(file->partial);
	}
	free(file->path);
	file->name = file->path = spare;
	leftover_forget(&file->partial);
}

void destination_commit(struct destination *destination)
{
	struct whole_file *file = &destination->file;

	if (!file->partial)
		return;
	destination->displacement = take_name(destination);
	if (destination->displacement)
		take_spare_name(file);
}

/* Only the descriptor still leads to the recording. */
static struct error *save_copy(const struct whole_file *file)
{
	AUTO_WHOLE_FILE struct whole_file copy = WHOLE_FILE_INIT;

	TRY(whole_file_open(&copy, file->path));
	if (!copy.partial || lseek(file->fd, 0, SEEK_SET))
		return error_new(ERR_UNSUPPORTED, "the recording is lost");
	TRY(file_copy_rest(file->fd, copy.fd));
	take_spare_name(&copy);
	return error_new(ERR_UNSUPPORTED, "the recording is in %s", copy.path);
}

struct error *destination_finish(const struct destination *destination, struct notes *notes)
{
	const struct whole_file *file = &destination->file;
	struct stat status;

	if (destination->is_stream)
		return NULL;
	if (!fstat(file->fd, &status) && !status.st_nlink)
		return error_wrap(save_copy(file),
				  "%s was removed or replaced while it was written", file->name);
	if (destination->displacement)
		return error_new(ERR_UNSUPPORTED, "%s; the new recording is in %s",
				 destination->displacement->text, file->name);
	if (file_is_at(file->fd, file->path))
		return NULL;

	AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", file->fd);
	AUTO_FREE char *place = realpath(link, NULL);

	if (place)
		notes_add(notes, NOTE_WARNING, "%s was renamed while it was written, and is now %s",
			  file->name, place);
	return NULL;
}

void destination_deinit(struct destination *destination)
{
	worker_wait(&destination->discarding);
	whole_file_close(&destination->file);
	error_free(TAKE(destination->displacement));
}
