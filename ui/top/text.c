#include "ui/top/text.h"

#include "ui/report/text.h"
#include "util/base/text.h"
#include "util/profile/unit.h"

#include <sys/ioctl.h>

#define CLEAR_SCREEN "\033[H\033[2J"
#define NO_WRAPPING "\033[?7l"
#define WRAPPING "\033[?7h"
#define ENTRIES_IN_A_PIPE 20
#define LINES_AROUND_ENTRIES 10

static void add_given(struct strbuf *out, const char *what, const char *list)
{
	if (!list)
		return;
	strbuf_addf(out, "%s%s ", out->length ? ", " : "", what);
	text_add_printable(out, list, SIZE_MAX);
}

static void add_target(struct strbuf *out, const struct target_options *target)
{
	AUTO_STRBUF struct strbuf given = { 0 };

	add_given(&given, "user", target->user);
	add_given(&given, "pid", target->pids);
	add_given(&given, "tid", target->tids);
	add_given(&given, "CPU", target->cpus);
	strbuf_add_text(out, given.length ? strbuf_text(&given) : "all CPUs");
}

void top_add_status(struct strbuf *out, const struct top *top, const struct top_status *status,
		    bool fades)
{
	add_target(out, &top->options.record.target);
	strbuf_addf(out, ": %.0f samples/s", status->rate);
	if (status->kernel_percent > 0)
		strbuf_addf(out, ", %.1f%% kernel", status->kernel_percent);
	strbuf_addf(out, ", %" PRIu64 " lost", status->lost);
	if (status->throttles)
		strbuf_addf(out, ", paused %" PRIu64 " times by the kernel", status->throttles);
	if (status->fallbacks)
		strbuf_addf(out, ", %" PRIu64 " not unwound", status->fallbacks);
	strbuf_add_text(out, fades ? "; older ones fade" : "; this update's only");
}

static struct error *show_report(struct output *output, const struct top *top, unsigned entries,
				 bool quiet)
{
	const struct profile *profile = &top->history.latest->profile;
	struct hist_options options = top->options.hist;
	AUTO_LAYOUT struct layout layout = { 0 };
	CLEANUP(report_destroy_cleanup) struct report *report = NULL;

	options.most_entries = options.most_entries ?: entries;
	TRY(layout_init(&layout, &options, top->recording,
			profile_unit_has_stacks(options.unit, top->recording)));
	TRY(report_create(profile, &layout, NULL, &report));
	if (!quiet) {
		strbuf_addf(&output->text, "# Update %" PRIu64 ", ", top->history.updates);
		top_add_status(&output->text, top, &top->status, !top->options.zero);
		strbuf_add_text(&output->text, "\n#\n");
	}
	report_show_text(output, report, quiet);
	return NULL;
}

/* Long lines and call graphs are cut, or the heaviest entries would scroll away. */
static struct error *fill_screen(struct output *output, const struct top *top, int lines,
				 bool quiet)
{
	const int share = lines / (int)top->history.latest->profile.metrics.count;
	struct output whole = { .fd = OUTPUT_IN_MEMORY, .colour = output->colour };
	struct error *error =
		show_report(&whole, top, (unsigned)MAX(share - LINES_AROUND_ENTRIES, 1), quiet);
	size_t length = 0;

	while (length < whole.text.length && lines > 1)
		lines -= whole.text.bytes[length++] == '\n';
	strbuf_add_text(&output->text, CLEAR_SCREEN NO_WRAPPING);
	strbuf_add(&output->text, strbuf_text(&whole.text), length);
	strbuf_add_text(&output->text, WRAPPING);
	strbuf_deinit(&whole.text);
	return error;
}

struct error *top_show_update(struct output *output, const struct top *top, bool quiet)
{
	struct winsize size;

	if (output->is_terminal && !ioctl(output->fd, TIOCGWINSZ, &size) && size.ws_row)
		TRY(fill_screen(output, top, size.ws_row, quiet));
	else
		TRY(show_report(output, top, ENTRIES_IN_A_PIPE, quiet));
	output_flush(output);
	return output_check(output);
}
