#include "util/path/steps.h"

#include "util/path/shares.h"

/* Less than an even share of the path, divided by this, is not worth a step. */
#define SMALLNESS 8

/* Consecutive pieces of one task, or else one long sleep. */
struct path_run {
	size_t first, end;
	uint64_t length;
	bool is_sleep;
};

struct path_runs {
	VECTOR(struct path_run) list;
};

static bool is_same_task(const struct path_piece *a, const struct path_piece *b)
{
	return a->life == b->life && a->piece->comm->text == b->piece->comm->text;
}

static bool is_long_sleep(const struct path_piece *part, uint64_t least)
{
	const enum activity activity = part->piece->activity;

	return (activity == ACTIVITY_BLOCKED || activity == ACTIVITY_UNKNOWN) &&
	       part->end - part->start >= least;
}

static struct path_runs find_long_runs(const struct critical_path *path, uint64_t least)
{
	const struct path_piece *pieces = path->pieces.items;
	const uint64_t least_sleep = least * (SMALLNESS / 2);
	struct path_runs runs = { 0 };

	for (size_t first = 0, end = 1; first < path->pieces.count; first = end++) {
		const bool is_sleep = is_long_sleep(&pieces[first], least_sleep);

		while (!is_sleep && end < path->pieces.count &&
		       is_same_task(&pieces[first], &pieces[end]) &&
		       !is_long_sleep(&pieces[end], least_sleep))
			end++;

		const uint64_t length = pieces[end - 1].end - pieces[first].start;

		if (length >= least)
			vector_push(&runs.list, (struct path_run){ first, end, length, is_sleep });
	}
	return runs;
}

struct step_ends {
	VECTOR(size_t) list; /* places in the path */
};

/* Runs shorter than `shortest` are merged, and a gap shorter than `least` joins the next step. */
static void cut_steps(struct step_ends *ends, const struct critical_path *path,
		      const struct path_runs *runs, uint64_t shortest, uint64_t least)
{
	const struct path_piece *pieces = path->pieces.items;
	const struct path_run *previous = NULL;
	uint64_t covered = path->graph.span.start;

	ends->list.count = 0;
	vector_for_each(run, &runs->list) {
		if (run->length < shortest)
			continue;
		if (pieces[run->first].start - covered >= least)
			vector_push(&ends->list, run->first);
		else if (previous && !previous->is_sleep && !run->is_sleep &&
			 is_same_task(&pieces[previous->first], &pieces[run->first]))
			ends->list.count--;
		vector_push(&ends->list, run->end);
		covered = pieces[run->end - 1].end;
		previous = run;
	}
	if (previous && path->graph.span.end - covered < least)
		ends->list.count--;
	vector_push(&ends->list, path->pieces.count);
}

static struct step_ends choose_steps(const struct critical_path *path, size_t most)
{
	const uint64_t least = MAX(path_length(path) / most / SMALLNESS, 1);
	AUTO_VECTOR struct path_runs runs = find_long_runs(path, least);
	AUTO_VECTOR VECTOR(uint64_t) lengths = { 0 };
	struct step_ends ends = { 0 };

	vector_for_each(run, &runs.list)
		vector_push(&lengths, run->length);
	vector_sort(&lengths, compare_u64);
	vector_for_each(shortest, &lengths) {
		cut_steps(&ends, path, &runs, *shortest, least);
		if (ends.list.count <= most)
			return ends;
	}
	ends.list.count = 0;
	vector_push(&ends.list, path->pieces.count);
	return ends;
}

static uint64_t time_in_state(const struct path_step *step, enum activity state)
{
	return step->spent[state] +
	       (state == ACTIVITY_RUNNING ? step->spent[ACTIVITY_UNSAMPLED] : 0);
}

static void find_main_task(struct path_step *step, const struct path_piece *first,
			   const struct path_piece *end)
{
	AUTO_PATH_SHARES struct path_shares images = { 0 }, tasks = { 0 };

	for (const struct path_piece *part = first; part < end; part++) {
		step->spent[part->piece->activity] += part->end - part->start;
		path_shares_add(&images, part->piece->comm->text, part->life, part);
	}
	path_shares_sort(&images);
	vector_for_each(image, &images.list) {
		if (image == images.list.items)
			step->task = (*image)->longest;
		if ((*image)->life == step->task->life)
			step->task_time += (*image)->time;
		path_shares_add(&tasks, "", (*image)->life, (*image)->longest);
	}
	step->tasks = tasks.list.count;
}

static void find_main_activity(struct path_step *step, const struct path_piece *first,
			       const struct path_piece *end, struct main_functions *functions)
{
	AUTO_PATH_SHARES struct path_shares places = { 0 };

	for (enum activity state = 0; state < ACTIVITIES; state++) {
		if (time_in_state(step, state) > step->activity_time) {
			step->activity = state;
			step->activity_time = time_in_state(step, state);
		}
	}
	for (const struct path_piece *part = first; part < end; part++) {
		if (piece_state(part->piece) == step->activity)
			path_shares_add(&places,
					main_function_of(functions, part->piece->stack) ?: "", NULL,
					part);
	}
	path_shares_sort(&places);
	if (!places.list.count)
		return;

	const struct path_share *place = places.list.items[0];

	step->function = *place->name ? place->name : NULL;
	step->function_time = place->time;
	step->woken_by = place->longest->piece->woken_by;
}

static void count_busy_cpus(struct path_step *step, const struct path_graph *graph)
{
	double busy = 0, own = 0;

	vector_for_each(cpu, &graph->timeline->cpus) {
		for (size_t i = slices_first_after(cpu, step->start); i < cpu->list.count; i++) {
			const struct slice slice = slices_at(cpu, i);
			const struct life *life = graph->of_task[slice.task->index];
			const double time =
				(double)overlap_of(slice.start, slice.end, step->start, step->end);

			if (slice.start >= step->end)
				break;
			busy += task_is_idle(slice.task) ? 0 : time;
			own += life && life->is_member ? time : 0;
		}
	}
	step->busy_cpus = busy / (double)(step->end - step->start);
	step->own_cpus = own / (double)(step->end - step->start);
}

void path_steps_find(struct path_steps *steps, const struct critical_path *path, size_t most)
{
	AUTO_VECTOR struct step_ends ends = choose_steps(path, most);
	AUTO_VECTOR struct main_functions functions = { 0 };
	const struct path_piece *first = path->pieces.items;

	vector_for_each(place, &ends.list) {
		const struct path_piece *end = path->pieces.items + *place;
		struct path_step step = { first->start, end[-1].end };

		find_main_task(&step, first, end);
		find_main_activity(&step, first, end, &functions);
		count_busy_cpus(&step, &path->graph);
		vector_push(&steps->list, step);
		first = end;
	}
}
