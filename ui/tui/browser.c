#include "ui/tui/browser.h"

#include "ui/tui/browser-state.h"
#include "ui/tui/common-keys.h"
#include "ui/tui/screen.h"
#include "util/base/clock.h"

#define PROGRESS_WIDTH 50

static void draw_loading_screen(const struct browser *browser)
{
	const struct recording *recording = browser->reading->recording;
	AUTO_FREE char *title = recording ? xasprintf("Reading %s", recording->name) : xstrdup("");

	erase();
	draw_text((struct strip){ 0, 0, COLS }, STYLE_BAR, title);
}

static void draw_progress(struct browser *browser, const char *title, uint64_t done, uint64_t total)
{
	const int percent = (int)percent_of(MIN(done, total), total);
	AUTO_FREE char *label = total ? xasprintf("%s: %d%%", title, percent) : xstrdup(title);

	if (browser->view)
		screen_draw(browser->view);
	else
		draw_loading_screen(browser);

	struct strip line = screen_draw_box(label, PROGRESS_WIDTH, 1);
	const int filled = line.width * percent / 100;

	draw_fill(line, STYLE_FAINT, '.');
	draw_fill(strip_part(line, 0, filled), STYLE_BAR, style_has_colour() ? ' ' : '#');
	draw_text((struct strip){ LINES - 1, 0, COLS }, STYLE_BAR, "q stop");
	refresh();
}

static bool update_progress(void *context, const char *title, uint64_t done, uint64_t total)
{
	struct browser *browser = context;

	if (!title)
		return true;
	if (browser->is_interrupted || monotonic_now() < browser->next_progress)
		return !browser->is_interrupted;
	draw_progress(browser, title, done, total);
	browser->offers_stop = browser->view;
	browser->is_interrupted = browser_take_stop_key(browser);
	browser->next_progress = monotonic_now() + PROGRESS_INTERVAL;
	return !browser->is_interrupted;
}

bool browser_is_available(void)
{
	return terminal_is_usable();
}

struct error *browser_open(struct reading *reading, struct browser **opened)
{
	AUTO_FREE struct browser *browser = NEW(struct browser);

	progress_finish(&reading->progress);
	TRY(terminal_open(&browser->terminal, reading->output.colour));
	browser->reading = reading;
	browser->common_keys = common_keys;
	browser->next_progress = monotonic_now() + PROGRESS_INTERVAL;
	browser->outer_progress = reading->progress;
	reading->progress = (struct progress){ update_progress, browser };
	draw_loading_screen(browser);
	refresh();
	*opened = TAKE(browser);
	return NULL;
}

void browser_set_annotate_options(struct browser *browser, const struct annotate_options *options)
{
	browser->annotate = *options;
}

void browser_close(struct browser *browser)
{
	terminal_close(&browser->terminal);
	browser->reading->progress = browser->outer_progress;
	vector_deinit(&browser->typed_ahead);
	strbuf_deinit(&browser->message);
	free(browser);
}
