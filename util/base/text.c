#include "util/base/text.h"

#include "util/base/alloc.h"

#include <ctype.h>
#include <errno.h>
#include <wchar.h>

static inline bool is_plain(char byte)
{
	return byte >= ' ' && byte <= '~';
}

/* Measures one character, and returns its columns, or -1 for a byte that is not printable. */
static int next_character(const char *text, size_t limit, size_t *size)
{
	mbstate_t state = { 0 };
	wchar_t character;

	*size = 1;
	if (LIKELY(is_plain(*text)))
		return 1;

	const size_t used = mbrtowc(&character, text, limit, &state);
	const int width = used && used <= limit ? wcwidth(character) : -1;

	if (width >= 0)
		*size = used;
	return width;
}

void text_add_printable(struct strbuf *out, const char *text, size_t limit)
{
	const char *end = text + strnlen(text, limit), *clean = text;

	for (size_t size; text < end; text += size) {
		if (next_character(text, (size_t)(end - text), &size) >= 0)
			continue;
		strbuf_add(out, clean, (size_t)(text - clean));
		strbuf_addf(out, "\\x%02x", (unsigned char)*text);
		clean = text + 1;
	}
	strbuf_add(out, clean, (size_t)(end - clean));
}

const char *text_printable(struct arena *arena, const char *text, size_t limit)
{
	AUTO_STRBUF struct strbuf printable = { 0 };

	text_add_printable(&printable, text, limit);
	return arena_strdup(arena, strbuf_text(&printable));
}

static size_t measure(const char *text, int most_columns, int *columns)
{
	size_t used = 0;

	while ((int)used < most_columns && is_plain(text[used]))
		used++;
	*columns = (int)used;

	const size_t length = text[used] ? strlen(text) : used;

	for (size_t size; used < length; used += size) {
		const int width = abs(next_character(text + used, length - used, &size));

		if (width > most_columns - *columns)
			break;
		*columns += width;
	}
	return used;
}

int text_width(const char *text)
{
	int columns;

	measure(text, INT32_MAX, &columns);
	return columns;
}

size_t text_fit(const char *text, int columns)
{
	int taken;

	return measure(text, columns, &taken);
}

void text_add_wrapped(struct strbuf *out, const char *text, int indent, int width)
{
	AUTO_STRBUF struct strbuf word = { 0 };
	const char *so_far = strbuf_text(out), *line = memrchr(so_far, '\n', out->length);
	int column = text_width(line ? line + 1 : so_far);

	for (const char *rest = text; text_next_item(&rest, ' ', &word);) {
		const int columns = text_width(strbuf_text(&word));

		if (column > indent && column + 1 + columns > width) {
			strbuf_add_char(out, '\n');
			column = 0;
		}

		const int gap = MAX(indent - column, column > 0);

		strbuf_repeat(out, ' ', gap);
		strbuf_add(out, word.bytes, word.length);
		column += gap + columns;
	}
	strbuf_add_char(out, '\n');
}

void text_add_paragraph(struct strbuf *out, const char *text, int indent, int later_indent,
			int width)
{
	for (; *text; indent = later_indent) {
		size_t length = text_fit(text, MAX(width - indent, WIDEST_CHARACTER));
		const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;

		if (space && space > text)
			length = (size_t)(space - text);
		strbuf_repeat(out, ' ', indent);
		strbuf_add(out, text, length);
		strbuf_add_char(out, '\n');
		text += length + strspn(text + length, " ");
	}
}

bool text_next_item(const char **rest, char separator, struct strbuf *item)
{
	if (!*rest)
		return false;

	const char *end = strchrnul(*rest, separator);

	item->length = 0;
	strbuf_add(item, *rest, (size_t)(end - *rest));
	*rest = *end ? end + 1 : NULL;
	return true;
}

bool text_to_u64(const char *text, int base, uint64_t *value)
{
	char *end;

	errno = 0;

	const uint64_t number = strtoull(text, &end, base ?: strncasecmp(text, "0x", 2) ? 10 : 16);

	if (!isxdigit((unsigned char)*text) || *end || errno)
		return false;
	*value = number;
	return true;
}

bool text_to_duration(const char *text, uint64_t unit, uint64_t *nanoseconds)
{
	const struct {
		const char *suffix;
		uint64_t size;
	} units[] = { { "", unit },
		      { "ns", 1 },
		      { "us", NS_PER_US },
		      { "ms", NS_PER_MS },
		      { "s", NS_PER_S } };
	char *suffix;
	const double number = strtod(text, &suffix);

	for (size_t i = 0; suffix != text && number >= 0 && i < ARRAY_SIZE(units); i++) {
		const double rounded = number * (double)units[i].size + 0.5;

		if (text_equal(suffix, units[i].suffix) && rounded < (double)INT64_MAX) {
			*nanoseconds = (uint64_t)rounded;
			return true;
		}
	}
	return false;
}

bool text_ends_with(const char *text, const char *suffix)
{
	const size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && text_equal(text + length - suffix_length, suffix);
}

size_t text_distance(const char *a, const char *b)
{
	enum {
		LONGEST = 40
	};
	const size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
	size_t cost[LONGEST + 1][LONGEST + 1];

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			size_t best = i + j;

			if (i && j)
				best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
					   cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}
