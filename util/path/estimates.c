#include "util/path/estimates.h"

#include "util/base/parallel.h"
#include "util/base/text.h"
#include "util/path/replay.h"
#include "util/path/shares.h"

#include <ctype.h>

#define LEAST_GAIN_PERCENT 2
#define MOST_PROCESS_GAINS 2
#define SOLE_PROCESS_PERCENT 99

static bool parse_percent(const char *text, double *percent)
{
	char *rest;

	*percent = strtod(text, &rest);
	return isdigit((unsigned char)*text) && (!*rest || text_equal(rest, "%")) &&
	       *percent <= MOST_WHAT_IF_PERCENT;
}

struct error *what_ifs_parse(struct what_ifs *what_ifs, const char *text)
{
	const char *sign = strrchr(text, '=');
	struct what_if what_if = { .subjects = WHAT_IF_FUNCTION | WHAT_IF_PROCESS };

	if (!sign || sign == text || !parse_percent(sign + 1, &what_if.percent))
		return error_new(ERR_USAGE,
				 "'%s' is not NAME=PERCENT, with a percentage from 0 to %d", text,
				 MOST_WHAT_IF_PERCENT);
	if (what_ifs->list.count == MOST_WHAT_IFS)
		return error_new(ERR_USAGE, "at most %d can be given", MOST_WHAT_IFS);
	what_if.name = text_printable(&what_ifs->arena, text, (size_t)(sign - text));
	vector_push(&what_ifs->list, what_if);
	return NULL;
}

void what_ifs_deinit(struct what_ifs *what_ifs)
{
	vector_deinit(&what_ifs->list);
	arena_deinit(&what_ifs->arena);
}

struct error *path_estimate(const struct critical_path *path, const struct what_ifs *what_ifs,
			    uint64_t *length)
{
	const struct recording *recording = path->graph.timeline->scheduler->session->recording;
	CLEANUP(scaling_deinit)
	struct scaling scaling = { &path->graph, what_ifs->list.items, what_ifs->list.count };

	*length = replay_length(&scaling);
	for (size_t i = 0; i < scaling.count; i++) {
		if (!(scaling.matched & BIT(i)))
			return error_new(
				ERR_UNSUPPORTED,
				"%s shows no time in a function or process called '%s'; if stacks lack it, record with --call-graph unwind",
				recording->name, scaling.what_ifs[i].name);
	}
	return NULL;
}

static void add_largest(struct path_gains *gains, const struct critical_path *path,
			struct path_shares *shares, enum what_if_subject subject, size_t most)
{
	path_shares_sort(shares);
	vector_for_each(share, &shares->list) {
		if (gains->count < most &&
		    percent_of((*share)->time, path_length(path)) >= LEAST_GAIN_PERCENT)
			gains->list[gains->count++].what_if =
				(struct what_if){ (*share)->name, 0, subject };
	}
}

/* Processes are of interest only where the path has several. */
static void choose_largest(struct path_gains *gains, const struct critical_path *path)
{
	AUTO_PATH_SHARES struct path_shares functions = { 0 }, processes = { 0 };
	AUTO_VECTOR struct main_functions main = { 0 };

	vector_for_each(part, &path->pieces) {
		const char *function = main_function_of(&main, part->piece->stack);

		if (function)
			path_shares_add(&functions, function, NULL, part);
		path_shares_add(&processes, part->piece->comm->text, NULL, part);
	}
	path_shares_sort(&processes);
	if (percent_of(processes.list.items[0]->time, path_length(path)) < SOLE_PROCESS_PERCENT)
		add_largest(gains, path, &processes, WHAT_IF_PROCESS,
			    functions.list.count ? MOST_PROCESS_GAINS : MOST_PATH_GAINS);
	add_largest(gains, path, &functions, WHAT_IF_FUNCTION, MOST_PATH_GAINS);
}

struct gain_work {
	const struct critical_path *path;
	struct path_gain *gains;
};

static void estimate_gain(void *context, size_t index)
{
	const struct gain_work *work = context;
	struct path_gain *gain = &work->gains[index];
	CLEANUP(scaling_deinit) struct scaling scaling = { &work->path->graph, &gain->what_if, 1 };

	vector_for_each(part, &work->path->pieces) {
		if (scaling_matches(&scaling, part->life, part->piece))
			gain->on_path += part->end - part->start;
	}
	gain->estimated_length = replay_length(&scaling);
}

static int compare_gains(const void *left, const void *right)
{
	const struct path_gain *a = left, *b = right;

	return COMPARE(a->estimated_length, b->estimated_length)
		       ?: COMPARE(b->on_path, a->on_path)
		       ?: strcmp(a->what_if.name, b->what_if.name);
}

void path_gains_find(struct path_gains *gains, const struct critical_path *path)
{
	*gains = (struct path_gains){ 0 };
	choose_largest(gains, path);
	parallel_for(path->graph.timeline->scheduler->session->options.jobs, gains->count,
		     estimate_gain, &(struct gain_work){ path, gains->list });
	qsort(gains->list, gains->count, sizeof(*gains->list), compare_gains);
}
