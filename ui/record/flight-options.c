#include "ui/record/flight-options.h"

#include "ui/record/record.h"
#include "util/base/text.h"
#include "util/events/arguments.h"

static bool add_moment(struct sampling_delay *delay, const char *text)
{
	uint64_t moment;

	if (!text || !text_to_u64(text, 10, &moment) || moment > INT32_MAX ||
	    delay->count == ARRAY_SIZE(delay->moments) ||
	    (delay->count && moment <= delay->moments[delay->count - 1]))
		return false;
	delay->moments[delay->count++] = (uint32_t)moment;
	return true;
}

static bool read_spans(struct sampling_delay *delay, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;

	for (char *span; (span = strsep(&rest, ","));) {
		const char *start = strsep(&span, "-");

		if (!add_moment(delay, start) || !add_moment(delay, span))
			return false;
	}
	return true;
}

static struct error *parse_delay(void *field, const char *text)
{
	struct sampling_delay *delay = field;

	*delay = (struct sampling_delay){ .starts_off = true };
	if (text_equal(text, "-1"))
		return NULL;
	if (!(strchr(text, '-') ? read_spans(delay, text) : add_moment(delay, text)))
		return error_new(
			ERR_USAGE,
			"'%s' is not -1, a number of milliseconds, or up to %zu rising spans "
			"such as 10-20,30-40",
			text, ARRAY_SIZE(delay->moments) / 2);
	if (!delay->moments[0]) {
		delay->starts_off = false;
		memmove(delay->moments, delay->moments + 1, --delay->count * sizeof(uint32_t));
	}
	return NULL;
}

static bool read_period(const char *text, uint64_t *nanoseconds)
{
	static const char units[] = "smhd";
	static const uint64_t seconds[] = { 1, 60, 3600, 86400 };
	const size_t digits = strspn(text, "0123456789");
	const char *unit = strchr(units, text[digits]);
	AUTO_FREE char *number = xstrndup(text, digits);
	uint64_t count;

	return unit && strlen(text) == digits + 1 && text_to_u64(number, 10, &count) && count &&
	       !__builtin_mul_overflow(count, seconds[unit - units] * NS_PER_S, nanoseconds);
}

static struct error *parse_switching(void *field, const char *text)
{
	struct switch_options *switching = field;

	*switching = (struct switch_options){ true, .events = switching->events,
					      .most_files = switching->most_files };
	if (text_equal(text, "signal") || read_period(text, &switching->time))
		return NULL;

	const bool has_unit = *text && strchr("BKMG", text[strlen(text) - 1]);
	struct error *error = has_unit ? parse_file_size(&switching->size, text) : NULL;

	if (has_unit && !error)
		return NULL;
	error_free(error);
	return error_new(ERR_USAGE,
			 "'%s' is not 'signal', a size such as 100M, or a time such as 30s or 5m",
			 text);
}

struct error *parse_file_count(void *count, const char *text)
{
	uint64_t number;

	TRY(parse_up_to(text, INT32_MAX, &number));
	*(unsigned *)count = (unsigned)number;
	return NULL;
}

#define FIELD(member) offsetof(struct record_options, member)
const struct option_spec flight_option_table[] = {
	{ 'D', "delay", OPTION_CUSTOM, FIELD(delay), "MS",
	  "start sampling after MS milliseconds, only in spans such as 10-20,30-40, or with -1 when --control says",
	  .parse = parse_delay },
	{ 0, "control", OPTION_TEXT, FIELD(control), "CHANNELS",
	  "obey enable, disable, snapshot and stop from fifo:PATH[,ACK] or fd:N[,ACK]" },
	{ 0, "overwrite", OPTION_FLAG, FIELD(overwrite), NULL,
	  "keep only the latest records, as many as -m allows, and write them last" },
	{ 0, "switch-output", OPTION_CUSTOM, FIELD(switching), "WHEN",
	  "begin a new file at each SIGUSR2, or also after a size or time such as 100M or 5m",
	  .implied = "signal", .attached = true, .parse = parse_switching },
	{ 0, "switch-output-event", OPTION_TEXT, FIELD(switching.events), "EVENTS",
	  "also begin a new file when one of these events happens" },
	{ 0, "switch-max-files", OPTION_CUSTOM, FIELD(switching.most_files), "N",
	  "keep only the latest N of those files", .parse = parse_file_count },
	{ 0 }
};
