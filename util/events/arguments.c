#include "util/events/arguments.h"

#include "util/base/text.h"
#include "util/data/format.h"

#include <linux/perf_event.h>
#include <strings.h>
#include <time.h>

struct named_value {
	const char *name;
	uint64_t value;
};

static const struct named_value stack_methods[] = {
	{ "unwind", STACKS_UNWIND }, { "fp", STACKS_FP },   { "dwarf", STACKS_DWARF },
	{ "lbr", STACKS_LBR },	     { "no", STACKS_NONE }, { 0 },
};

static const struct named_value branch_filters[] = {
	{ "any", PERF_SAMPLE_BRANCH_ANY },
	{ "any_call", PERF_SAMPLE_BRANCH_ANY_CALL },
	{ "any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN },
	{ "ind_call", PERF_SAMPLE_BRANCH_IND_CALL },
	{ "ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP },
	{ "call", PERF_SAMPLE_BRANCH_CALL },
	{ "cond", PERF_SAMPLE_BRANCH_COND },
	{ "stack", PERF_SAMPLE_BRANCH_CALL_STACK },
	{ "u", PERF_SAMPLE_BRANCH_USER },
	{ "k", PERF_SAMPLE_BRANCH_KERNEL },
	{ "hv", PERF_SAMPLE_BRANCH_HV },
	{ "in_tx", PERF_SAMPLE_BRANCH_IN_TX },
	{ "no_tx", PERF_SAMPLE_BRANCH_NO_TX },
	{ "abort_tx", PERF_SAMPLE_BRANCH_ABORT_TX },
	{ "no_flags", PERF_SAMPLE_BRANCH_NO_FLAGS },
	{ "no_cycles", PERF_SAMPLE_BRANCH_NO_CYCLES },
	{ "save_type", PERF_SAMPLE_BRANCH_TYPE_SAVE },
	{ 0 },
};

static const struct named_value clocks[] = {
	{ "monotonic", CLOCK_MONOTONIC },
	{ "mono", CLOCK_MONOTONIC },
	{ "monotonic_raw", CLOCK_MONOTONIC_RAW },
	{ "raw", CLOCK_MONOTONIC_RAW },
	{ "realtime", CLOCK_REALTIME },
	{ "real", CLOCK_REALTIME },
	{ "boottime", CLOCK_BOOTTIME },
	{ "boot", CLOCK_BOOTTIME },
	{ "tai", CLOCK_TAI },
	{ 0 },
};

static struct error *look_up(const struct named_value *table, const char *name, uint64_t *value)
{
	AUTO_STRBUF struct strbuf names = { 0 };

	for (; table->name; table++) {
		if (!strcasecmp(table->name, name)) {
			*value = table->value;
			return NULL;
		}
		strbuf_addf(&names, "%s%s", names.length ? ", " : "", table->name);
	}
	return error_new(ERR_USAGE, "'%s' is not one of %s", name, strbuf_text(&names));
}

struct error *parse_up_to(const char *text, uint64_t most, uint64_t *value)
{
	if (!text_to_u64(text, 0, value) || !*value || *value > most)
		return error_new(ERR_USAGE, "'%s' is not a whole number from 1 to %" PRIu64, text,
				 most);
	return NULL;
}

struct error *parse_period(void *period, const char *text)
{
	return parse_up_to(text, INT64_MAX, period);
}

struct error *parse_frequency(void *frequency, const char *text)
{
	if (strcasecmp(text, "max") != 0)
		return parse_up_to(text, INT32_MAX, frequency);
	*(uint64_t *)frequency = FREQUENCY_HIGHEST;
	return NULL;
}

struct error *parse_stack_size(void *size, const char *text)
{
	uint64_t bytes;

	TRY(error_wrap(parse_up_to(text, LARGEST_STACK_COPY, &bytes), "stack size"));
	*(uint32_t *)size = (uint32_t)roundup(bytes, sizeof(uint64_t));
	return NULL;
}

static struct error *refine_call_graph(struct stack_sampling *graph, const char *word)
{
	uint64_t depth;

	if (graph->mode == STACKS_DWARF || graph->mode == STACKS_UNWIND)
		return parse_stack_size(&graph->stack_size, word);
	if (graph->mode != STACKS_FP)
		return error_new(ERR_USAGE, "only unwind, fp and dwarf take a value such as '%s'",
				 word);
	if (text_equal(word, "defer")) {
		graph->defer = true;
		return NULL;
	}
	TRY(error_wrap(parse_up_to(word, UINT16_MAX, &depth), "fp takes 'defer' or a depth"));
	graph->max_depth = (uint16_t)depth;
	return NULL;
}

struct error *parse_call_graph(void *call_graph, const char *text)
{
	AUTO_STRBUF struct strbuf word = { 0 };
	struct stack_sampling *graph = call_graph;
	uint64_t mode = STACKS_UNSET;

	text_next_item(&text, ',', &word);
	TRY(look_up(stack_methods, strbuf_text(&word), &mode));
	*graph = (struct stack_sampling){ .mode = (enum stack_method)mode };
	while (text_next_item(&text, ',', &word))
		TRY(refine_call_graph(graph, strbuf_text(&word)));
	return NULL;
}

struct error *parse_branch_filter(void *filter, const char *text)
{
	AUTO_STRBUF struct strbuf word = { 0 };
	uint64_t *bits = filter;

	for (uint64_t bit = 0; text_next_item(&text, ',', &word); *bits |= bit)
		TRY(look_up(branch_filters, strbuf_text(&word), &bit));
	if (!(*bits & ~(uint64_t)PERF_SAMPLE_BRANCH_PLM_ALL))
		*bits |= PERF_SAMPLE_BRANCH_ANY;
	return NULL;
}

struct error *parse_clock(void *clock, const char *text)
{
	static const char prefix[] = "CLOCK_";
	uint64_t id;

	if (!strncasecmp(text, prefix, strlen(prefix)))
		text += strlen(prefix);
	if (!text_to_u64(text, 10, &id) || id > INT32_MAX)
		TRY(look_up(clocks, text, &id));
	*(struct clock_choice *)clock = (struct clock_choice){ .chosen = true, .id = (int32_t)id };
	return NULL;
}
