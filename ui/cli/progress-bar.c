#include "ui/cli/progress-bar.h"

#include "util/base/clock.h"

#include <stdio.h>
#include <unistd.h>

#define FIRST_DRAW_DELAY (250 * NS_PER_MS)
#define DRAW_INTERVAL (100 * NS_PER_MS)
#define BAR_WIDTH 30

static void draw(const char *title, uint64_t done, uint64_t total)
{
	AUTO_STRBUF struct strbuf line = { 0 };

	strbuf_addf(&line, "\r%.40s ", title);
	if (total) {
		const int percent = (int)percent_of(MIN(done, total), total);

		strbuf_add_char(&line, '[');
		strbuf_repeat(&line, '#', percent * BAR_WIDTH / 100);
		strbuf_repeat(&line, ' ', BAR_WIDTH - percent * BAR_WIDTH / 100);
		strbuf_addf(&line, "] %3d%%", percent);
	} else {
		strbuf_add_text(&line, "...");
	}
	fprintf(stderr, "%s\033[K", strbuf_text(&line));
}

static bool update(void *context, const char *title, uint64_t done, uint64_t total)
{
	struct progress_bar *bar = context;
	const struct output *output = bar->output;

	if (!title || (output->is_terminal && (output->text.length || !output->wants_pager))) {
		if (bar->drawn)
			fputs("\r\033[K", stderr);
		bar->drawn = false;
	} else if (monotonic_now() >= bar->next_draw) {
		draw(title, done, total);
		bar->drawn = true;
		bar->next_draw = monotonic_now() + DRAW_INTERVAL;
	}
	return true;
}

struct progress progress_bar_init(struct progress_bar *bar, const struct output *output)
{
	*bar = (struct progress_bar){ .output = output,
				      .next_draw = monotonic_now() + FIRST_DRAW_DELAY };
	return (struct progress){ isatty(STDERR_FILENO) ? update : NULL, bar };
}
