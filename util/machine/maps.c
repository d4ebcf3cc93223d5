#include "util/machine/maps.h"

#include <bsd/sys/tree.h>

/* Maps in a tree never overlap, so their ends order them. */
struct map_node {
	RB_ENTRY(map_node) link;
	uint64_t end;
	const struct map *map;
};

struct map_tree {
	RB_HEAD(map_nodes, map_node) nodes;
	size_t count, references;
};

static int compare_nodes(const struct map_node *a, const struct map_node *b)
{
	return COMPARE(a->end, b->end);
}

RB_GENERATE_INTERNAL(map_nodes, map_node, link, compare_nodes, UNUSED static)

static void free_subtree(struct map_node *node)
{
	if (!node)
		return;
	free_subtree(RB_LEFT(node, link));
	free_subtree(RB_RIGHT(node, link));
	free(node);
}

void maps_deinit(struct maps *maps)
{
	if (maps->tree && !--maps->tree->references) {
		free_subtree(RB_ROOT(&maps->tree->nodes));
		free(maps->tree);
	}
	*maps = (struct maps){ 0 };
}

void maps_copy(struct maps *to, const struct maps *from)
{
	maps_deinit(to);
	*to = *from;
	if (to->tree)
		to->tree->references++;
}

size_t maps_count(const struct maps *maps)
{
	return maps->tree ? maps->tree->count : 0;
}

static struct map_node *copy_subtree(const struct map_node *node, struct map_node *parent)
{
	if (!node)
		return NULL;

	struct map_node *copy = xmalloc(sizeof(*copy));

	*copy = *node;
	RB_PARENT(copy, link) = parent;
	RB_LEFT(copy, link) = copy_subtree(RB_LEFT(node, link), copy);
	RB_RIGHT(copy, link) = copy_subtree(RB_RIGHT(node, link), copy);
	return copy;
}

static void add_node(struct map_tree *tree, const struct map *map)
{
	struct map_node *node = NEW(struct map_node);

	node->end = map->end;
	node->map = map;
	RB_INSERT(map_nodes, &tree->nodes, node);
	tree->count++;
}

static struct map_tree *tree_to_change(struct maps *maps, struct map_store *store)
{
	struct map_tree *shared = maps->tree;

	maps->version = ++store->last_version;
	if (shared && shared->references == 1)
		return shared;
	maps->tree = NEW(struct map_tree);
	maps->tree->references = 1;
	if (shared) {
		shared->references--;
		maps->tree->count = shared->count;
		RB_ROOT(&maps->tree->nodes) = copy_subtree(RB_ROOT(&shared->nodes), NULL);
	}
	return maps->tree;
}

static struct map_node *node_ending_after(struct map_tree *tree, uint64_t address)
{
	struct map_node key = { .end = address + 1 };

	return tree && key.end ? RB_NFIND(map_nodes, &tree->nodes, &key) : NULL;
}

static void add_part(struct map_tree *tree, struct map_store *store, const struct map *whole,
		     uint64_t start, uint64_t end)
{
	struct map part = map_part(whole, start, end);

	part.serial = ++store->last_serial;
	add_node(tree, arena_copy(&store->arena, &part, sizeof(part)));
}

void maps_remove(struct maps *maps, struct map_store *store, uint64_t start, uint64_t end)
{
	struct map_tree *tree = tree_to_change(maps, store);

	for (struct map_node *node;
	     start < end && (node = node_ending_after(tree, start)) && node->map->start < end;) {
		const struct map *old = node->map;

		RB_REMOVE(map_nodes, &tree->nodes, node);
		free(node);
		tree->count--;
		if (old->start < start)
			add_part(tree, store, old, old->start, start);
		if (old->end > end)
			add_part(tree, store, old, end, old->end);
	}
}

void maps_insert(struct maps *maps, struct map_store *store, const struct map *map)
{
	if (map->start >= map->end)
		return;
	maps_remove(maps, store, map->start, map->end);
	add_part(maps->tree, store, map, map->start, map->end);
}

const struct map *maps_at_or_after(const struct maps *maps, uint64_t address)
{
	const struct map_node *node = node_ending_after(maps->tree, address);

	return node ? node->map : NULL;
}

const struct map *maps_find(const struct maps *maps, uint64_t address)
{
	const struct map *map = maps_at_or_after(maps, address);

	return map && map->start <= address ? map : NULL;
}

const struct map *maps_at_or_before(const struct maps *maps, uint64_t address)
{
	struct map_node *node = node_ending_after(maps->tree, address);

	if (!node && maps->tree)
		node = RB_MAX(map_nodes, &maps->tree->nodes);
	else if (node && node->map->start > address)
		node = RB_PREV(map_nodes, &maps->tree->nodes, node);
	return node ? node->map : NULL;
}
