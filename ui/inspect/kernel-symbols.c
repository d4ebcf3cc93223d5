#include "ui/inspect/kernel-symbols.h"

#include "util/base/text.h"
#include "util/symbol/build-id-cache.h"

void kernel_symbols_print(struct strbuf *out, const struct kallsyms *kallsyms, const char *name)
{
	AUTO_VECTOR struct kernel_matches matches = { 0 };

	kallsyms_find_all(kallsyms, name, &matches);
	vector_for_each(match, &matches.list) {
		text_add_printable(out, name, SIZE_MAX);
		strbuf_add_text(out, ": ");
		text_add_printable(out, match->module ?: "[kernel]", SIZE_MAX);
		strbuf_add_char(out, ' ');
		text_add_printable(out, match->module ?: KERNEL_NAME, SIZE_MAX);
		strbuf_addf(out, " %#" PRIx64 "-%#" PRIx64 " (%#" PRIx64 "-%#" PRIx64 ")\n",
			    match->start, match->end, match->start, match->end);
	}
	if (!matches.list.count) {
		text_add_printable(out, name, SIZE_MAX);
		strbuf_add_text(out, ": not found\n");
	}
}
