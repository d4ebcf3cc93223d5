#include "util/callchain/tree-options.h"

#include "util/base/text.h"

#include <limits.h>
#include <stdlib.h>

static const char *const styles[] = { "graph", "fractal", "flat", "folded", "none", NULL };
static const char *const orders[] = { "callee", "caller", NULL };
static const char *const keys[] = { "function", "address", "srcline", NULL };
static const char *const values[] = { "percent", "period", "count", NULL };
static const char *const sources[] = { "branch", NULL };

/* As in perf, a word may be cut short, and the first that fits is taken. */
static bool find_word(const char *const *words, const char *word, unsigned *place)
{
	for (*place = 0; words[*place]; ++*place) {
		if (text_starts_with(words[*place], word))
			return true;
	}
	return false;
}

static bool parse_word(struct call_graph_options *options, const char *word)
{
	unsigned place;

	if (find_word(styles, word, &place))
		options->style = place;
	else if (find_word(orders, word, &place))
		options->order = CALL_ORDER_CALLEE + place;
	else if (find_word(keys, word, &place))
		options->key = place;
	else if (find_word(values, word, &place))
		options->value = place;
	else if (find_word(sources, word, &place))
		options->branches = true;
	else
		return false;
	return true;
}

static bool parse_threshold(struct call_graph_options *options, const char *word)
{
	char *end;

	options->threshold = strtod(word, &end);
	options->has_threshold = true;
	return !*end && options->threshold >= 0 && options->threshold <= 100;
}

static bool parse_print_limit(struct call_graph_options *options, const char *word)
{
	uint64_t limit;

	if (!text_to_u64(word, 10, &limit) || limit > UINT_MAX)
		return false;
	options->print_limit = (unsigned)limit;
	return true;
}

struct error *call_graph_options_parse(void *field, const char *text)
{
	struct call_graph_options *options = field;
	AUTO_STRBUF struct strbuf item = { 0 };
	unsigned numbers = 0;

	options->given = true;
	if (options->style == CALL_GRAPH_NONE)
		options->style = CALL_GRAPH_ABSOLUTE;
	for (const char *rest = text; text_next_item(&rest, ',', &item);) {
		const char *word = strbuf_text(&item);

		if (!*word || parse_word(options, word))
			continue;
		if (numbers > 1 || !(numbers ? parse_print_limit : parse_threshold)(options, word))
			return error_new(
				ERR_USAGE,
				"'%s' is not a call-graph type (graph, fractal, flat, folded, none), threshold (0 to 100), limit, order (caller, callee), key (function, address, srcline) or value (percent, period, count)",
				word);
		numbers++;
	}
	return NULL;
}
