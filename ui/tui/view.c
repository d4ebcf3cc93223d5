#include "ui/tui/view.h"

#include "ui/tui/browser-state.h"

void view_say(struct view *view, const char *format, ...)
{
	view->browser->message.length = 0;
	STRBUF_ADD_VARARGS(&view->browser->message, format);
}

bool view_succeeded(struct view *view, struct error *error)
{
	if (!error)
		return true;

	AUTO_FREE char *message = error_message(error);

	view_say(view, "%s", message);
	error_free(error);
	return false;
}

bool view_goes_on(struct view *view, const char *title, size_t done, size_t total)
{
	/* Progress is drawn over the view in front, which may depend on this one's work. */
	if (!view->browser || view->browser->view != view)
		return true;
	return view_succeeded(
		view, progress_update(&view->browser->reading->progress, title, done, total));
}

size_t view_row_after(const struct view *view, size_t row, ptrdiff_t distance)
{
	const ptrdiff_t last = (ptrdiff_t)view->ops->row_count(view) - 1;

	return (size_t)MAX(MIN((ptrdiff_t)row + distance, last), 0);
}

void view_select(struct view *view, size_t row)
{
	view->cursor = row;
	if (row < view->top || row >= view->top + (size_t)view->height)
		view->top = view_row_after(view, row, -view->height / 2);
}

bool view_matches(struct view *view, const char *text)
{
	return pattern_find(strbuf_text(&view->pattern), text);
}

void view_for_each_binding(const struct view *view,
			   bool (*visit)(void *context, const struct binding *binding),
			   void *context)
{
	const struct live_source *live = view->browser->live;
	const struct binding *const tables[] = { live && view->ops->update ? live->keys : NULL,
						 view->ops->bindings[0], view->ops->bindings[1],
						 view->browser->common_keys };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct binding *binding = tables[i]; binding && binding->help;
		     binding++) {
			if (!visit(context, binding))
				return;
		}
	}
}
