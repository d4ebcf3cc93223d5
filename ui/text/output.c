#include "ui/text/output.h"

#include "ui/cli/pager.h"
#include "ui/text/output-relay.h"
#include "util/base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

void output_init_fd(struct output *output, int fd, const char *name)
{
	*output = (struct output){ .fd = fd, .name = name };
}

void output_init_stdout(struct output *output, bool page)
{
	const char *no_colour = getenv("NO_COLOR");

	output_init_fd(output, STDOUT_FILENO, "standard output");
	output->is_terminal = isatty(STDOUT_FILENO);
	output->colour = output->is_terminal && !(no_colour && *no_colour);
	output->wants_pager = page && output->is_terminal;
}

void output_flush(struct output *output)
{
	if (output->fd == OUTPUT_RELAYED) {
		struct output_relay *relay = (struct output_relay *)output;

		relay->offer(relay);
		return;
	}
	if (output->fd == OUTPUT_IN_MEMORY)
		return;
	if (output->text.length && !output->failure) {
		if (output->wants_pager)
			output->pager = pager_start(&output->fd);
		output->wants_pager = false;

		struct error *error =
			file_write(output->fd, output->text.bytes, output->text.length);

		output->failure = error ? error->code : 0;
		error_free(error);
	}
	output->text.length = 0;
}

struct error *output_check(struct output *output)
{
	if (output_drain(output))
		return NULL;
	if (output->failure == EPIPE)
		return error_new(ERR_STOPPED, "the reader has left");
	errno = output->failure;
	return error_os("cannot write to %s", output->name);
}

struct error *output_finish(struct output *output)
{
	if (output->write_ending)
		output->write_ending(output);
	output->write_ending = NULL;
	output_flush(output);
	strbuf_deinit(&output->text);
	if (output->pager) {
		pager_finish(output->pager, output->fd);
		output->pager = 0;
		output->fd = STDOUT_FILENO;
	}
	return output_check(output);
}

void output_set_colour(struct output *output, enum colour colour)
{
	static const char *const codes[] = {
		[COLOUR_NONE] = "\033[m",     [COLOUR_BOLD] = "\033[1m",
		[COLOUR_RED] = "\033[31m",    [COLOUR_GREEN] = "\033[32m",
		[COLOUR_YELLOW] = "\033[33m",
	};

	if (output->colour)
		strbuf_add_text(&output->text, codes[colour]);
}
