/* Commands that another process sends to a running recorder, in the form of perf's --control. */
#pragma once

#include "util/base/error.h"
#include "util/base/strbuf.h"

enum control_verb {
	CONTROL_ENABLE,
	CONTROL_DISABLE,
	CONTROL_SNAPSHOT,
	CONTROL_STOP,
	CONTROL_PING,
	CONTROL_EVLIST,
	CONTROL_UNKNOWN,
};

/* Its texts last until the next one is taken, and are not yet printable. */
struct control_command {
	enum control_verb verb;
	const char *line;
	const char *argument; /* NULL for none */
};

struct control_channel {
	int fd, ack; /* -1 for none */
	struct strbuf input, line;
	size_t taken;
};

#define CONTROL_INIT                \
	{                           \
		.fd = -1, .ack = -1 \
	}

/* "fifo:COMMANDS[,ACKS]" or "fd:N[,N]". It needs control_close() even after a failure. */
MUST_CHECK struct error *control_open(struct control_channel *control, const char *channels);
void control_close(struct control_channel *control);

/* When `fd` is readable. At its end, `fd` becomes -1. */
void control_read(struct control_channel *control);

/* False when all that was read has been taken. */
bool control_next(struct control_channel *control, struct control_command *command);
void control_acknowledge(const struct control_channel *control);
