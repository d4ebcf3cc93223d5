#include "ui/tui/outline-shape.h"

/* A pass over the rows from the first. */
struct row_walk {
	const struct outline_shape *shape;
	const struct outline *outline;
	VECTOR(uint64_t) paths; /* by level: the latest row's */
	struct strbuf name;
};

static void row_walk_deinit(struct row_walk *walk)
{
	vector_deinit(&walk->paths);
	strbuf_deinit(&walk->name);
}

static uint64_t path_of(struct row_walk *walk, const struct outline_row *row)
{
	const uint64_t above = row->level ? *vector_at(&walk->paths, row->level - 1) : 0;

	walk->name.length = 0;
	walk->shape->add_name(walk->outline, row, &walk->name);
	return *vector_at(&walk->paths, row->level) =
		       hash_pair(above, hash_text(strbuf_text(&walk->name)));
}

void outline_shape_take(struct outline_shape *shape, const struct outline *outline)
{
	CLEANUP(row_walk_deinit) struct row_walk walk = { shape, outline };
	const struct view *view = &outline->view;

	shape->cursor = view->cursor;
	for (size_t place = 0; place < outline->rows.list.count; place++) {
		const struct outline_row *row = &outline->rows.list.items[place];

		if (row->is_open)
			table_add(&shape->open, path_of(&walk, row), shape);
		if (place == view->cursor && (place || row->is_open))
			shape->selected = path_of(&walk, row);
	}
}

void outline_shape_deinit(struct outline_shape *shape)
{
	table_deinit(&shape->open);
}

static void add_row(struct row_walk *walk, struct outline *outline, struct outline_row row,
		    struct outline_rows *out, size_t *cursor)
{
	AUTO_VECTOR struct outline_rows children = { 0 };
	const uint64_t path = path_of(walk, &row);

	if (path == walk->shape->selected)
		*cursor = MIN(*cursor, out->list.count);
	if (row.can_open && table_get(&walk->shape->open, path))
		outline->add_children(outline, &row, &children);
	row.is_open = children.list.count;
	vector_push(&out->list, row);
	vector_for_each(child, &children.list) {
		child->level += row.level + 1;
		add_row(walk, outline, *child, out, cursor);
	}
}

void outline_shape_apply(const struct outline_shape *shape, struct outline *outline)
{
	CLEANUP(row_walk_deinit) struct row_walk walk = { shape, outline };
	struct outline_rows rows = { 0 };
	struct view *view = &outline->view;
	size_t cursor = SIZE_MAX;

	if (!shape->selected && !shape->open.count)
		return;
	vector_for_each(row, &outline->rows.list)
		add_row(&walk, outline, *row, &rows, &cursor);
	vector_deinit(&outline->rows.list);
	outline->rows = rows;
	view->cursor = view_row_after(view, cursor == SIZE_MAX ? shape->cursor : cursor, 0);
}
