#include "util/base/error.h"

#include "util/base/alloc.h"
#include "util/base/strbuf.h"
#include "util/base/text.h"

#include <errno.h>
#include <string.h>

static struct error *error_from(enum error_kind kind, uint64_t offset, struct strbuf *text)
{
	struct error *error = NEW(struct error);

	*error = (struct error){ .kind = kind, .offset = offset, .text = strbuf_take(text) };
	return error;
}

struct error *error_at(enum error_kind kind, uint64_t offset, const char *format, ...)
{
	struct strbuf text = { 0 };

	STRBUF_ADD_VARARGS(&text, format);
	return error_from(kind, offset, &text);
}

struct error *error_os(const char *format, ...)
{
	const int code = errno;
	struct strbuf text = { 0 };

	STRBUF_ADD_VARARGS(&text, format);
	strbuf_addf(&text, ": %s", strerror(code));

	struct error *error = error_from(ERR_OS, NO_OFFSET, &text);

	error->code = code;
	return error;
}

struct error *error_exit(int status)
{
	struct error *error = error_new(ERR_EXIT, "exit status %d", status);

	error->code = status;
	return error;
}

struct error *error_wrap(struct error *error, const char *format, ...)
{
	struct strbuf text = { 0 };

	if (!error)
		return NULL;
	STRBUF_ADD_VARARGS(&text, format);
	strbuf_addf(&text, ": %s", error->text);
	free(error->text);
	error->text = strbuf_take(&text);
	return error;
}

char *error_message(const struct error *error)
{
	struct strbuf message = { 0 };

	text_add_printable(&message, error->text, strlen(error->text));
	if (error->offset != NO_OFFSET)
		strbuf_addf(&message, " (at 0x%" PRIx64 ")", error->offset);
	return strbuf_take(&message);
}

void error_free(struct error *error)
{
	if (error)
		free(error->text);
	free(error);
}
