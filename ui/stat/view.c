#include "ui/stat/view.h"

#include "util/base/file.h"
#include "util/base/text.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#define INTERVALS_PER_HEADING 25
#define CLEAR_SCREEN "\033[H\033[2J"
#define LONGEST_BAR 40

static bool is_text(const struct stat_view *view)
{
	return !view->options->json && !view->options->separator;
}

static struct error *open_file(struct stat_view *view)
{
	const struct stat_view_options *options = view->options;
	const time_t now = time(NULL);
	char date[32];

	view->own_fd =
		open(options->output,
		     O_WRONLY | O_CREAT | O_CLOEXEC | (options->append ? O_APPEND : O_TRUNC), 0666);
	if (view->own_fd < 0)
		return error_os("%s", options->output);
	output_init_fd(&view->output, view->own_fd, options->output);
	if (!options->json && !options->quiet)
		strbuf_addf(&view->output.text, "# started on %s\n", ctime_r(&now, date));
	return NULL;
}

struct error *stat_view_open(struct stat_view *view, const struct stat_view_options *options,
			     struct notes *notes)
{
	const int fd = (int)options->log_fd, access = fd ? fcntl(fd, F_GETFL) : O_WRONLY;

	view->options = options;
	output_init_fd(&view->output, fd ?: STDERR_FILENO, fd ? "--log-fd" : "standard error");
	view->output.notes = notes;
	if (options->json && options->separator)
		return error_new(ERR_USAGE, "-x and -j exclude each other");
	if (options->output && fd)
		return error_new(ERR_USAGE, "-o and --log-fd exclude each other");
	if (access < 0 || (access & O_ACCMODE) == O_RDONLY)
		return error_new(ERR_USAGE, "--log-fd: %d is not open for writing", fd);
	if (fd && options->append)
		lseek(fd, 0, SEEK_END);
	if (options->big_numbers && is_text(view))
		view->numbers = newlocale(LC_NUMERIC_MASK, "", (locale_t)0);
	if (options->output && text_equal(options->output, "-"))
		output_init_stdout(&view->output, false);
	else if (options->output)
		TRY(open_file(view));
	view->output.notes = notes;
	return NULL;
}

static bool has_figures(const struct stat_view *view, const struct counts *counts)
{
	for (uint32_t event = 0; event < counts->events.count; event++) {
		if (figure_kind_of(&view->figures, event))
			return true;
	}
	return false;
}

struct error *stat_view_begin(struct stat_view *view, const struct counts *counts,
			      const struct sheet_options *options, const struct features *machine,
			      const struct ranges *online)
{
	TRY(count_places_find(&view->places, counts, options->aggregation, machine, online));
	TRY(count_sheet_init(&view->total, counts, &view->places, options));
	if (view->has_intervals)
		TRY(count_sheet_init(&view->interval, counts, &view->places, options));
	figures_init(&view->figures, counts);
	if (view->options->figures_only && !has_figures(view, counts))
		return error_new(ERR_USAGE, "--metric-only: no figure follows from these events");
	vector_for_each(event, &counts->events) {
		if (event->core && !counts_are_of_cpus(counts) && !event->is_unsupported &&
		    event->family_size < counts->kinds_of_core)
			notes_add(view->output.notes, NOTE_WARNING,
				  "a task's counts for only one kind of core are not scaled: the "
				  "rest of its time may have been on another kind");
	}
	return NULL;
}

static void add_page(struct stat_view *view, const struct count_sheet *sheet, const char *time,
		     bool with_heading)
{
	const struct stat_view_options *options = view->options;
	struct count_page page = {
		options,
		sheet,
		&view->figures,
		time,
		.has_spread = sheet == &view->total && view->runs > 1,
		.hides_idle = view->hides_idle,
		.out = &view->output.text,
	};
	const locale_t usual = uselocale(view->numbers);

	count_page_measure(&page);
	count_page_add(&page,
		       options->json	    ? &count_json
		       : options->separator ? &count_csv
					    : &count_text,
		       with_heading);
	uselocale(usual);
}

static void add_interval(struct stat_view *view, const struct count_round *round)
{
	AUTO_STRBUF struct strbuf time = { 0 };
	const bool clears = view->options->clear && is_text(view);
	const unsigned earlier = view->intervals++;

	count_sheet_set_interval(&view->interval, round);
	strbuf_add_decimal(&time, round->time, 9, 0);
	if (clears)
		strbuf_add_text(&view->output.text, CLEAR_SCREEN);
	add_page(view, &view->interval, strbuf_text(&time),
		 clears || !(is_text(view) ? earlier % INTERVALS_PER_HEADING : earlier));
}

static double seconds(long double nanoseconds)
{
	return (double)(nanoseconds / NS_PER_S);
}

static void add_table(struct stat_view *view)
{
	struct strbuf *out = &view->output.text;
	uint64_t least = UINT64_MAX, most = 0;

	vector_for_each(time, &view->times) {
		least = MIN(least, *time);
		most = MAX(most, *time);
	}
	strbuf_add_text(out, "       # Table of individual measurements:\n");
	vector_for_each(time, &view->times) {
		strbuf_addf(out, "%18.9f (%+.9f) ", seconds(*time),
			    seconds(*time - view->total.elapsed.mean));
		strbuf_repeat(out, '#',
			      1 + (ptrdiff_t)((*time - least) * (LONGEST_BAR - 1) /
					      MAX(most - least, 1)));
		strbuf_add_char(out, '\n');
	}
	strbuf_add_text(out, "\n       # Final result:\n");
}

static void add_times(struct stat_view *view)
{
	const struct count_sheet *total = &view->total;
	struct strbuf *out = &view->output.text;

	if (total->counts->events.count)
		strbuf_add_char(out, '\n');
	if (view->options->table)
		add_table(view);
	if (total->elapsed.count > 1) {
		strbuf_addf(out, "%18.9f +- %.9f seconds time elapsed  ( +-%6.2f%% )\n\n",
			    seconds(total->elapsed.mean),
			    seconds(running_mean_error(&total->elapsed)),
			    running_mean_error_percent(&total->elapsed));
		return;
	}
	strbuf_addf(out, "%18.9f seconds time elapsed\n\n", seconds(total->elapsed.mean));
	if (total->user.count)
		strbuf_addf(out, "%18.9f seconds user\n%18.9f seconds sys\n\n\n",
			    seconds(total->user.mean), seconds(total->system.mean));
}

static void add_totals(struct stat_view *view)
{
	const struct stat_view_options *options = view->options;
	const unsigned runs = view->total.elapsed.count;
	struct strbuf *out = &view->output.text;

	if (!runs || (view->has_intervals && !options->summary))
		return;
	if (is_text(view)) {
		strbuf_addf(out, "\n Performance counter stats for %s",
			    strbuf_text(&view->subject));
		if (runs > 1)
			strbuf_addf(out, " (%u runs)", runs);
		strbuf_add_text(out, ":\n\n");
	}
	add_page(view, &view->total,
		 view->has_intervals && options->separator && !options->no_csv_summary ? "summary"
										       : NULL,
		 is_text(view) || !view->has_intervals);
	if (is_text(view))
		add_times(view);
}

struct error *stat_view_add(struct stat_view *view, const struct count_round *round)
{
	if (view->options->quiet)
		return NULL;
	if (!round->is_final) {
		add_interval(view, round);
	} else {
		count_sheet_add_run(&view->total, round);
		vector_push(&view->times, round->elapsed);
		if (view->has_intervals)
			count_sheet_reset(&view->interval);
	}
	if (round->is_final && !view->runs) {
		add_totals(view);
		count_sheet_reset(&view->total);
		view->times.count = 0;
	}
	output_flush(&view->output);
	return output_check(&view->output);
}

struct error *stat_view_finish(struct stat_view *view, struct error *error)
{
	if (view->options)
		add_totals(view);

	struct error *unwritten = output_finish(&view->output);

	if (!error)
		return unwritten;
	error_free(unwritten);
	return error;
}

void stat_view_deinit(struct stat_view *view)
{
	strbuf_deinit(&view->output.text);
	strbuf_deinit(&view->subject);
	file_close(&view->own_fd);
	if (view->numbers)
		freelocale(view->numbers);
	count_places_deinit(&view->places);
	count_sheet_deinit(&view->interval);
	count_sheet_deinit(&view->total);
	figures_deinit(&view->figures);
	vector_deinit(&view->times);
}
