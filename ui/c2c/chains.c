/* The code that makes an access, on one line. */
#include "ui/c2c/findings.h"

static void add_call(struct strbuf *out, const struct call *call, bool with_source)
{
	const struct frame *frame = call->frame;
	const struct source_line source =
		with_source ? call_source_line(call) : (struct source_line){ 0 };

	if (call->symbol)
		strbuf_add_text(out, symbol_name(call->symbol));
	else
		strbuf_addf(out, "%s%s0x%" PRIx64, frame->dso ? frame->dso->short_name : "",
			    frame->dso ? "+" : "", frame->address);
	if (source.file)
		strbuf_addf(out, " (%s:%u)", basename(source.file), source.line);
}

static bool is_in_library(const struct call *call)
{
	const char *file = call_source_line(call).file;

	return file && (strstr(file, "include/c++/") || strstr(file, "/rustc/"));
}

/* Calls within the library of C++ or Rust would crowd out the program's: it starts at the way in.
 */
static size_t first_telling_call(const struct calls *calls)
{
	for (size_t i = 0; i < calls->list.count; i++) {
		if (!is_in_library(&calls->list.items[i]))
			return i ? i - 1 : 0;
	}
	return 0;
}

/* The same library calls a thread's function, and the chain can stop there. */
static size_t end_of_telling_calls(const struct calls *calls)
{
	for (size_t end = calls->list.count; end; end--) {
		if (!is_in_library(&calls->list.items[end - 1]))
			return end;
	}
	return calls->list.count;
}

void c2c_add_chain(struct strbuf *out, const struct c2c *c2c, const struct access_site *site,
		   size_t most_calls)
{
	AUTO_VECTOR struct calls calls = { 0 };

	access_site_calls(c2c, site, &calls);

	const size_t first = first_telling_call(&calls);
	const size_t end = MIN(end_of_telling_calls(&calls), first + most_calls);

	for (size_t i = first; i < end; i++) {
		strbuf_add_text(out, i > first ? " <- " : "");
		add_call(out, &calls.list.items[i], !c2c->options->no_source);
	}
	strbuf_add_text(out, end < calls.list.count ? " <- ..." : "");
}
