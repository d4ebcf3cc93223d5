#include "util/path/graph.h"

#include "util/path/pieces.h"

/* A task that runs no longer than this after a wake-up, and then dies, was exiting. */
#define LONGEST_EXIT (2 * NS_PER_MS)

struct life *path_graph_life(struct path_graph *graph, const struct sched_task *task)
{
	struct life **life = &graph->of_task[task->index];

	if (UNLIKELY(!*life)) {
		*life = NEW(struct life);
		(*life)->task = task;
		(*life)->index = (uint32_t)graph->lives.count;
		vector_push(&graph->lives, *life);
	}
	return *life;
}

/* Parents come before their children in the timeline. */
static bool is_member(const struct path_graph *graph, const struct task_history *history)
{
	const struct sched_task *task = history->task, *chosen = graph->span.task;

	if (task_is_idle(task))
		return false;
	if (task == chosen || (task->pid > 0 && task->pid == chosen->pid) ||
	    (graph->span.is_command && task_in_workload(task)))
		return true;

	const struct wakeup birth = history_birth(history);

	return birth.time && graph->of_task[birth.waker->index];
}

static void find_exit(struct life *life, uint64_t span_end)
{
	const struct sched_task *task = life->task;
	uint64_t left = LONGEST_EXIT;

	life->ended = life->exiting_from = life->end;
	life->has_ended =
		life->pieces.count &&
		((task->activity == TASK_DEAD && task->since <= span_end) ||
		 (task->thread && task->thread->exited && task->thread->exit_time <= span_end));
	for (size_t place = life->has_ended ? life->pieces.count : 0; left && place--;) {
		const struct piece *piece = &life->pieces.items[place];
		const uint64_t length = life->exiting_from - piece->start;

		if (piece->activity == ACTIVITY_BLOCKED || piece->has_waker)
			return;
		life->exiting_from -= piece_is_running(piece) ? MIN(length, left) : length;
		left -= piece_is_running(piece) ? MIN(length, left) : 0;
	}
}

/*
 * False if the life does not hold that time, or seems to have been waiting for a task itself. So
 * every link leads further back in time, whatever the recording says, and none form a circle.
 */
static bool find_place(const struct life *life, uint64_t time, uint32_t *place)
{
	const uint32_t before = life_pieces_before(life, time);

	*place = before - 1;
	return before && time <= life->end && !life->pieces.items[*place].has_waker;
}

/* A life whose parent cannot be followed begins with the span, in an unknown way. */
static void check_parent(struct life *life, uint64_t span_start)
{
	if (!life->pieces.count || life_start(life) == span_start ||
	    (life->parent.life &&
	     find_place(life->parent.life, life_start(life), &life->parent.place)))
		return;

	const struct piece unknown = { span_start, .comm = life->pieces.items[0].comm, .cpu = -1,
				       .activity = ACTIVITY_UNKNOWN };

	life->parent.life = NULL;
	vector_add(&life->pieces);
	memmove(life->pieces.items + 1, life->pieces.items,
		(life->pieces.count - 1) * sizeof(unknown));
	life->pieces.items[0] = unknown;
}

static void link_wakers(struct path_graph *graph, struct life *life)
{
	for (size_t place = 0; place < life->pieces.count; place++) {
		struct piece *piece = &life->pieces.items[place];

		if (!piece->waker)
			continue;

		struct life *waker = graph->lives.items[piece->waker->index];
		const uint64_t time = piece_end(life, place);

		if (!find_place(waker, time, &piece->waker_place)) {
			piece->waker = NULL;
			piece->activity = ACTIVITY_UNKNOWN;
		} else if (waker->parent.life == life && waker->has_ended &&
			   time >= waker->exiting_from && !piece->is_uninterruptible) {
			piece->ends_with_child = true;
			waker->ended = MIN(waker->ended, time);
		}
	}
}

static void link_parent(struct path_graph *graph, struct life *life)
{
	if (!life->pieces.count)
		life->parent.life = NULL;
	if (!life->parent.life)
		return;

	struct life *parent = graph->lives.items[life->parent.life->index];

	life->parent.place = life_pieces_before(parent, life_start(life)) - 1;
	if (!life->has_ended)
		return;
	life->ended_place = life_pieces_before(life, life->ended) - 1;
	vector_push(&parent->children, life);
}

static int compare_endings(const void *left, const void *right)
{
	const struct life *a = *(const struct life *const *)left;
	const struct life *b = *(const struct life *const *)right;

	return COMPARE(a->ended, b->ended) ?: COMPARE(a->index, b->index);
}

void path_graph_init(struct path_graph *graph, const struct timeline *timeline,
		     const struct path_span *span)
{
	*graph = (struct path_graph){ timeline, *span };
	graph->of_task = xcalloc(timeline->history.count, sizeof(struct life *));
	path_graph_life(graph, span->task);
	vector_for_each(history, &timeline->history) {
		if (is_member(graph, history))
			path_graph_life(graph, history->task)->is_member = true;
	}
	/* Filling one life may add others. */
	for (size_t i = 0; i < graph->lives.count; i++) {
		life_fill(graph->lives.items[i], graph);
		find_exit(graph->lives.items[i], span->end);
	}
	vector_for_each(life, &graph->lives)
		check_parent(*life, span->start);
	vector_for_each(life, &graph->lives)
		link_wakers(graph, *life);
	vector_for_each(life, &graph->lives)
		link_parent(graph, *life);
	vector_for_each(life, &graph->lives)
		vector_sort(&(*life)->children, compare_endings);
}

void path_graph_deinit(struct path_graph *graph)
{
	vector_for_each(life, &graph->lives) {
		vector_deinit(&(*life)->pieces);
		vector_deinit(&(*life)->children);
		free(*life);
	}
	vector_deinit(&graph->lives);
	free(TAKE(graph->of_task));
	sites_deinit(&graph->sites);
}
