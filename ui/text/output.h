/* Buffered results. A view adds to `text` and calls output_drain() after each row or so. */
#pragma once

#include "util/base/notes.h"
#include "util/base/strbuf.h"

#include <sys/types.h>

#define OUTPUT_BUFFER_SIZE (64 * KIB)
#define OUTPUT_IN_MEMORY (-1) /* an `fd` for text that is only collected */

struct output {
	struct strbuf text;
	int fd;
	const char *name;
	bool is_terminal, colour;
	bool wants_pager; /* it starts with the first write, so early errors are not paged */
	pid_t pager;
	int failure; /* errno of the first failed write; later text is dropped */

	/* What a JSON result says of itself at its end. Each may be NULL. */
	struct notes *notes;
	const struct error *interruption;	     /* the failure that cut the result short */
	void (*write_ending)(struct output *output); /* for output_finish() */
};

/* Standard output, through $PAGER if `page` is set and it is a terminal. */
void output_init_stdout(struct output *output, bool page);

/* A file that the caller has opened, and closes. */
void output_init_fd(struct output *output, int fd, const char *name);

void output_flush(struct output *output);

/* Writes the text once there is enough. False once writing has failed: long loops should stop. */
static inline bool output_drain(struct output *output)
{
	if (UNLIKELY(output->text.length >= OUTPUT_BUFFER_SIZE))
		output_flush(output);
	return !output->failure;
}

/* output_drain() for a tool's callback. A closed pipe gives ERR_STOPPED. */
MUST_CHECK struct error *output_check(struct output *output);

/* Ends the result, flushes, waits for the pager, frees the buffer and reports any failure. */
MUST_CHECK struct error *output_finish(struct output *output);

enum colour {
	COLOUR_NONE,
	COLOUR_BOLD,
	COLOUR_RED,
	COLOUR_GREEN,
	COLOUR_YELLOW,
};

/* As --stdio-color lists them. */
enum colour_choice {
	COLOUR_AUTO,
	COLOUR_ALWAYS,
	COLOUR_NEVER,
};

/* Does nothing unless the output is a terminal and NO_COLOR is unset. */
void output_set_colour(struct output *output, enum colour colour);
