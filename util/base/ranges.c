#include "util/base/ranges.h"

#include "util/base/text.h"

static bool parse_range(char *text, struct range *range)
{
	const char *first = strsep(&text, "-");

	return text_to_u64(first, 10, &range->first) &&
	       text_to_u64(text ? text : first, 10, &range->last) && range->first <= range->last;
}

struct error *ranges_parse(struct ranges *ranges, const char *text, uint64_t most)
{
	AUTO_STRBUF struct strbuf item = { 0 };

	for (const char *rest = text; text_next_item(&rest, ',', &item);) {
		AUTO_FREE char *words = strbuf_take(&item);
		struct range range;

		if (!parse_range(words, &range))
			return error_new(ERR_USAGE, "'%s' is not a list of numbers such as 0-3,8",
					 text);
		if (range.last > most)
			return error_new(ERR_USAGE, "%" PRIu64 " is past the limit of %" PRIu64,
					 range.last, most);
		vector_push(&ranges->list, range);
	}
	return NULL;
}

bool ranges_contain(const struct ranges *ranges, uint64_t value)
{
	vector_for_each(range, &ranges->list) {
		if (value >= range->first && value <= range->last)
			return true;
	}
	return false;
}

void ranges_deinit(struct ranges *ranges)
{
	vector_deinit(&ranges->list);
}
