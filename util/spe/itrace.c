#include "util/spe/itrace.h"

#include "util/spe/data-source.h"

#include <ctype.h>
#include <errno.h>

/* perf's letters for what only other traces hold, and for errors, which are always reported. */
#define LETTERS_WITHOUT_SAMPLES "yxwpoIe"

static const struct {
	const char *name;
	char letter;
	uint32_t bit; /* of the events packet */
} kinds[ITRACE_EVENT_COUNT] = {
	[ITRACE_L1_MISS] = { "l1d-miss", 'f', SPE_L1_MISS },
	[ITRACE_L1_ACCESS] = { "l1d-access", 'f', SPE_L1_ACCESS },
	[ITRACE_LLC_MISS] = { "llc-miss", 'm', SPE_LLC_MISS },
	[ITRACE_LLC_ACCESS] = { "llc-access", 'm', SPE_LLC_ACCESS },
	[ITRACE_TLB_MISS] = { "tlb-miss", 't', SPE_TLB_MISS },
	[ITRACE_TLB_ACCESS] = { "tlb-access", 't', SPE_TLB_ACCESS },
	[ITRACE_BRANCH] = { "branch", 'b' },
	[ITRACE_REMOTE] = { "remote-access", 'a', SPE_REMOTE },
	[ITRACE_MEMORY] = { "memory", 'M' },
	[ITRACE_INSTRUCTIONS] = { "instructions", 'i' },
};

static uint32_t events_of_letter(char letter)
{
	uint32_t events = 0;

	for (unsigned i = 0; i < ITRACE_EVENT_COUNT; i++)
		events |= (uint32_t)(kinds[i].letter == letter) << i;
	return events;
}

/* Leaves `number` alone if no digit is next. */
static struct error *take_number(const char **text, uint64_t *number)
{
	char *rest;

	if (!isdigit((unsigned char)**text))
		return NULL;
	errno = 0;
	*number = strtoull(*text, &rest, 10);
	*text = rest;
	if (errno || !*number || *number > UINT32_MAX)
		return error_new(ERR_USAGE, "a number must be from 1 to %" PRIu32, UINT32_MAX);
	return NULL;
}

static struct error *take_period(const char **text, uint64_t *period)
{
	const char *start = *text;

	TRY(take_number(text, period));
	if (*text == start)
		return NULL;
	if (**text != 'i')
		return error_new(ERR_USAGE, "Arm SPE's period counts records, as in i100i");
	++*text;
	return NULL;
}

static struct error *parse_letters(void *field, const char *text)
{
	struct itrace_options options = { 0 };

	while (*text) {
		const char letter = *text++;
		const uint32_t events = events_of_letter(letter);
		uint64_t branches = ITRACE_MOST_BRANCHES;

		options.events |= events;
		if (letter == 'i') {
			TRY(take_period(&text, &options.period));
		} else if (letter == 'l') {
			TRY(take_number(&text, &branches));
			options.branches = (unsigned)MIN(branches, ITRACE_MOST_BRANCHES);
		} else if (!events && !strchr(LETTERS_WITHOUT_SAMPLES ",= ", letter)) {
			return error_new(
				ERR_USAGE,
				"'%s' does not apply to Arm SPE, whose letters are f, m, t, b, a, M, i and l",
				text - 1);
		}
	}
	if (!options.events)
		return error_new(ERR_USAGE,
				 "choose one of Arm SPE's events: f, m, t, b, a, M or i");
	*(struct itrace_options *)field = options;
	return NULL;
}

const struct option_spec itrace_option_table[] = {
	{ 0, "itrace", OPTION_CUSTOM, 0, "LETTERS",
	  "the events to make of an Arm SPE trace (default: fmtbaMi, which is all)",
	  .implied = "fmtbaMi", .parse = parse_letters, .attached = true },
	{ 0, "no-itrace", OPTION_FLAG, offsetof(struct itrace_options, is_off), NULL,
	  "do not decode an Arm SPE trace" },
	{ 0 }
};

static struct event_attr attr_of_events(const struct recording *recording,
					const struct itrace_options *options)
{
	struct event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.sample_period = MAX(options->period, 1),
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD |
			       PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT,
		.flags = ATTR_PRECISE_MASK,
	};

	vector_for_each(event, &recording->events.list)
		attr.sample_type |= (*event)->attr.sample_type &
				    (PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PHYS_ADDR);
	if (options->branches) {
		attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	}
	return attr;
}

struct error *itrace_add_events(struct recording *recording, const struct itrace_options *options,
				const struct event *events[ITRACE_EVENT_COUNT])
{
	const struct event_attr attr = attr_of_events(recording, options);
	const uint64_t chosen = options->events ?: BIT(ITRACE_INSTRUCTIONS);

	for (unsigned i = 0; i < ITRACE_EVENT_COUNT; i++) {
		events[i] = NULL;
		if (!(chosen & BIT(i)))
			continue;
		TRY(events_add(&recording->events, cursor_over(&attr, sizeof(attr), false),
			       (struct cursor){ 0 }));

		struct event *event = *vector_last(&recording->events.list);

		event_set_name(&recording->events, event, kinds[i].name, SIZE_MAX);
		event->is_decoded = true;
		events[i] = event;
	}
	return NULL;
}

uint32_t itrace_events_of(const struct spe_record *record)
{
	const uint64_t bits = spe_record_get(record, SPE_EVENTS);
	uint32_t events = 1U << ITRACE_INSTRUCTIONS |
			  (uint32_t)spe_record_is(record, SPE_CLASS_BRANCH) << ITRACE_BRANCH |
			  (uint32_t)spe_record_counts_as_memory(record) << ITRACE_MEMORY;

#pragma GCC unroll 10
	for (unsigned i = 0; i < ITRACE_EVENT_COUNT; i++)
		events |= (uint32_t)((bits & kinds[i].bit) != 0) << i;
	return events;
}
