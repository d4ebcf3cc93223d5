#include "util/data/default-input.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/data/header.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_PATH "perf.data"
#define SECONDS_OF_PATIENCE 3
#define MS_BETWEEN_LOOKS 10

/* Copies what is waiting in the pipe to another, and reads that one. */
static ssize_t peek_pipe(void *bytes, size_t size)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return -1;

	AUTO_CLOSE int from = ends[0];
	AUTO_CLOSE int to = ends[1];
	const ssize_t count = tee(STDIN_FILENO, to, size, SPLICE_F_NONBLOCK);

	return count > 0 ? read(from, bytes, size) : count;
}

/* Replaces `start` with the bytes that are there now. False if more can never be seen. */
static bool peek(mode_t type, struct strbuf *start)
{
	start->length = 0;

	char *bytes = strbuf_extend(start, BYTES_TO_RECOGNISE);
	const ssize_t count = S_ISFIFO(type)   ? peek_pipe(bytes, BYTES_TO_RECOGNISE)
			      : S_ISSOCK(type) ? recv(STDIN_FILENO, bytes, BYTES_TO_RECOGNISE,
						      MSG_PEEK | MSG_DONTWAIT)
					       : pread(STDIN_FILENO, bytes, BYTES_TO_RECOGNISE, 0);

	start->length = (size_t)MAX(count, 0);
	return !S_ISREG(type) && (count > 0 || (count < 0 && errno == EAGAIN));
}

/* Waits until `start` shows whether it is a recording's. False if the deadline comes first. */
static bool await_start(mode_t type, uint64_t deadline, struct strbuf *start)
{
	for (bool has_ended = false;;) {
		if (!peek(type, start) || has_ended || start->length >= MAGIC_SIZE ||
		    !header_may_start_with(start))
			return true;
		if (monotonic_now() >= deadline)
			return false;

		/* Bytes that were seen stay in the pipe, and would end every wait at once. */
		struct pollfd input = { STDIN_FILENO, POLLRDHUP | (start->length ? 0 : POLLIN) };

		has_ended = poll(&input, 1, MS_BETWEEN_LOOKS) > 0 && (input.revents & ~POLLIN);
	}
}

/* `start` is something other than a recording. */
static struct error *pass_over(struct strbuf *start, bool has_default, struct notes *notes)
{
	struct error *error = error_wrap(header_check_magic("-", start), "standard input");

	if (!has_default)
		return error_wrap(error, "there is no " DEFAULT_PATH);
	/* Compressed, or perf's text: the user may well have meant it. */
	if (error->kind != ERR_CORRUPT)
		notes_add_error(notes, error_wrap(TAKE(error), "reading " DEFAULT_PATH));
	error_free(error);
	return NULL;
}

struct error *default_input_choose(struct notes *notes, const char **path)
{
	AUTO_STRBUF struct strbuf start = { 0 };
	const bool has_default = !access(DEFAULT_PATH, F_OK);
	struct stat status;

	*path = DEFAULT_PATH;
	if (fstat(STDIN_FILENO, &status) ||
	    !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || S_ISREG(status.st_mode)))
		return NULL;

	/* With nothing else to read, a pipe is worth any wait. A socket seldom is. */
	const uint64_t deadline = !has_default && S_ISFIFO(status.st_mode)
					  ? UINT64_MAX
					  : monotonic_now() + SECONDS_OF_PATIENCE * NS_PER_S;

	if (!await_start(status.st_mode, deadline, &start))
		notes_add(notes, NOTE_WARNING,
			  "standard input brought no recording in %d seconds, so " DEFAULT_PATH
			  " is read ('-i -' waits longer, '-i " DEFAULT_PATH "' not at all)",
			  SECONDS_OF_PATIENCE);
	else if (!header_may_start_with(&start))
		return pass_over(&start, has_default, notes);
	else if (start.length >= MAGIC_SIZE)
		*path = "-";
	else if (has_default) /* as after a producer that failed */
		notes_add(notes, NOTE_WARNING,
			  "standard input ended without a recording, so " DEFAULT_PATH
			  " is read ('-i " DEFAULT_PATH "' silences this)");
	return NULL;
}
