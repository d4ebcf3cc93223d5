#include "ui/sched/map.h"

#include "ui/sched/json.h"
#include "ui/text/units.h"
#include "util/sched/selection.h"

#define LETTERS 26

struct map_cell {
	const struct sched_task *task; /* NULL if unknown */
	char short_name[3];
	bool has_switched;
};

struct map_task {
	size_t short_name;
	const char *shown_name; /* NULL until a line has said what its short name stands for */
};

/* Under --task-name, as in perf, other tasks get no short name. */
static bool is_anonymous(const struct map_view *view, const struct sched_task *task)
{
	return view->filter->comms.names.count && !selects_task(view->filter, task, task->comm);
}

static void fill_cell(struct map_view *view, struct map_cell *cell, const struct sched_task *task)
{
	cell->task = task;
	strcpy(cell->short_name, ". ");
	if (task_is_idle(task))
		return;
	if (is_anonymous(view, task)) {
		cell->short_name[0] = '-';
		return;
	}

	struct map_task *entry = vector_at(&view->tasks, task->index);

	if (view->holders[entry->short_name] != task) {
		*entry = (struct map_task){ .short_name = view->names_given++ % SHORT_NAMES };
		view->holders[entry->short_name] = task;
	}
	cell->short_name[0] = (char)('A' + entry->short_name % LETTERS);
	cell->short_name[1] = (char)('0' + entry->short_name / LETTERS);
}

static void add_in_colour(struct output *output, const char *text, enum colour colour, bool wanted)
{
	if (wanted)
		output_set_colour(output, colour);
	strbuf_add_text(&output->text, text);
	if (wanted)
		output_set_colour(output, COLOUR_NONE);
}

static void add_cell(const struct map_view *view, int32_t cpu, bool switched)
{
	struct output *output = view->writer.output;
	const struct sched_task *task = view->scheduler->cpus.items[cpu].current;
	/* After lost events, the task that switched in last need not be there any more. */
	const bool is_known =
		task && (size_t)cpu < view->cells.count && view->cells.items[cpu].task == task;
	const bool chosen_cpu = ranges_contain(&view->coloured_cpus, (uint64_t)cpu);
	const bool chosen_task =
		is_known && ranges_contain(&view->coloured_tids, (uint64_t)task->tid);

	add_in_colour(output, switched ? "*" : " ", COLOUR_RED, chosen_cpu);
	add_in_colour(output, is_known ? view->cells.items[cpu].short_name : "  ",
		      chosen_task ? COLOUR_GREEN : COLOUR_RED, chosen_task || chosen_cpu);
	strbuf_add_char(&output->text, ' ');
}

/* Says what a short name stands for, unless a line has said so before. */
static void add_legend(struct map_view *view, const struct map_cell *cell)
{
	const struct sched_task *task = cell->task;

	if (is_anonymous(view, task))
		return;

	const char **shown_name =
		task_is_idle(task) ? &view->idle_name : &view->tasks.items[task->index].shown_name;

	if (*shown_name != task->comm->text)
		strbuf_addf(&view->writer.output->text, "%s => %s:%" PRId32, cell->short_name,
			    task->comm->text, task->tid);
	*shown_name = task->comm->text;
}

static void show_line(struct map_view *view, struct map_cell *cell, const struct sched_wait *wait)
{
	struct strbuf *out = &view->writer.output->text;
	const bool is_new_column = view->compact && !cell->has_switched;

	if (is_new_column)
		vector_push(&view->columns, wait->cpu);
	for (; !view->compact && view->cpus_considered < view->scheduler->cpus.count;
	     view->cpus_considered++) {
		if (selects_cpu(view->filter, (int32_t)view->cpus_considered))
			vector_push(&view->columns, (int32_t)view->cpus_considered);
	}
	strbuf_add_text(out, "  ");
	vector_for_each(cpu, &view->columns)
		add_cell(view, *cpu, *cpu == wait->cpu);
	strbuf_add_text(out, "  ");
	add_seconds(out, wait->end, 6, 12);
	strbuf_add_text(out, " secs ");
	add_legend(view, cell);
	if (is_new_column)
		strbuf_addf(out, " (CPU %" PRId32 ")", wait->cpu);
	strbuf_add_char(out, '\n');
	cell->has_switched = true;
}

static void write_switch(struct json_writer *writer, const struct sched_wait *wait)
{
	struct json_object *entry = json_new_object();

	json_set(entry, "time_ns", json_unsigned(wait->end));
	json_set(entry, "cpu", json_id(wait->cpu));
	json_write(writer, NULL, json_set_task(entry, wait->task, wait->task->comm->text));
}

static struct error *take_switch_in(void *context, const struct sched_wait *wait)
{
	struct map_view *view = context;

	if (wait->is_unfinished)
		return NULL;

	struct map_cell *cell = vector_at(&view->cells, (size_t)wait->cpu);
	const bool after_selected =
		cell->task && selects_task(view->filter, cell->task, cell->task->comm);

	fill_cell(view, cell, wait->task);
	if (!filter_allows_moment(view->filter,
				  &(struct sample_id){ .cpu = wait->cpu, .time = wait->end }))
		return NULL;
	if (!selects_task(view->filter, wait->task, wait->comm) && !after_selected)
		return NULL;
	view->has_switches = true;
	if (view->json)
		write_switch(&view->writer, wait);
	else
		show_line(view, cell, wait);
	return output_check(view->writer.output);
}

struct sched_observer map_view_begin(struct map_view *view)
{
	if (view->json) {
		json_begin_object(&view->writer, NULL);
		json_begin_array(&view->writer, "switches");
	}
	return (struct sched_observer){ .context = view,
					.wait = take_switch_in,
					.skips_charges = true,
					.filter = view->filter };
}

void map_view_end(struct map_view *view)
{
	if (view->json) {
		json_end(&view->writer);
		json_end(&view->writer);
	}
}

void map_view_deinit(struct map_view *view)
{
	ranges_deinit(&view->coloured_cpus);
	ranges_deinit(&view->coloured_tids);
	vector_deinit(&view->columns);
	vector_deinit(&view->cells);
	vector_deinit(&view->tasks);
}
