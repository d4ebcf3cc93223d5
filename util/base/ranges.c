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

static int compare_ranges(const void *a, const void *b)
{
	return COMPARE(((const struct range *)a)->first, ((const struct range *)b)->first);
}

void ranges_merge(struct ranges *ranges)
{
	struct range *list = ranges->list.items;
	size_t kept = 0;

	vector_sort(&ranges->list, compare_ranges);
	vector_for_each(range, &ranges->list) {
		if (kept && range->first <= list[kept - 1].last)
			list[kept - 1].last = MAX(list[kept - 1].last, range->last);
		else
			list[kept++] = *range;
	}
	ranges->list.count = kept;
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

void range_writer_finish(struct range_writer *writer)
{
	if (writer->first != writer->last)
		strbuf_addf(writer->out, "-%" PRIu64, writer->last);
}

void range_writer_add(struct range_writer *writer, uint64_t number)
{
	if (!writer->started || number != writer->last + 1) {
		range_writer_finish(writer);
		strbuf_addf(writer->out, "%s%" PRIu64, writer->started ? "," : "", number);
		writer->first = number;
	}
	writer->last = number;
	writer->started = true;
}

void range_writer_add_bits(struct range_writer *writer, uint64_t first_number, uint64_t bits)
{
	for (; bits; bits &= bits - 1)
		range_writer_add(writer, first_number + (uint64_t)__builtin_ctzll(bits));
}
