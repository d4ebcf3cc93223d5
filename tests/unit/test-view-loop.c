/* Keys that come at moments which a test on a real screen cannot choose. */
#include "tests/unit/unit.h"
#include "ui/tui/browser-state.h"
#include "ui/tui/browser.h"
#include "ui/tui/view-loop.h"

#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

enum outcome {
	CLOSED = 10,
	STILL_OPEN,
	NO_BROWSER
};

static void add_title(struct view *view UNUSED, struct strbuf *out)
{
	strbuf_add_text(out, "title");
}

static size_t no_rows(const struct view *view UNUSED)
{
	return 0;
}

/* The key comes after the work has last looked for one. */
static void work_until_q(struct view *view, int shows_progress)
{
	if (shows_progress) {
		view->browser->next_progress = 0;
		view_goes_on(view, "Working", 0, 1);
	}
	ungetch('x');
	ungetch('q');
}

static void prove_open(struct view *view UNUSED)
{
	_exit(STILL_OPEN);
}

static const struct binding bindings[] = {
	{ "work at length", { 'l' }, .act_with = work_until_q, true },
	{ "work briefly", { 'b' }, .act_with = work_until_q, false },
	{ "end the test", { 'x' }, .act = prove_open },
	{ 0 }
};

static enum outcome run_view(int key)
{
	const struct view_ops ops = { { bindings }, add_title, no_rows };
	struct reading reading = { &(struct reading_options){ .quiet = true } };
	struct browser *browser;

	setenv("TERM", "xterm", true);
	if (browser_open(&reading, &browser))
		return NO_BROWSER;
	ungetch(key);
	view_run(&(struct view){ &ops }, browser);
	return CLOSED;
}

static int outcome_of(int key)
{
	char screen[BUFSIZ];
	int terminal, status;
	const pid_t child = forkpty(&terminal, NULL, NULL, &(struct winsize){ 24, 80 });

	assert_true(child >= 0);
	if (!child)
		_exit(run_view(key));
	while (read(terminal, screen, sizeof(screen)) > 0)
		continue;
	assert_int_equal(waitpid(child, &status, 0), child);
	close(terminal);
	return WEXITSTATUS(status);
}

static void a_late_stop_leaves_the_view_open(void **state UNUSED)
{
	assert_int_equal(outcome_of('l'), STILL_OPEN);
}

static void without_a_progress_bar_the_key_closes(void **state UNUSED)
{
	assert_int_equal(outcome_of('b'), CLOSED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_late_stop_leaves_the_view_open),
		cmocka_unit_test(without_a_progress_bar_the_key_closes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
