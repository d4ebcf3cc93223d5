#include "ui/stdio/sched-timehist.h"

#include "ui/stdio/sched-summary.h"
#include "util/base/text.h"

#define LABEL_WIDTH 30
#define DURATION_WIDTH 10
#define PRIORITY_WIDTH 8

/* A task's padded column, good while its name and process stay the same. */
struct label {
	const struct comm *comm;
	int32_t pid, tid;
	const char *text;
	size_t length;
};

struct table_view {
	struct output *output;
	const struct timehist_format *format;
	int visual_width;
	VECTOR(struct label) labels; /* by task index */
	struct strbuf scratch;
	struct arena arena;
};

struct heading {
	bool shown;
	int width;
	const char *title, *unit;
};

static void add_heading_line(struct table_view *view, const struct heading *headings, size_t count,
			     int line)
{
	struct strbuf *out = &view->output->text;

	for (size_t i = 0; i < count; i++) {
		const struct heading *heading = &headings[i];

		if (!heading->shown)
			continue;
		strbuf_repeat(out, ' ', (ptrdiff_t)MIN(i, 2));
		if (line == 2)
			strbuf_repeat(out, '-', abs(heading->width));
		else
			strbuf_add_padded(out, line ? heading->unit : heading->title,
					  heading->width);
	}
	strbuf_add_char(out, '\n');
}

static void add_headings(struct table_view *view)
{
	const struct timehist_format *format = view->format;

	for (int cpu = 0; cpu < view->visual_width; cpu++)
		strbuf_add_hex(&view->scratch, (uint64_t)cpu % 16, 0);

	const struct heading headings[] = {
		{ true, 15, "time", "" },
		{ true, 6, "cpu", "" },
		{ format->cpu_visual, view->visual_width, strbuf_text(&view->scratch), "" },
		{ true, -LABEL_WIDTH, "task name", "[tid/pid]" },
		{ format->priority, -PRIORITY_WIDTH, "prio", "" },
		{ true, 9, "wait time", "(msec)" },
		{ true, 9, "sch delay", "(msec)" },
		{ true, 9, "run time", "(msec)" },
		{ format->pre_migrations, 12, "pre-mig time", "(msec)" },
		{ format->state, 5, "state", "" },
	};

	for (int line = 0; line < 3; line++)
		add_heading_line(view, headings, ARRAY_SIZE(headings), line);
}

/* Adds the scratch text as a column. */
static void add_scratch(struct table_view *view, struct strbuf *out)
{
	const char *text = strbuf_text(&view->scratch);

	strbuf_add_text(out, text);
	strbuf_repeat(out, ' ', LABEL_WIDTH - text_width(text));
}

static void add_label(struct table_view *view, const struct sched_task *task)
{
	struct label *label = vector_at(&view->labels, task->index);
	struct strbuf *out = &view->output->text;
	const size_t start = out->length;

	if (LIKELY(label->comm == task->comm && label->pid == task->pid &&
		   label->tid == task->tid)) {
		strbuf_add(out, label->text, label->length);
		return;
	}
	view->scratch.length = 0;
	task_add_label(task, task->comm->text, &view->scratch);
	add_scratch(view, out);
	*label = (struct label){ task->comm, task->pid, task->tid,
				 arena_copy(&view->arena, out->bytes + start, out->length - start),
				 out->length - start };
}

/* The columns before the task's name. */
static void begin_line(struct table_view *view, uint64_t time, int32_t cpu, char mark)
{
	struct strbuf *out = &view->output->text;

	strbuf_add_decimal(out, time / NS_PER_US, 6, 15);
	strbuf_add_text(out, " [");
	strbuf_add_zero_padded(out, (uint64_t)cpu, 4);
	strbuf_add_text(out, "]  ");
	if (!view->format->cpu_visual)
		return;
	strbuf_repeat(out, ' ', cpu);
	strbuf_add_char(out, mark);
	strbuf_repeat(out, ' ', MAX(view->visual_width - cpu - 1, 0) + 2);
}

static struct error *end_line(struct table_view *view)
{
	strbuf_add_char(&view->output->text, '\n');
	return output_drain(view->output) ? NULL : output_check(view->output);
}

static void add_duration(struct strbuf *out, struct duration duration, int width)
{
	if (UNLIKELY(duration.certainty == TIME_LOST))
		strbuf_add_padded(out, "?", width);
	else
		strbuf_add_decimal(out, duration.ns / NS_PER_US, 3, width);
	strbuf_add_char(out, ' ');
}

static void add_priority(struct strbuf *out, int16_t priority)
{
	strbuf_add_char(out, ' ');
	if (priority == NO_PRIORITY)
		strbuf_add_padded(out, "?", -PRIORITY_WIDTH);
	else
		strbuf_add_signed(out, priority, -PRIORITY_WIDTH);
	strbuf_add_char(out, ' ');
}

/* As the tracepoint has it, so that idle is swapper/N. */
static void add_next(struct table_view *view, const struct context_switch *change)
{
	const struct traced_task *next = change->traced_next;

	view->scratch.length = 0;
	if (next) {
		strbuf_add_text(&view->scratch, "next: ");
		text_add_printable(&view->scratch, next->name ? next->name : "",
				   next->name ? next->name_size : 0);
		strbuf_add_char(&view->scratch, '[');
		strbuf_add_signed(&view->scratch, change->next->tid, 0);
		strbuf_add_char(&view->scratch, ']');
	}
	strbuf_add_char(&view->output->text, ' ');
	add_scratch(view, &view->output->text);
}

static struct error *show_row(void *context, const struct timehist_row *row)
{
	struct table_view *view = context;
	const struct timehist_format *format = view->format;
	const struct slice *slice = &row->change->slice;
	struct strbuf *out = &view->output->text;

	if (UNLIKELY(row->change->estimate.in))
		strbuf_add_text(
			out,
			"# a switch is missing here, so the times of the next row are estimates\n");
	begin_line(view, row->time, slice->cpu, task_is_idle(slice->task) ? 'i' : 's');
	if (task_is_idle(slice->task))
		strbuf_add_padded(out, "<idle>", -LABEL_WIDTH);
	else
		add_label(view, slice->task);
	strbuf_add_char(out, ' ');
	if (format->priority)
		add_priority(out, slice->priority);
	add_duration(out, row->wait, DURATION_WIDTH);
	add_duration(out, row->delay, DURATION_WIDTH);
	add_duration(out, row->run, DURATION_WIDTH);
	if (format->pre_migrations)
		add_duration(out, row->before_migration, DURATION_WIDTH + 3);
	if (format->state)
		strbuf_add_padded(out, (const char[]){ timehist_state_letter(slice), ' ', 0 }, 7);
	if (format->next)
		add_next(view, row->change);
	else if (format->wakeups)
		strbuf_repeat(out, ' ', LABEL_WIDTH + 2);
	if (row->chain) {
		strbuf_repeat(out, ' ', row->chain->length ? 3 : 2);
		strbuf_add(out, row->chain->text, row->chain->length);
	}
	return end_line(view);
}

/* After begin_line(): who did what to whom. */
static void add_action(struct table_view *view, const struct sched_task *actor, const char *action,
		       const struct sched_task *task)
{
	struct strbuf *out = &view->output->text;

	add_label(view, actor);
	strbuf_repeat(out, ' ',
		      3 * (DURATION_WIDTH + 1) + 2 +
			      (view->format->priority ? PRIORITY_WIDTH + 2 : 0) +
			      (view->format->pre_migrations ? DURATION_WIDTH + 4 : 0));
	strbuf_add_text(out, action);
	task_add_label(task, task->comm->text, out);
}

static struct error *show_wakeup(void *context, const struct wakeup *wakeup)
{
	begin_line(context, wakeup->time, wakeup->cpu, ' ');
	add_action(context, wakeup->waker, "awakened: ", wakeup->task);
	return end_line(context);
}

static struct error *show_migration(void *context, const struct migration *migration)
{
	struct table_view *view = context;
	struct strbuf *out = &view->output->text;

	begin_line(view, migration->time, migration->cpu, 'm');
	add_action(view, migration->mover, "migrated: ", migration->task);
	strbuf_add_text(out, " cpu ");
	strbuf_add_signed(out, migration->from_cpu, 0);
	strbuf_add_text(out, " => ");
	strbuf_add_signed(out, migration->to_cpu, 0);
	return end_line(view);
}

static void table_view_deinit(struct table_view *view)
{
	vector_deinit(&view->labels);
	strbuf_deinit(&view->scratch);
	arena_deinit(&view->arena);
}

struct error *timehist_show_text(struct output *output, struct timehist *timehist,
				 const struct timehist_format *format)
{
	CLEANUP(table_view_deinit)
	struct table_view view = {
		.output = output,
		.format = format,
		.visual_width = (int)timehist->scheduler->cpus.count + 1,
	};

	if (!format->summary_only) {
		timehist->view = (struct timehist_view){
			.context = &view,
			.row = show_row,
			.wakeup = format->wakeups ? show_wakeup : NULL,
			.migration = format->migrations ? show_migration : NULL,
		};
		add_headings(&view);
	}
	TRY(timehist_run(timehist));
	if (format->summary_only || format->with_summary)
		timehist_show_summary(output, timehist, format->state);
	return NULL;
}
