#include "util/record/control.h"

#include "util/base/alloc.h"
#include "util/base/file.h"
#include "util/base/text.h"
#include "util/symbol/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

/* All that a pipe usually holds, so that no read ends within a command. */
#define READ_SIZE (64 * KIB)
#define BLANKS " \t\r"

/* Open for both directions, a FIFO neither blocks here nor ends when its other user leaves. */
static struct error *open_fifo(const char *path, int *fd)
{
	struct stat status;

	if (!stat(path, &status) && !S_ISFIFO(status.st_mode))
		return error_new(ERR_USAGE, "%s is not a FIFO; make one with mkfifo", path);
	*fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return *fd < 0 ? error_os("cannot open %s", path) : NULL;
}

static struct error *take_descriptor(const char *text, int wrong_mode, int *fd)
{
	uint64_t number;

	if (!text_to_u64(text, 10, &number) || number > INT32_MAX)
		return error_new(ERR_USAGE, "'%s' is not a descriptor's number", text);

	/* This program's own descriptors all close on exec, and inherited ones do not. */
	if (fcntl((int)number, F_GETFD) || (fcntl((int)number, F_GETFL) & O_ACCMODE) == wrong_mode)
		return error_new(ERR_USAGE, "descriptor %s is not open for %s", text,
				 wrong_mode == O_WRONLY ? "reading" : "writing");
	*fd = fcntl((int)number, F_DUPFD_CLOEXEC, 0);
	return *fd < 0 ? error_os("descriptor %s", text) : NULL;
}

struct error *control_open(struct control_channel *control, const char *channels)
{
	const bool is_fifo = text_starts_with(channels, "fifo:");

	if (!is_fifo && !text_starts_with(channels, "fd:"))
		return error_new(ERR_USAGE, "'%s' is neither fifo:PATH[,PATH] nor fd:N[,N]",
				 channels);

	AUTO_FREE char *both = xstrdup(strchr(channels, ':') + 1);
	char *second = both;
	const char *first = strsep(&second, ",");

	TRY(is_fifo ? open_fifo(first, &control->fd)
		    : take_descriptor(first, O_WRONLY, &control->fd));
	if (!second)
		return NULL;
	if (is_fifo && file_is_at(control->fd, second))
		return error_new(ERR_USAGE, "commands and their answers need a FIFO each");
	return is_fifo ? open_fifo(second, &control->ack)
		       : take_descriptor(second, O_RDONLY, &control->ack);
}

void control_close(struct control_channel *control)
{
	file_close(&control->fd);
	file_close(&control->ack);
	strbuf_deinit(&control->input);
	strbuf_deinit(&control->line);
}

void control_read(struct control_channel *control)
{
	control->taken = control->input.length = 0;

	const ssize_t size =
		read(control->fd, strbuf_extend(&control->input, READ_SIZE), READ_SIZE);

	control->input.length = (size_t)MAX(size, 0);
	if (!size || (size < 0 && errno != EAGAIN && errno != EINTR))
		file_close(&control->fd);
}

static struct control_command parse_command(const char *line)
{
	static const char *const verbs[CONTROL_UNKNOWN] = { "enable", "disable", "snapshot",
							    "stop",   "ping",	 "evlist" };
	const size_t length = strcspn(line, BLANKS);
	const char *rest = line + length + strspn(line + length, BLANKS);
	unsigned verb = 0;

	while (verb < CONTROL_UNKNOWN &&
	       (strlen(verbs[verb]) != length || !text_starts_with(line, verbs[verb])))
		verb++;
	return (struct control_command){ (enum control_verb)verb, line, *rest ? rest : NULL };
}

/* A command ends with a newline, with a NUL, or with what has been written. */
bool control_next(struct control_channel *control, struct control_command *command)
{
	while (control->taken < control->input.length) {
		const char *start = strbuf_text(&control->input) + control->taken;
		const char *end = strchrnul(start, '\n');

		control->taken += (size_t)(end - start) + 1;
		start += strspn(start, BLANKS);
		while (end > start && strchr(BLANKS, end[-1]))
			end--;
		if (end == start)
			continue;
		control->line.length = 0;
		strbuf_add(&control->line, start, (size_t)(end - start));
		*command = parse_command(strbuf_text(&control->line));
		return true;
	}
	return false;
}

/* With its NUL, as perf sends it. A sender that reads no answers must not hold the recorder up. */
void control_acknowledge(const struct control_channel *control)
{
	static const char answer[] = "ack\n";
	struct pollfd room = { control->ack, POLLOUT };

	if (poll(&room, 1, 0) > 0 && room.revents == POLLOUT)
		error_free(file_write(control->ack, answer, sizeof(answer)));
}
