#include "ui/tui/flame-view.h"

#include "ui/tui/view-loop.h"
#include "util/base/text.h"
#include "util/callchain/short-names.h"

#include <math.h>

/* A row is a level of the graph, so the core's cursor follows the selected box's depth. */
struct flame_view {
	struct view view;
	const struct flame_graph *graph;
	const char *title;
	const struct flame_box *zoomed, *selected;
	VECTOR(const struct flame_box *) earlier_zooms;
	VECTOR(const struct flame_box *) matches; /* the widest first; none is inside another */
	size_t match;
	flame_renewal *renew;
};

static struct flame_view *flame_of(const struct view *view)
{
	return CONTAINER_OF(view, struct flame_view, view);
}

static uint64_t end_of(const struct flame_box *box)
{
	return box->start + box->weight;
}

static bool contains(const struct flame_box *outer, const struct flame_box *inner)
{
	return outer->depth <= inner->depth && outer->start <= inner->start &&
	       end_of(inner) <= end_of(outer);
}

static int column_of(const struct flame_view *flame, uint64_t position)
{
	const struct flame_box *zoomed = flame->zoomed;
	const uint64_t offset = MIN(MAX(position, zoomed->start), end_of(zoomed)) - zoomed->start;

	return (int)lround(percent_of(offset, zoomed->weight) / 100 * flame->view.first_row.width);
}

/* The box drawn in a cell is the one under its middle. NULL in a gap. */
static const struct flame_box *box_at(const struct flame_view *flame, size_t depth, int column)
{
	const struct flame_level *level = &flame->graph->levels.items[depth];
	const double share = (column + 0.5) / flame->view.first_row.width;
	const uint64_t position =
		flame->zoomed->start + (uint64_t)(share * (double)flame->zoomed->weight);
	const size_t place = flame_level_seek(level, position);

	if (place == level->boxes.count || level->boxes.items[place]->start > position)
		return NULL;
	return level->boxes.items[place];
}

static enum style style_of(struct flame_view *flame, const struct flame_box *box)
{
	static const enum style first_shades[] = {
		[FUNCTION_USER] = STYLE_FLAME_USER,
		[FUNCTION_KERNEL] = STYLE_FLAME_KERNEL,
		[FUNCTION_INLINED] = STYLE_FLAME_INLINED,
		[FUNCTION_JIT] = STYLE_FLAME_JIT,
	};

	if (box == flame->selected)
		return STYLE_SELECTED;
	if (box->parent && view_matches(&flame->view, box->function->name))
		return STYLE_MATCH;
	if (box->function->kind == FUNCTION_LABEL)
		return STYLE_NEUTRAL_BOX;
	return first_shades[box->function->kind] + flame_box_shade(box, FLAME_SHADES);
}

static void draw_row_of_boxes(struct view *view, size_t depth, struct strip strip)
{
	struct flame_view *flame = flame_of(view);
	const struct flame_box *selected = flame->selected;

	for (int column = 0, end; column < strip.width; column = end) {
		const struct flame_box *box = box_at(flame, depth, column);

		for (end = column + 1; end < strip.width && box_at(flame, depth, end) == box;)
			end++;
		if (box)
			draw_box(strip_part(strip, column, end - column), style_of(flame, box),
				 text_width(box->function->name) < end - column
					 ? box->function->name
					 : name_unqualified(box->function->name));
	}

	/* The selection shows even where it is narrower than a cell. */
	const int left = column_of(flame, selected->start);

	if (selected->depth == depth && left == column_of(flame, end_of(selected)))
		draw_box(strip_part(strip, MIN(left, strip.width - 1), 1), STYLE_SELECTED, "");
}

static size_t row_count(const struct view *view)
{
	return flame_of(view)->graph->root->weight ? flame_of(view)->graph->levels.count : 0;
}

static void add_title(struct view *view, struct strbuf *out)
{
	const struct flame_view *flame = flame_of(view);
	uint64_t matched = 0;

	strbuf_add_text(out, "Flame graph");
	vector_for_each(match, &flame->matches)
		matched += (*match)->weight;
	if (view->pattern.length)
		strbuf_addf(out, ", '%s' matches %.2f%%", strbuf_text(&view->pattern),
			    percent_of(matched, flame->graph->root->weight));
	if (flame->zoomed->parent)
		strbuf_addf(out, ", zoomed into %s", flame->zoomed->function->name);
	strbuf_addf(out, ": %s", flame->title);
}

static void add_details(struct view *view, struct strbuf *out)
{
	const struct flame_view *flame = flame_of(view);
	const struct function *function = flame->selected->function;

	strbuf_addf(out, "%.2f%% %s",
		    percent_of(flame->selected->weight, flame->graph->root->weight),
		    function->name);
	if (function->dso)
		strbuf_addf(out, " (%s, %s)", function_kind_name(function->kind),
			    function->dso->short_name);
}

static void select_box(struct flame_view *flame, const struct flame_box *box)
{
	while (!contains(flame->zoomed, box) && !contains(box, flame->zoomed))
		flame->zoomed = flame->earlier_zooms.items[--flame->earlier_zooms.count];
	flame->selected = box;
	flame->view.cursor = box->depth;
}

/* NULL if it calls nothing. Above the zoomed box, the child is the one on the way to it. */
static const struct flame_box *heaviest_child(const struct flame_view *flame,
					      const struct flame_box *parent)
{
	const struct flame_box *span =
		parent->depth < flame->zoomed->depth ? flame->zoomed : parent;
	const struct flame_box *heaviest = NULL;

	if (parent->depth + 1 == flame->graph->levels.count)
		return NULL;

	const struct flame_level *level = &flame->graph->levels.items[parent->depth + 1];

	for (size_t i = flame_level_seek(level, span->start);
	     i < level->boxes.count && level->boxes.items[i]->start < end_of(span); i++) {
		if (!heaviest || level->boxes.items[i]->weight > heaviest->weight)
			heaviest = level->boxes.items[i];
	}
	return heaviest;
}

/* The core has moved the cursor: the selection follows it as far as it can. */
static void follow_cursor(struct view *view)
{
	struct flame_view *flame = flame_of(view);
	const struct flame_box *box = flame->selected, *child;

	while (box->depth > view->cursor)
		box = box->parent;
	while (box->depth < view->cursor && (child = heaviest_child(flame, box)))
		box = child;
	select_box(flame, box);
}

/* Steps over boxes that are too narrow to be seen. */
static void move_sideways(struct view *view, int step)
{
	struct flame_view *flame = flame_of(view);
	const struct flame_box *from = flame->selected;

	for (int column = step > 0 ? column_of(flame, end_of(from))
				   : column_of(flame, from->start) - 1;
	     column >= 0 && column < view->first_row.width; column += step) {
		const struct flame_box *box = box_at(flame, from->depth, column);

		if (box && box != from) {
			select_box(flame, box);
			return;
		}
	}
}

static void zoom_in(struct view *view)
{
	struct flame_view *flame = flame_of(view);

	if (flame->selected == flame->zoomed)
		return;
	vector_push(&flame->earlier_zooms, flame->zoomed);
	flame->zoomed = flame->selected;
}

static bool zoom_out(struct view *view)
{
	struct flame_view *flame = flame_of(view);

	if (!flame->earlier_zooms.count)
		return false;
	flame->zoomed = flame->earlier_zooms.items[--flame->earlier_zooms.count];
	select_box(flame, flame->selected);
	return true;
}

static void zoom_out_fully(struct view *view)
{
	while (zoom_out(view))
		continue;
}

static void click(struct view *view, size_t depth, int column)
{
	struct flame_view *flame = flame_of(view);
	const struct flame_box *box = box_at(flame, depth, column);

	if (box == flame->selected)
		zoom_in(view);
	else if (box)
		select_box(flame, box);
}

static int compare_places(const void *left, const void *right)
{
	const struct flame_box *a = *(const struct flame_box *const *)left;
	const struct flame_box *b = *(const struct flame_box *const *)right;

	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->depth, b->depth);
}

static int compare_weights(const void *left, const void *right)
{
	const struct flame_box *a = *(const struct flame_box *const *)left;
	const struct flame_box *b = *(const struct flame_box *const *)right;

	return a->weight != b->weight ? COMPARE(b->weight, a->weight) : compare_places(left, right);
}

static void find_matches(struct view *view)
{
	struct flame_view *flame = flame_of(view);
	const struct functions *functions = &flame->graph->functions;
	AUTO_FREE bool *is_match = xcalloc(functions->list.count, sizeof(bool));
	size_t kept = 0;

	vector_for_each(function, &functions->list)
		is_match[(*function)->index] = view_matches(view, (*function)->name);
	flame->matches.count = 0;
	vector_for_each(level, &flame->graph->levels) {
		vector_for_each(box, &level->boxes) {
			if ((*box)->parent && is_match[(*box)->function->index])
				vector_push(&flame->matches, *box);
		}
	}
	vector_sort(&flame->matches, compare_places);
	vector_for_each(match, &flame->matches) {
		if (!kept || !contains(flame->matches.items[kept - 1], *match))
			flame->matches.items[kept++] = *match;
	}
	flame->matches.count = kept;
	vector_sort(&flame->matches, compare_weights);
}

static bool find(struct view *view, int step)
{
	struct flame_view *flame = flame_of(view);
	const size_t count = flame->matches.count;

	if (!count)
		return false;
	flame->match = step ? (flame->match + count + (size_t)step) % count : 0;
	select_box(flame, flame->matches.items[flame->match]);
	return true;
}

static void update(struct view *view)
{
	struct flame_view *flame = flame_of(view);
	AUTO_VECTOR VECTOR(struct flame_place) places = { 0 };

	vector_for_each(zoom, &flame->earlier_zooms)
		vector_push(&places, flame_box_place(*zoom));
	vector_push(&places, flame_box_place(flame->zoomed));

	AUTO_VECTOR struct flame_place selected = flame_box_place(flame->selected);

	flame->graph = flame->renew(view->parent);
	view->closed = !flame->graph;
	flame->earlier_zooms.count = 0;
	flame->zoomed = flame->graph ? flame->graph->root : NULL;
	vector_for_each(place, &places) {
		if (flame->graph) {
			flame->selected = flame_graph_find(flame->graph, place);
			zoom_in(view);
		}
		vector_deinit(&place->names);
	}
	if (!flame->graph)
		return;
	select_box(flame, flame_graph_find(flame->graph, &selected));
	find_matches(view);
}

static void leave(struct view *view)
{
	view->closed = true;
}

static const struct binding bindings[] = {
	{ "zoom into the selected box", { '\n', '+' }, "zoom", zoom_in },
	{ "zoom all the way out", { '0' }, "reset", zoom_out_fully },
	{ "select the next box", { KEY_RIGHT, 'l' }, .act_with = move_sideways, 1 },
	{ "select the previous box", { KEY_LEFT, 'h' }, .act_with = move_sideways, -1 },
	{ "go back to the report", { 'f' }, "report", leave },
	{ 0 }
};

static const struct view_ops ops = {
	.bindings = { bindings },
	.add_title = add_title,
	.row_count = row_count,
	.add_details = add_details,
	.draw_row = draw_row_of_boxes,
	.before_draw = follow_cursor,
	.click = click,
	.pattern_changed = find_matches,
	.find = find,
	.zoom_out = zoom_out,
	.update = update,
};

void flame_view_show(struct view *parent, const struct flame_graph *graph, const char *title,
		     flame_renewal *renew)
{
	struct flame_view flame = { { .ops = &ops }, graph,	  title,
				    graph->root,     graph->root, .renew = renew };

	view_run(&flame.view, parent->browser);
	vector_deinit(&flame.earlier_zooms);
	vector_deinit(&flame.matches);
}
