#include "util/profile/time-ranges.h"

#include "util/base/text.h"

#include <ctype.h>

#define BILLION NS_PER_S
#define WHOLE_SHARE (100 * BILLION)

/* Reads digits with up to nine decimals, in billionths, and steps over them. */
static bool take_decimal(const char **text, uint64_t *billionths)
{
	const char *at = *text;
	uint64_t whole = 0, fraction = 0;

	if (!isdigit((unsigned char)*at))
		return false;
	for (; isdigit((unsigned char)*at); at++) {
		whole = 10 * whole + (uint64_t)(*at - '0');
		if (whole >= UINT64_MAX / BILLION)
			return false;
	}
	if (*at == '.') {
		at++;
		for (uint64_t unit = BILLION / 10; unit && isdigit((unsigned char)*at); unit /= 10)
			fraction += unit * (uint64_t)(*at++ - '0');
	}
	*billionths = whole * BILLION + fraction;
	*text = at;
	return true;
}

static bool take_character(const char **text, char wanted)
{
	return **text == wanted && ++*text;
}

static bool take_percentage(const char **text, uint64_t *share)
{
	return take_decimal(text, share) && take_character(text, '%') && *share <= WHOLE_SHARE;
}

/* "1.5,2", "1.5,", ",2" or "1.5". */
static bool parse_seconds(const char *text, struct range *range)
{
	*range = (struct range){ 0, FIRST_MADE_UP_TIME - 1 };
	if (*text != ',' && !take_decimal(&text, &range->first))
		return false;
	if (take_character(&text, ',') && *text && !take_decimal(&text, &range->last))
		return false;
	return !*text && range->first <= range->last;
}

/* "10%/2", "0%-10%" or "10%", which is the first slice. */
static bool parse_shares(const char *text, struct range *shares)
{
	uint64_t share, slice = 1;

	if (!take_percentage(&text, &share))
		return false;
	if (take_character(&text, '-')) {
		shares->first = share;
		return take_percentage(&text, &shares->last) && !*text && share <= shares->last;
	}
	if (*text && !(take_character(&text, '/') && text_to_u64(text, 10, &slice)))
		return false;
	if (!share || !slice || slice > WHOLE_SHARE / share)
		return false;
	*shares = (struct range){ share * (slice - 1), share * slice };
	return true;
}

static uint64_t time_at_share(uint64_t first, uint64_t last, uint64_t share)
{
	const long double offset = (long double)(last - first) * share / WHOLE_SHARE + 0.5L;

	return share == WHOLE_SHARE ? last : first + (uint64_t)offset;
}

static struct error *shares_to_times(struct ranges *ranges, struct session *session)
{
	uint64_t first, last;

	TRY(session_time_span(session, &first, &last));
	vector_for_each(range, &ranges->list) {
		const uint64_t end = time_at_share(first, last, range->last);

		/* Neighbouring slices share no sample. */
		range->last = range->last < WHOLE_SHARE && end ? end - 1 : end;
		range->first = time_at_share(first, last, range->first);
	}
	return NULL;
}

struct error *time_ranges_parse(struct ranges *ranges, const char *text, struct session *session)
{
	const bool in_shares = strchr(text, '%');
	AUTO_STRBUF struct strbuf item = { 0 };

	for (const char *rest = text; text_next_item(&rest, in_shares ? ',' : ' ', &item);) {
		struct range range;

		if (!item.length)
			continue;
		if (!(in_shares ? parse_shares : parse_seconds)(strbuf_text(&item), &range))
			return error_new(
				ERR_USAGE,
				"--time: '%s' is not a range such as 1234.5,1236 (seconds), 10%%/2 or 0%%-10%%",
				strbuf_text(&item));
		vector_push(&ranges->list, range);
	}
	if (!ranges->list.count)
		return error_new(ERR_USAGE, "--time: no range is given");
	if (in_shares)
		TRY(shares_to_times(ranges, session));
	ranges_merge(ranges);
	if (session->recording->events.has_off_cpu_samples)
		notes_add(
			session->notes, NOTE_WARNING,
			"--time leaves out the sleeps that perf recorded only as totals, without a time");
	return NULL;
}
