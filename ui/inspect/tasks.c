#include "ui/inspect/tasks.h"

#include "ui/inspect/record-text.h"
#include "ui/text/units.h"
#include "util/base/table.h"

/* Without a limit, a long line of descent would take the square of its length to show. */
#define DEEPEST_INDENT 200
#define DETAIL_INDENT 32

struct task_node {
	const struct thread *thread;
	struct task_node *parent, *first_child, *next_sibling;
	unsigned depth;
};

static int compare_tids(const void *a, const void *b)
{
	const struct thread *first = (*(struct task_node *const *)a)->thread;
	const struct thread *second = (*(struct task_node *const *)b)->thread;

	return COMPARE(first->tid, second->tid) ?: COMPARE(first->index, second->index);
}

/* A parent is the last thread with its tid before the child, so there can be no cycle. */
static void find_parents(struct task_node *root, size_t count)
{
	CLEANUP(table_deinit) struct table latest = { 0 };

	for (struct task_node *node = root + 1; node <= root + count; node++) {
		const uint32_t tid = (uint32_t)node->thread->tid;

		if (node->thread->parent_tid >= 0)
			node->parent = table_get(&latest, (uint32_t)node->thread->parent_tid);
		node->parent = node->parent ?: root;
		node->depth = node->parent == root ? 0 : node->parent->depth + 1;
		table_remove(&latest, tid, table_get(&latest, tid));
		table_add(&latest, tid, node);
	}
}

/* The first node is the root, which has no thread. Children are in order of tid. */
static struct task_node *build_tree(const struct machine *machine)
{
	const size_t count = machine->threads.count;
	struct task_node *root = xcalloc(count + 1, sizeof(*root));
	AUTO_VECTOR VECTOR(struct task_node *) by_tid = { 0 };

	for (size_t i = 0; i < count; i++) {
		root[i + 1].thread = machine->threads.items[i];
		vector_push(&by_tid, &root[i + 1]);
	}
	find_parents(root, count);
	vector_sort(&by_tid, compare_tids);
	while (by_tid.count) {
		struct task_node *node = by_tid.items[--by_tid.count];

		node->next_sibling = node->parent->first_child;
		node->parent->first_child = node;
	}
	return root;
}

static const struct task_node *next_node(const struct task_node *node)
{
	if (node->first_child)
		return node->first_child;
	while (node && !node->next_sibling)
		node = node->parent;
	return node ? node->next_sibling : NULL;
}

static const struct map *next_map(const struct thread *thread, const struct map *map)
{
	return maps_at_or_after(&thread->process->maps, map ? map->end : 0);
}

static void add_map(struct strbuf *out, const struct map *map, unsigned indent)
{
	strbuf_addf(out, "%*s%" PRIx64 "-%" PRIx64 " ", (int)indent, "", map->start, map->end);
	add_protection(out, map->protection, map->flags);
	strbuf_addf(out, " %08" PRIx64 " %" PRIu64 " %s\n", map->page_offset, map->file.inode,
		    map->dso->name);
}

/* A time of 0 was not recorded. */
struct name_span {
	const char *name;
	uint64_t start, end;
};

struct name_spans {
	VECTOR(struct name_span) list; /* the latest first */
};

static struct name_spans names_of(const struct thread *thread)
{
	struct name_spans spans = { 0 };
	uint64_t end = thread->exited ? thread->exit_time : 0;

	for (const struct comm *comm = thread->comm; comm; comm = comm->previous) {
		vector_push(&spans.list, (struct name_span){ comm->text, comm->start_time, end });
		end = comm->start_time;
	}
	return spans;
}

static void add_time(struct strbuf *out, uint64_t time)
{
	if (time)
		add_seconds(out, time, 6, 0);
	else
		strbuf_add_char(out, '?');
}

static void add_names(struct strbuf *out, const struct thread *thread, unsigned indent)
{
	struct name_spans spans = names_of(thread);

	while (spans.list.count) {
		const struct name_span *span = &spans.list.items[--spans.list.count];

		strbuf_addf(out, "%-*s%s from ", (int)indent, "#", span->name);
		add_time(out, span->start);
		strbuf_add_text(out, " to ");
		add_time(out, span->end);
		strbuf_add_char(out, '\n');
	}
	vector_deinit(&spans.list);
}

void tasks_show(struct output *output, const struct machine *machine, bool with_maps,
		bool with_names)
{
	AUTO_FREE struct task_node *root = build_tree(machine);

	strbuf_add_text(&output->text, "#      pid      tid     ppid  comm\n");
	for (const struct task_node *node = root;
	     (node = next_node(node)) && output_drain(output);) {
		const struct thread *thread = node->thread;
		const unsigned indent = MIN(node->depth, DEEPEST_INDENT);

		strbuf_addf(&output->text, "  %8d %8d %8d |%*s%s\n", thread->pid, thread->tid,
			    thread->parent_tid, (int)indent, "", thread->comm->text);
		if (with_names)
			add_names(&output->text, thread, DETAIL_INDENT + indent);
		for (const struct map *map = NULL; with_maps && (map = next_map(thread, map));)
			add_map(&output->text, map, DETAIL_INDENT + indent);
	}
}

static struct json_object *maps_json(const struct thread *thread)
{
	struct json_object *maps = json_new_array();

	for (const struct map *map = NULL; (map = next_map(thread, map));) {
		struct json_object *row = json_new_object();
		AUTO_STRBUF struct strbuf protection = { 0 };

		add_protection(&protection, map->protection, map->flags);
		json_set(row, "start", json_address(map->start));
		json_set(row, "end", json_address(map->end));
		json_set(row, "protection", json_text(strbuf_text(&protection)));
		json_set(row, "offset", json_address(map->page_offset));
		json_set(row, "inode", json_unsigned(map->file.inode));
		json_set(row, "dso", json_text(map->dso->name));
		json_push(maps, row);
	}
	return maps;
}

static struct json_object *names_json(const struct thread *thread)
{
	struct name_spans spans = names_of(thread);
	struct json_object *names = json_new_array();

	while (spans.list.count) {
		const struct name_span *span = &spans.list.items[--spans.list.count];
		struct json_object *row = json_new_object();

		json_set(row, "comm", json_text(span->name));
		json_set(row, "start_ns", span->start ? json_unsigned(span->start) : NULL);
		json_set(row, "end_ns", span->end ? json_unsigned(span->end) : NULL);
		json_push(names, row);
	}
	vector_deinit(&spans.list);
	return names;
}

void tasks_write_json(struct json_writer *writer, const struct machine *machine, bool with_maps,
		      bool with_names)
{
	AUTO_FREE struct task_node *root = build_tree(machine);

	json_begin_array(writer, "tasks");
	for (const struct task_node *node = root; (node = next_node(node));) {
		struct json_object *row = json_new_object();

		json_set(row, "pid", json_signed(node->thread->pid));
		json_set(row, "tid", json_signed(node->thread->tid));
		json_set(row, "ppid", json_signed(node->thread->parent_tid));
		json_set(row, "comm", json_text(node->thread->comm->text));
		json_set(row, "depth", json_unsigned(node->depth));
		if (with_names)
			json_set(row, "names", names_json(node->thread));
		if (with_maps)
			json_set(row, "maps", maps_json(node->thread));
		json_write(writer, NULL, row);
	}
	json_end(writer);
}
