#include "util/sched/names.h"

#include "util/base/text.h"

#include <fnmatch.h>

static const char runtime_libraries[] =
	"libc.so* libc-* libpthread* ld-* ld.so* libstdc++* libc++* libgcc* [vdso]";
/* For templates, and for a C library that is linked statically. */
static const char runtime_functions[] =
	"std::* core::* alloc::* <std::* <core::* <alloc::* *?std::__invoke* __* _start start_thread clone clone3 pthread_* lll_* futex_wait* "
	"*nanosleep usleep sleep";

bool call_is_among(const struct call *call, const char *libraries, const char *functions)
{
	return (call->frame->dso && name_is_among(call->frame->dso->short_name, libraries)) ||
	       (call->symbol && name_is_among(symbol_name(call->symbol), functions));
}

bool call_is_runtime(const struct call *call)
{
	return call_is_among(call, runtime_libraries, runtime_functions);
}

bool is_scheduler_frame(const struct frame *frame)
{
	const struct symbol *symbol = frame_symbol(frame);
	const char *name = symbol ? symbol_name(symbol) : "";

	return text_equal(name, "schedule") || text_equal(name, "__schedule") ||
	       text_equal(name, "preempt_schedule");
}

/* fnmatch() widens both texts first, and most names lack even a glob's first plain part. */
static bool may_match(const char *glob, const char *name)
{
	const char *part = glob + (*glob == '*');
	const size_t length = strcspn(part, "*?[\\");

	return part == glob ? !strncmp(part, name, length)
			    : memmem(name, strlen(name), part, length) != NULL;
}

bool name_matches_any(const char *name, const char *globs, char separator)
{
	AUTO_STRBUF struct strbuf glob = { 0 };

	while (text_next_item(&globs, separator, &glob)) {
		const char *text = strbuf_text(&glob);

		if (!may_match(text, name))
			continue;
		/* Equality is for names such as [unknown], which mean something else as globs. */
		if (text_equal(text, name) || !fnmatch(text, name, 0))
			return true;
	}
	return false;
}
