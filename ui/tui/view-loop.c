#include "ui/tui/view-loop.h"

#include "ui/tui/browser-state.h"
#include "ui/tui/screen.h"

#define WHEEL_ROWS 3

struct key_press {
	struct view *view;
	int key;
};

static bool act_if_bound(void *context, const struct binding *binding)
{
	const struct key_press *press = context;

	for (size_t i = 0; i < ARRAY_SIZE(binding->keys) && binding->keys[i]; i++) {
		if (binding->keys[i] == press->key) {
			if (binding->act)
				binding->act(press->view);
			else
				binding->act_with(press->view, binding->argument);
			return false;
		}
	}
	return true;
}

static void press(struct view *view, int key)
{
	view_for_each_binding(view, act_if_bound, &(struct key_press){ view, key });
}

static void click(struct view *view, int line, int column)
{
	const size_t row = view->top + (size_t)line;
	const bool is_inside =
		line >= 0 && line < view->height && column >= 0 && column < view->first_row.width;

	if (!is_inside)
		view->closed = view->popup_width;
	else if (row >= view->ops->row_count(view))
		return;
	else if (view->ops->click)
		view->ops->click(view, row, column);
	else if (row == view->cursor)
		press(view, '\n');
	else
		view->cursor = row;
}

static void turn_wheel(struct view *view, int key)
{
	for (int i = 0; i < WHEEL_ROWS; i++)
		press(view, key);
}

static void use_mouse(struct view *view)
{
	MEVENT events[8];
	size_t count = 0;

	/* One KEY_MOUSE stands for all the events that came together, newest first. */
	while (count < ARRAY_SIZE(events) && getmouse(&events[count]) == OK)
		count++;
	while (count--) {
		const MEVENT *event = &events[count];

		if (event->bstate & BUTTON4_PRESSED)
			turn_wheel(view, KEY_UP);
		else if (event->bstate & BUTTON5_PRESSED)
			turn_wheel(view, KEY_DOWN);
		else if (event->bstate & BUTTON1_PRESSED)
			click(view, event->y - view->first_row.y, event->x - view->first_row.x);
	}
}

static void catch_up(struct view *view)
{
	const struct live_source *live = view->browser->live;

	if (live && !live->is_frozen && view->ops->update && live->has_news(view->browser))
		view->ops->update(view);
}

/* A key that was meant to stop work must not close the view instead. */
static void take_late_stop(struct view *view)
{
	struct browser *browser = view->browser;

	if (browser->offers_stop && !browser->is_interrupted && browser_take_stop_key(browser))
		view_say(view, "The work was done before it could be stopped");
}

void view_run(struct view *view, struct browser *browser)
{
	view->browser = browser;
	view->parent = browser->view;
	browser->view = view;
	while (!view->closed && !browser->quitting) {
		catch_up(view);
		if (view->closed)
			break;
		take_late_stop(view);
		screen_draw(view);
		refresh();

		const int key = browser_next_key(browser);

		if (key == KEY_UPDATE)
			continue;
		if (key != KEY_RESIZE)
			browser->message.length = 0;
		if (key == KEY_MOUSE)
			use_mouse(view);
		else if (key == KEY_CONTROL('l'))
			clearok(curscr, true);
		else
			press(view, key);
	}
	browser->view = view->parent;
	strbuf_deinit(&view->pattern);
}
