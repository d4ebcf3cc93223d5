#include "ui/export/export.h"
#include "util/base/text.h"

#include <unistd.h>

#define DEFAULT_PERCENT_LIMIT 0.01

static const struct {
	const char *ending;
	enum export_format format;
} extensions[] = {
	{ ".folded", EXPORT_FOLDED },
	{ ".collapsed", EXPORT_FOLDED },
	{ ".svg", EXPORT_SVG },
	{ ".pb.gz", EXPORT_PPROF },
	{ ".pprof", EXPORT_PPROF },
	{ ".pprof.gz", EXPORT_PPROF },
	{ ".firefox.json", EXPORT_FIREFOX },
	{ ".speedscope.json", EXPORT_SPEEDSCOPE },
	{ ".speedscope", EXPORT_SPEEDSCOPE },
	{ ".trace.json", EXPORT_TRACE },
	{ ".trace", EXPORT_TRACE },
};

static struct error *infer_format(struct export_options *options)
{
	if (!options->path)
		return error_new(ERR_USAGE, "give --format " EXPORT_FORMAT_NAMES
					    ", or a file such as -o flame.svg");
	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++) {
		if (text_ends_with(options->path, extensions[i].ending)) {
			options->format = extensions[i].format;
			return NULL;
		}
	}
	return error_new(ERR_USAGE, "the name '%s' does not tell the format; give --format %s",
			 options->path,
			 text_ends_with(options->path, ".json") ? "firefox|speedscope|trace"
								: EXPORT_FORMAT_NAMES);
}

/* The first option given that chooses the weights, or NULL. */
static const char *weight_option(const struct export_options *options)
{
	if (options->wall || options->off_cpu)
		return options->wall ? "--wall" : "--off-cpu";
	if (options->by_count)
		return "--samples";
	return options->event ? "--event" : NULL;
}

/* The first option given that is about stacks, or NULL. */
static const char *stack_option(const struct export_options *options)
{
	const struct {
		bool given;
		const char *name;
	} candidates[] = {
		{ weight_option(options), weight_option(options) },
		{ options->filter.dsos, "--dsos" },
		{ options->filter.symbols, "--symbols" },
		{ options->symbol_filter, "--symbol-filter" },
		{ options->filter.hide_unresolved, "--hide-unresolved" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		if (candidates[i].given)
			return candidates[i].name;
	}
	return NULL;
}

static struct error *check_combination(const struct export_options *options)
{
	if (options->format == EXPORT_TRACE && stack_option(options))
		return error_new(ERR_USAGE, "%s does not apply to the trace format",
				 stack_option(options));
	if (options->percent_limit >= 0 && options->format != EXPORT_SVG)
		return error_new(ERR_USAGE, "--percent-limit applies only to the svg format");
	if (options->inverted && options->format != EXPORT_SVG)
		return error_new(ERR_USAGE, "--inverted applies only to the svg format");
	if (options->base && options->format != EXPORT_SVG && options->format != EXPORT_FOLDED)
		return error_new(ERR_USAGE, "--base applies only to the svg and folded formats");
	if (options->percent_limit > 100)
		return error_new(ERR_USAGE, "--percent-limit cannot be more than 100");
	if (options->wall && (options->off_cpu || options->by_count))
		return error_new(ERR_USAGE, "--wall cannot be combined with %s",
				 options->off_cpu ? "--off-cpu" : "--samples");
	if (options->critical_path && weight_option(options))
		return error_new(ERR_USAGE, "--critical-path cannot be combined with %s",
				 weight_option(options));
	if (options->off_cpu && options->event)
		return error_new(ERR_USAGE, "--off-cpu cannot be combined with --event");
	if (options->format == EXPORT_PPROF && !options->path && isatty(STDOUT_FILENO))
		return error_new(ERR_USAGE, "the pprof format is binary; give -o FILE or a pipe");
	return NULL;
}

struct error *export_settle_options(struct export_options *options)
{
	if (options->path && text_equal(options->path, "-"))
		options->path = NULL;
	if (options->format == EXPORT_UNCHOSEN)
		TRY(infer_format(options));
	TRY(check_combination(options));
	if (options->percent_limit < 0)
		options->percent_limit = DEFAULT_PERCENT_LIMIT;
	return NULL;
}
