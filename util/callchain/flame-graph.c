#include "util/callchain/flame-graph.h"

#define STEPS_PER_PROGRESS 4096

static struct flame_box *add_box(struct flame_graph *graph, const struct flame_box *parent,
				 const struct function *function)
{
	struct flame_box *box = ARENA_NEW(&graph->arena, struct flame_box);

	box->function = function;
	box->parent = parent;
	if (parent) {
		box->depth = parent->depth + 1;
		box->index = (uint32_t)graph->children.count + 1;
	}
	if (box->depth == graph->levels.count)
		vector_add(&graph->levels);
	vector_push(&graph->levels.items[box->depth].boxes, box);
	return box;
}

void flame_graph_init(struct flame_graph *graph)
{
	*graph = (struct flame_graph){ 0 };
	graph->root = add_box(graph, NULL, functions_of_label(&graph->functions, "all"));
}

void flame_graph_deinit(struct flame_graph *graph)
{
	vector_for_each(level, &graph->levels)
		vector_deinit(&level->boxes);
	vector_deinit(&graph->levels);
	table_deinit(&graph->children);
	functions_deinit(&graph->functions);
	arena_deinit(&graph->arena);
}

static struct flame_box *child_of(struct flame_graph *graph, const struct flame_box *parent,
				  const struct function *function)
{
	const uint64_t key = (uint64_t)parent->index << 32 | function->index;
	struct flame_box *child = table_get(&graph->children, key);

	if (!child) {
		child = add_box(graph, parent, function);
		table_add(&graph->children, key, child);
	}
	return child;
}

const struct flame_box *flame_graph_add(struct flame_graph *graph, const struct function_path *path,
					uint64_t weight)
{
	struct flame_box *box = graph->root;

	/* Boxes must nest, so absurd periods may not wrap the total round. */
	weight = MIN(weight, UINT64_MAX - box->weight);
	if (!weight)
		return NULL;
	box->weight += weight;
	vector_for_each(step, &path->steps) {
		box = child_of(graph, box, *step);
		box->weight += weight;
	}
	return box;
}

static int compare_siblings(const void *left, const void *right)
{
	return function_compare((*(struct flame_box *const *)left)->function,
				(*(struct flame_box *const *)right)->function);
}

/* Boxes are chained to their parents, so that only siblings need sorting. All is by box index. */
struct box_placing {
	struct flame_box **first_child, **next_sibling;
	const struct progress *progress;
	size_t done, total;
};

static struct error *count_step(struct box_placing *work)
{
	if (work->done++ % STEPS_PER_PROGRESS)
		return NULL;
	return progress_update(work->progress, "Laying out", work->done, work->total);
}

static void place_children(const struct box_placing *work, const struct flame_box *parent,
			   struct flame_level *level)
{
	const size_t first = level->boxes.count;
	uint64_t start = parent->start;

	for (struct flame_box *box = work->first_child[parent->index]; box;
	     box = work->next_sibling[box->index])
		vector_push(&level->boxes, box);
	if (level->boxes.count - first > 1)
		qsort(level->boxes.items + first, level->boxes.count - first,
		      sizeof(struct flame_box *), compare_siblings);
	for (size_t i = first; i < level->boxes.count; i++) {
		level->boxes.items[i]->start = start;
		start += level->boxes.items[i]->weight;
	}
}

static struct error *lay_out_level(struct box_placing *work, const struct flame_level *above,
				   struct flame_level *level)
{
	/* From the last, so that siblings are chained in the order in which they came. */
	while (level->boxes.count) {
		struct flame_box *box = level->boxes.items[--level->boxes.count];

		work->next_sibling[box->index] = work->first_child[box->parent->index];
		work->first_child[box->parent->index] = box;
		TRY(count_step(work));
	}
	vector_for_each(parent, &above->boxes) {
		place_children(work, *parent, level);
		TRY(count_step(work));
	}
	return NULL;
}

struct error *flame_graph_lay_out(struct flame_graph *graph, const struct progress *progress)
{
	const size_t count = graph->children.count + 1;
	AUTO_FREE struct flame_box **links = xcalloc(2 * count, sizeof(struct flame_box *));
	struct box_placing work = { links, links + count, progress, .total = 2 * count };

	table_deinit(&graph->children);
	for (size_t depth = 1; depth < graph->levels.count; depth++)
		TRY(lay_out_level(&work, &graph->levels.items[depth - 1],
				  &graph->levels.items[depth]));
	return NULL;
}

size_t flame_level_seek(const struct flame_level *level, uint64_t position)
{
	size_t low = 0, high = level->boxes.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		const struct flame_box *box = level->boxes.items[middle];

		if (box->start + box->weight > position)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

unsigned flame_box_shade(const struct flame_box *box, unsigned shades)
{
	return (unsigned)(hash_text(box->function->name) % shades);
}

static uint64_t hash_name(const struct flame_box *box)
{
	return hash_pair(hash_text(box->function->name), box->function->kind);
}

struct flame_place flame_box_place(const struct flame_box *box)
{
	struct flame_place place = { 0 };

	for (; box->parent; box = box->parent)
		vector_push(&place.names, hash_name(box));
	return place;
}

static const struct flame_box *child_named(const struct flame_graph *graph,
					   const struct flame_box *parent, uint64_t name)
{
	if (parent->depth + 1 == graph->levels.count)
		return NULL;

	const struct flame_level *level = &graph->levels.items[parent->depth + 1];

	for (size_t i = flame_level_seek(level, parent->start);
	     i < level->boxes.count && level->boxes.items[i]->parent == parent; i++) {
		if (hash_name(level->boxes.items[i]) == name)
			return level->boxes.items[i];
	}
	return NULL;
}

const struct flame_box *flame_graph_find(const struct flame_graph *graph,
					 const struct flame_place *place)
{
	const struct flame_box *box = graph->root, *child;

	for (size_t i = place->names.count;
	     i-- && (child = child_named(graph, box, place->names.items[i]));)
		box = child;
	return box;
}
