#include "util/base/file.h"

#include "util/base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define READ_STEP (64 * KIB)
#define COPY_STEP (64 * MIB)

void file_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

struct error *file_open_regular(const char *path, int *fd)
{
	struct stat status;

	*fd = -1;
	if (stat(path, &status))
		return error_os("%s", path);
	if (!S_ISREG(status.st_mode))
		return error_new(ERR_UNSUPPORTED, "%s: not a regular file", path);
	/* Some regular files of /proc and tracefs block, as would a FIFO swapped in just now. */
	*fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return *fd < 0 ? error_os("%s", path) : NULL;
}

static struct error *wait_for_input(int fd, int patience_ms)
{
	if (poll(&(struct pollfd){ fd, POLLIN }, 1, patience_ms))
		return NULL;
	return error_new(ERR_UNSUPPORTED, "it gave nothing for %d ms", patience_ms);
}

static struct error *read_to_end(int fd, size_t limit, int patience_ms, struct strbuf *contents)
{
	struct stat status;

	if (fstat(fd, &status))
		return error_os("cannot read");
	if (!contents->bytes && (size_t)status.st_size <= limit) {
		contents->capacity = (size_t)status.st_size + READ_STEP + 1;
		contents->bytes = xmalloc_dense(contents->capacity);
	}
	for (size_t total = 0; MAX(total, (size_t)status.st_size) <= limit;) {
		const ssize_t got = read(fd, strbuf_extend(contents, READ_STEP), READ_STEP);

		contents->length -= READ_STEP - (size_t)MAX(got, 0);
		if (got == 0)
			return NULL;
		if (got < 0 && errno == EAGAIN && S_ISFIFO(status.st_mode))
			TRY(wait_for_input(fd, patience_ms));
		else if (got < 0 && errno != EINTR)
			return error_os("cannot read");
		total += (size_t)MAX(got, 0);
	}
	return error_new(ERR_UNSUPPORTED, "larger than the limit of %zu bytes", limit);
}

struct error *file_read_all(const char *path, size_t limit, struct strbuf *contents)
{
	AUTO_CLOSE int fd = -1;

	TRY(file_open_regular(path, &fd));
	return error_wrap(read_to_end(fd, limit, 0, contents), "%s", path);
}

struct error *file_read_stream(const char *path, size_t limit, int patience_ms,
			       struct strbuf *contents)
{
	struct stat status;

	if (stat(path, &status) || !S_ISFIFO(status.st_mode))
		return file_read_all(path, limit, contents);

	const bool waits = patience_ms == FILE_WAIT_FOREVER;
	const size_t length = contents->length;
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | (waits ? 0 : O_NONBLOCK));

	if (fd < 0)
		return error_os("%s", path);
	TRY(error_wrap(read_to_end(fd, limit, patience_ms, contents), "%s", path));
	if (!waits && contents->length == length)
		return error_new(ERR_UNSUPPORTED, "%s: a pipe that nothing writes to", path);
	return NULL;
}

struct error *file_read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		const ssize_t got =
			pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done));

		if (got == 0)
			return error_at(ERR_CORRUPT, offset + done, "the file ends too early");
		if (got < 0 && errno != EINTR)
			return error_os("cannot read");
		done += (size_t)MAX(got, 0);
	}
	return NULL;
}

struct error *file_write(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		const ssize_t put = write(fd, (const char *)bytes + done, size - done);

		if (put < 0 && errno != EINTR)
			return error_os("cannot write");
		done += (size_t)MAX(put, 0);
	}
	return NULL;
}

struct error *file_copy_rest(int from, int to)
{
	ssize_t sent;

	while ((sent = sendfile(to, from, NULL, COPY_STEP)) > 0)
		continue;
	return sent < 0 ? error_os("cannot copy") : NULL;
}

const char *file_temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

struct error *file_open_temporary(int *fd)
{
	const char *folder = file_temporary_folder();
	AUTO_FREE char *path = xasprintf("%s/perfscope-XXXXXX", folder);

	*fd = mkostemp(path, O_CLOEXEC);
	if (*fd < 0)
		return error_os("cannot make a temporary file in %s (set TMPDIR)", folder);
	unlink(path);
	return NULL;
}

void file_raise_open_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}
