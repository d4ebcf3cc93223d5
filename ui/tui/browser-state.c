#include "ui/tui/browser-state.h"

#include "util/base/clock.h"

static int next_key_or_update(struct browser *browser)
{
	int key = KEY_NONE;

	while (key == KEY_NONE)
		key = browser->live->advance(browser)
			      ? KEY_UPDATE
			      : terminal_await_key(&browser->terminal, browser->live->step_ms);
	return key;
}

int browser_next_key(struct browser *browser)
{
	int key;

	if (browser->typed_ahead.count) {
		key = browser->typed_ahead.items[0];
		memmove(browser->typed_ahead.items, browser->typed_ahead.items + 1,
			--browser->typed_ahead.count * sizeof(key));
	} else {
		key = browser->live ? next_key_or_update(browser) : terminal_read_key(true);
	}
	browser->next_progress = monotonic_now() + PROGRESS_INTERVAL;
	browser->offers_stop = false;
	browser->is_interrupted = false;
	browser->quitting |= key == KEY_HUNG_UP;
	return key;
}

bool browser_take_stop_key(struct browser *browser)
{
	for (int key; (key = terminal_read_key(false)) != KEY_NONE;) {
		if (key == 'q' || key == KEY_ESCAPE) {
			browser->typed_ahead.count = 0;
			return true;
		}
		if (key != KEY_MOUSE)
			vector_push(&browser->typed_ahead, key);
	}
	return false;
}

struct warnings {
	struct strbuf *out;
	size_t count;
};

static void add_warning(void *context, enum note_level level, const char *text)
{
	struct warnings *warnings = context;

	if (level == NOTE_VERBOSE)
		return;
	strbuf_addf(warnings->out, "%s\n", text);
	warnings->count++;
}

size_t browser_add_warnings(const struct browser *browser, struct strbuf *out)
{
	struct warnings warnings = { .out = out };

	if (!browser->reading->options->quiet)
		notes_for_each(browser->reading->notes, add_warning, &warnings);
	return warnings.count;
}
