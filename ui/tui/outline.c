#include "ui/tui/outline.h"

#include "ui/tui/browser-state.h"

#define INDENT 2

static struct outline *outline_of(const struct view *view)
{
	return CONTAINER_OF(view, struct outline, view);
}

size_t outline_row_count(const struct view *view)
{
	return outline_of(view)->rows.list.count;
}

struct outline_row *outline_selected(const struct outline *outline)
{
	const size_t place = outline->view.cursor;

	return place < outline->rows.list.count ? &outline->rows.list.items[place] : NULL;
}

size_t outline_parent(const struct outline *outline, size_t place)
{
	const struct outline_row *rows = outline->rows.list.items;

	for (size_t above = place; rows[place].level && above--;) {
		if (rows[above].level < rows[place].level)
			return above;
	}
	return place;
}

void outline_add_marker(const struct outline_row *row, struct strbuf *out)
{
	strbuf_repeat(out, ' ', (ptrdiff_t)row->level * INDENT);
	strbuf_add_text(out, !row->can_open ? "  " : row->is_open ? "- " : "+ ");
}

static size_t end_of_descendants(const struct outline *outline, size_t place)
{
	const struct outline_row *rows = outline->rows.list.items;
	size_t end = place + 1;

	while (end < outline->rows.list.count && rows[end].level > rows[place].level)
		end++;
	return end;
}

struct unfolding {
	struct outline *outline;
	struct outline_rows *out;
	size_t done, total; /* for the progress bar */
};

/* Adds the row, opened to a depth of `levels`. An only child does not count as a level. */
static void unfold(const struct unfolding *work, struct outline_row row, unsigned levels)
{
	struct outline *outline = work->outline;
	AUTO_VECTOR struct outline_rows children = { 0 };

	if (row.can_open && levels &&
	    view_goes_on(&outline->view, "Expanding", work->done, work->total)) {
		outline->add_children(outline, &row, &children);
		row.can_open = children.list.count;
	}
	row.is_open = children.list.count;
	vector_push(&work->out->list, row);
	vector_for_each(child, &children.list) {
		child->level += row.level + 1;
		unfold(work, *child, children.list.count == 1 ? levels : levels - 1);
	}
}

static void refold(struct outline *outline, size_t place, unsigned levels)
{
	AUTO_VECTOR struct outline_rows fresh = { 0 };
	const size_t end = end_of_descendants(outline, place);
	const size_t after = outline->rows.list.count - end;

	unfold(&(struct unfolding){ outline, &fresh }, outline->rows.list.items[place], levels);
	if (outline->view.browser->is_interrupted)
		return;
	outline->rows.list.count = place + fresh.list.count + after;
	vector_reserve(&outline->rows.list, outline->rows.list.count);

	struct outline_row *rows = outline->rows.list.items;

	memmove(rows + place + fresh.list.count, rows + end, after * sizeof(*rows));
	memcpy(rows + place, fresh.list.items, fresh.list.count * sizeof(*rows));
}

void outline_open(struct outline *outline, size_t place)
{
	refold(outline, place, 1);
}

/* Scrolls what was opened into sight, as far as the cursor allows. */
static void reveal(struct outline *outline)
{
	struct view *view = &outline->view;
	const size_t end = end_of_descendants(outline, view->cursor);

	if (end > view->top + (size_t)view->height)
		view->top = MIN(end - (size_t)view->height, view->cursor);
}

/* Opening all levels of a row that is partly open opens the rest. */
static void toggle(struct view *view, int levels)
{
	struct outline *outline = outline_of(view);
	const struct outline_row *row = outline_selected(outline);
	const size_t count = outline->rows.list.count;

	if (!row)
		return;

	const bool was_open = row->is_open;

	refold(outline, view->cursor, (unsigned)levels);
	if (view->browser->is_interrupted)
		return;
	if (was_open && (levels == 1 || outline->rows.list.count == count))
		refold(outline, view->cursor, 0);
	else if (outline->rows.list.count == count)
		view_say(view, "There is nothing below this row");
	reveal(outline);
}

static void close_enclosing(struct view *view)
{
	struct outline *outline = outline_of(view);
	const struct outline_row *row = outline_selected(outline);

	if (!row)
		return;
	if (!row->is_open)
		view->cursor = outline_parent(outline, view->cursor);
	refold(outline, view->cursor, 0);
}

static void refold_all(struct view *view, int levels)
{
	struct outline *outline = outline_of(view);
	AUTO_VECTOR struct outline_rows fresh = { 0 };
	const size_t count = outline->rows.list.count;
	size_t cursor = 0;

	for (size_t place = 0; place < count; place = end_of_descendants(outline, place)) {
		if (place <= view->cursor)
			cursor = fresh.list.count;
		unfold(&(struct unfolding){ outline, &fresh, place, count },
		       outline->rows.list.items[place], (unsigned)levels);
		if (view->browser->is_interrupted)
			return;
	}
	vector_deinit(&outline->rows.list);
	outline->rows = fresh;
	fresh.list.items = NULL;
	view_select(view, cursor);
}

const struct binding outline_bindings[] = {
	{ "expand or collapse one level", { '\n', '+' }, "expand", .act_with = toggle, 1 },
	{ "expand or collapse all below this row", { 'e' }, .act_with = toggle, INT32_MAX },
	{ "collapse this row, or the one that it is in", { '-' }, .act = close_enclosing },
	{ "expand everything", { 'E' }, .act_with = refold_all, INT32_MAX },
	{ "collapse everything", { 'C' }, .act_with = refold_all, 0 },
	{ 0 }
};
