#include "ui/sched/map.h"

#include "ui/sched/json.h"
#include "ui/text/units.h"

struct error *map_highlights_parse(struct map_highlights *highlights, const char *cpus,
				   const char *tids)
{
	if (cpus)
		TRY(error_wrap(ranges_parse(&highlights->cpus, cpus, LIMIT_CPUS), "--color-cpus"));
	if (tids)
		TRY(error_wrap(ranges_parse(&highlights->tids, tids, INT32_MAX), "--color-pids"));
	return NULL;
}

void map_highlights_deinit(struct map_highlights *highlights)
{
	ranges_deinit(&highlights->cpus);
	ranges_deinit(&highlights->tids);
}

struct map_view {
	struct output *output;
	const struct map_highlights *highlights;
};

static void add_in_colour(struct output *output, const char *text, enum colour colour, bool wanted)
{
	if (wanted)
		output_set_colour(output, colour);
	strbuf_add_text(&output->text, text);
	if (wanted)
		output_set_colour(output, COLOUR_NONE);
}

static void add_cell(const struct map_view *view, const struct cpu_map *map, int32_t cpu,
		     bool switched)
{
	const struct map_cell cell = cpu_map_cell(map, cpu);
	const bool chosen_cpu = ranges_contain(&view->highlights->cpus, (uint64_t)cpu);
	const bool chosen_task =
		cell.task && ranges_contain(&view->highlights->tids, (uint64_t)cell.task->tid);

	add_in_colour(view->output, switched ? "*" : " ", COLOUR_RED, chosen_cpu);
	add_in_colour(view->output, cell.task ? cell.short_name : "  ",
		      chosen_task ? COLOUR_GREEN : COLOUR_RED, chosen_task || chosen_cpu);
	strbuf_add_char(&view->output->text, ' ');
}

static struct error *show_line(void *context, const struct cpu_map *map,
			       const struct map_change *change)
{
	const struct map_view *view = context;
	const struct map_cell cell = cpu_map_cell(map, change->cpu);
	struct strbuf *out = &view->output->text;

	strbuf_add_text(out, "  ");
	vector_for_each(cpu, &map->columns)
		add_cell(view, map, *cpu, *cpu == change->cpu);
	strbuf_add_text(out, "  ");
	add_seconds(out, change->time, 6, 12);
	strbuf_add_text(out, " secs ");
	if (change->is_new_name)
		strbuf_addf(out, "%s => %s:%" PRId32, cell.short_name, cell.task->comm->text,
			    cell.task->tid);
	if (map->compact && change->is_new_cpu)
		strbuf_addf(out, " (CPU %" PRId32 ")", change->cpu);
	strbuf_add_char(out, '\n');
	return output_check(view->output);
}

struct error *cpu_map_show_text(struct output *output, struct cpu_map *map,
				const struct map_highlights *highlights)
{
	struct map_view view = { output, highlights };

	map->show = show_line;
	map->context = &view;
	return cpu_map_run(map);
}

static struct error *write_switch(void *context, const struct cpu_map *map,
				  const struct map_change *change)
{
	struct json_writer *writer = context;
	const struct sched_task *task = cpu_map_cell(map, change->cpu).task;
	struct json_object *entry = json_new_object();

	json_set(entry, "time_ns", json_unsigned(change->time));
	json_set(entry, "cpu", json_id(change->cpu));
	json_write(writer, NULL, json_set_task(entry, task, task->comm->text));
	return output_check(writer->output);
}

struct error *cpu_map_show_json(struct output *output, struct cpu_map *map)
{
	struct json_writer writer = { .output = output };

	map->show = write_switch;
	map->context = &writer;
	json_begin_object(&writer, NULL);
	json_begin_array(&writer, "switches");

	struct error *error = cpu_map_run(map);

	json_end(&writer);
	json_end(&writer);
	return error;
}
