#include "util/path/path.h"

#define UNKNOWN_PERCENT_TO_NOTE 1

/* Where the walk stands: at `time`, after so many of a life's pieces. */
struct walk_position {
	const struct life *life;
	uint32_t before;
	uint64_t time;
};

struct path_walk {
	struct walk_position at;
	/* The starts of the sleeps that outsiders are explaining, the latest last. */
	VECTOR(struct walk_position) returns;
};

static uint64_t earliest_time(const struct path_walk *walk)
{
	return walk->returns.count ? vector_last(&walk->returns)->time : 0;
}

static void cross_to(struct path_walk *walk, const struct life *life, uint32_t place)
{
	if (life->is_member)
		walk->returns.count = 0;
	walk->at.life = life;
	walk->at.before = place + 1;
}

static void take_piece(struct critical_path *path, struct path_walk *walk)
{
	struct walk_position *at = &walk->at;
	const struct piece *piece = &at->life->pieces.items[--at->before];
	const uint64_t start = MAX(piece->start, earliest_time(walk));

	if (piece->waker) {
		/* What a server did before it was asked is not what its client waited for. */
		vector_push(&walk->returns, (struct walk_position){ at->life, at->before, start });
		cross_to(walk, piece->waker, piece->waker_place);
		return;
	}
	vector_push(&path->pieces, (struct path_piece){ start, at->time, at->life, piece });
	path->spent[piece->activity] += at->time - start;
	path->sampled_later += piece->has_later_sample ? at->time - start : 0;
	at->time = start;
}

static void reverse_pieces(struct critical_path *path)
{
	struct path_piece *pieces = path->pieces.items;

	for (size_t low = 0, high = path->pieces.count; low + 1 < high; low++, high--) {
		const struct path_piece later = pieces[low];

		pieces[low] = pieces[high - 1];
		pieces[high - 1] = later;
	}
}

void critical_path_find(struct critical_path *path, const struct timeline *timeline,
			const struct path_span *span)
{
	*path = (struct critical_path){ 0 };
	path_graph_init(&path->graph, timeline, span);

	const struct life *last = path->graph.lives.items[0];
	struct path_walk walk = { { last, (uint32_t)last->pieces.count, span->end } };

	while (walk.at.time > span->start) {
		const struct life_point *parent = &walk.at.life->parent;

		if (walk.at.time == earliest_time(&walk))
			walk.at = walk.returns.items[--walk.returns.count];
		else if (walk.at.before)
			take_piece(path, &walk);
		else
			cross_to(&walk, parent->life, parent->place);
	}
	vector_deinit(&walk.returns);
	reverse_pieces(path);
}

void critical_path_deinit(struct critical_path *path)
{
	path_graph_deinit(&path->graph);
	vector_deinit(&path->pieces);
}

struct error *critical_path_read(struct critical_path *path, struct timeline *timeline,
				 struct session *session, const struct stack_options *stacks,
				 const struct filter *filter)
{
	struct path_span span;

	TRY(timeline_read_for(timeline, session, stacks, filter));
	if (!timeline->stacks)
		timeline->stacks = stacks_create(session, stacks);
	TRY(path_span_choose(&span, timeline, filter));
	critical_path_find(path, timeline, &span);

	const double unknown = percent_of(path->spent[ACTIVITY_UNKNOWN], path_length(path));

	if (unknown >= UNKNOWN_PERCENT_TO_NOTE)
		notes_add(
			session->notes, NOTE_INCOMPLETE,
			"%.0f%% of the critical path is unknown, since events or wake-ups are missing; what comes before such a piece may be wrong",
			unknown);
	return NULL;
}

bool critical_path_of_command(struct critical_path *path, const struct timeline *timeline)
{
	struct path_span span;
	struct error *error = path_span_choose(&span, timeline, &(const struct filter){ 0 });

	if (error) {
		error_free(error);
		return false;
	}
	critical_path_find(path, timeline, &span);
	return true;
}

const struct path_piece *path_piece_at(const struct critical_path *path, uint64_t time)
{
	return time < path->graph.span.end ? vector_floor(&path->pieces, start, time) : NULL;
}

const char *path_command_line(const struct critical_path *path, const struct path_piece *piece)
{
	const struct machine *machine = &path->graph.timeline->scheduler->session->machine;
	const struct thread *thread = piece->life->task->thread;

	if (!thread)
		return NULL;

	const struct task_note_list *execs =
		task_notes_on(&machine->task_notes, TASK_NOTE_COMMAND, (uint32_t)thread->pid);
	const struct task_note *exec = vector_floor(&execs->list, time, piece->end - 1);
	const struct thread *leader = machine_find_thread(machine, thread->pid);

	if (thread->pid == thread->tid || !leader || leader->process != thread->process)
		leader = thread;
	/* An earlier one was by another process with this pid. */
	return exec && exec->time >= leader->start_time && *exec->object ? exec->object : NULL;
}
