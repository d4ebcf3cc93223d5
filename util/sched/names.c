#include "util/sched/names.h"

#include "util/base/text.h"

#include <fnmatch.h>

bool is_scheduler_frame(const struct frame *frame)
{
	const struct symbol *symbol = frame_symbol(frame);
	const char *name = symbol ? symbol_name(symbol) : "";

	return text_equal(name, "schedule") || text_equal(name, "__schedule") ||
	       text_equal(name, "preempt_schedule");
}

bool name_matches_any(const char *name, const char *globs, char separator)
{
	AUTO_STRBUF struct strbuf glob = { 0 };

	while (text_next_item(&globs, separator, &glob)) {
		/* Equality is for names such as [unknown], which mean something else as globs. */
		if (text_equal(strbuf_text(&glob), name) || !fnmatch(strbuf_text(&glob), name, 0))
			return true;
	}
	return false;
}
