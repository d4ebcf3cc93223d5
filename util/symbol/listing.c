#include "util/symbol/listing.h"

#include "util/base/file.h"
#include "util/base/text.h"

#include <iconv.h>
#include <sys/mman.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MOST_DIGITS 16
#define PIPE_PATIENCE_MS 3000

static struct error *convert_utf16(struct strbuf *text)
{
	AUTO_STRBUF struct strbuf utf16 = *text;
	size_t left = utf16.length, room = 2 * left;

	*text = (struct strbuf){ 0 };

	char *in = utf16.bytes, *out = strbuf_extend(text, room);
	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	if ((intptr_t)converter == -1)
		return error_os("cannot read UTF-16");
	iconv(converter, &in, &left, &out, &room);
	iconv_close(converter);
	text->length -= room;
	return left ? error_at(ERR_CORRUPT, utf16.length - left, "not sound UTF-16") : NULL;
}

static struct error *read_text(struct listing *listing, const char *path, size_t limit,
			       int patience_ms)
{
	struct strbuf *text = &listing->text;

	TRY(file_read_stream(path, limit, patience_ms, text));
	if (text_starts_with(strbuf_text(text), "\xff\xfe") ||
	    text_starts_with(strbuf_text(text), "\xfe\xff"))
		TRY(error_wrap(convert_utf16(text), "%s", path));
	if (text_starts_with(strbuf_text(text), BYTE_ORDER_MARK))
		listing->next = strlen(BYTE_ORDER_MARK);
	return NULL;
}

struct error *listing_read(struct listing *listing, const char *path, size_t limit)
{
	return read_text(listing, path, limit, PIPE_PATIENCE_MS);
}

struct error *listing_read_given(struct listing *listing, const char *path, size_t limit)
{
	return read_text(listing, path, limit, FILE_WAIT_FOREVER);
}

void listing_deinit(struct listing *listing)
{
	strbuf_deinit(&listing->text);
	*listing = (struct listing){ 0 };
}

/* The first such byte from `next` on, or the end. `*place` remembers it for the lines up to there.
 */
static size_t next_place_of(const struct listing *listing, char byte, size_t *place)
{
	const struct strbuf *text = &listing->text;

	if (*place <= listing->next) {
		const char *found =
			memchr(text->bytes + listing->next, byte, text->length - listing->next);

		*place = (found ? (size_t)(found - text->bytes) : text->length) + 1;
	}
	return *place - 1;
}

/* Steps over a line and its LF, CR or CRLF. False if it holds a NUL. */
static bool step_over_line(struct listing *listing)
{
	const size_t feed = next_place_of(listing, '\n', &listing->after_feed);
	const size_t carriage = next_place_of(listing, '\r', &listing->after_return);
	const size_t end = MIN(feed, carriage);
	const bool holds_nul = next_place_of(listing, '\0', &listing->after_nul) < end;

	listing->next = (feed == carriage + 1 ? feed : end) + 1;
	listing->line_number++;
	listing->line_end = listing->text.bytes + end;
	return !holds_nul;
}

char *listing_next_line(struct listing *listing)
{
	while (listing->next < listing->text.length) {
		char *line = listing->text.bytes + listing->next;

		if (!step_over_line(listing)) {
			listing_reject_line(listing);
			continue;
		}

		char *end = listing->line_end;

		while (end > line && listing_is_blank(end[-1]))
			end--;
		*end = '\0';
		listing->line_end = end;
		while (listing_is_blank(*line))
			line++;
		if (line < end)
			return line;
	}
	return NULL;
}

const char *listing_keep(struct listing *listing, const char *name)
{
	const size_t size = strlen(name) + 1;

	listing->kept += size;
	return memmove(listing->text.bytes + listing->kept - size, name, size);
}

/* Not realloc(), which may move the names. */
void listing_trim(struct listing *listing)
{
	const size_t page = (size_t)getpagesize();
	const size_t start =
		listing->kept + -(uintptr_t)(listing->text.bytes + listing->kept) % page;

	if (start < listing->text.length)
		madvise(listing->text.bytes + start, (listing->text.length - start) / page * page,
			MADV_DONTNEED);
}

void listing_reject_line(struct listing *listing)
{
	if (!listing->bad_lines++)
		listing->first_bad_line = listing->line_number;
}

struct error *listing_check(const struct listing *listing, const char *path, const char *form)
{
	if (!listing->bad_lines)
		return NULL;
	return error_new(ERR_CORRUPT, "%s: line %zu is not \"%s\"; skipped %zu such line%s", path,
			 listing->first_bad_line, form, listing->bad_lines,
			 listing->bad_lines == 1 ? "" : "s");
}

/* strtoull() would take longer than all the rest of reading kallsyms. */
bool listing_take_number(char **text, uint64_t *number)
{
	static const uint8_t value_plus_one[256] = {
		['0'] = 1,  2,	3,  4,	5,  6,	7, 8, 9, 10, //
		['A'] = 11, 12, 13, 14, 15, 16,		     //
		['a'] = 11, 12, 13, 14, 15, 16,
	};
	char *first = *text, *at;
	uint64_t value = 0;

	if (first[0] == '0' && (first[1] == 'x' || first[1] == 'X'))
		first += 2;
	for (at = first; value_plus_one[(uint8_t)*at]; at++)
		value = (value << 4) + value_plus_one[(uint8_t)*at] - 1;
	if (at == first || at - first > MOST_DIGITS || !listing_is_blank(*at))
		return false;
	while (listing_is_blank(*at))
		at++;
	*text = at;
	*number = value;
	return true;
}
