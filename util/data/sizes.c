#include "util/data/sizes.h"

void add_whole_size(struct strbuf *out, uint64_t bytes)
{
	const char *unit = "BKMG";

	for (; bytes >= KIB && unit[1]; unit++)
		bytes /= KIB;
	strbuf_add_unsigned(out, bytes, 0);
	strbuf_add_char(out, *unit);
}

void add_page_size(struct strbuf *out, uint64_t bytes)
{
	if (bytes)
		add_whole_size(out, bytes);
	else
		strbuf_add_text(out, "N/A");
}
