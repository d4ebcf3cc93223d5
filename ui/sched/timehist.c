#include "ui/sched/timehist.h"

#include "ui/sched/summary.h"
#include "ui/sched/timehist-table.h"
#include "util/base/text.h"

/* Good while the task's name and ids stay the same. */
struct task_label {
	const struct comm *comm;
	int32_t pid, tid;
	struct padded_label label;
};

struct table_view {
	const struct timehist_format *format;
	struct timehist_table table;
	struct batch_writer writer;
	struct padded_label idle_label;
	VECTOR(struct task_label) labels; /* by task index */
	struct strbuf scratch;
	struct arena arena;
};

/* Pads the text that began at `start` to the width of a task's column. */
static void pad_label(struct strbuf *out, size_t start)
{
	strbuf_repeat(out, ' ', LABEL_WIDTH - text_width(strbuf_text(out) + start));
}

static struct padded_label take_scratch(struct table_view *view)
{
	pad_label(&view->scratch, 0);

	const struct padded_label label = { arena_strdup(&view->arena, strbuf_text(&view->scratch)),
					    view->scratch.length };

	view->scratch.length = 0;
	return label;
}

static inline struct padded_label label_of(struct table_view *view, const struct sched_task *task)
{
	struct task_label *known = vector_at(&view->labels, task->index);

	if (UNLIKELY(known->comm != task->comm || known->pid != task->pid ||
		     known->tid != task->tid)) {
		task_add_label(task, task->comm->text, &view->scratch);
		*known =
			(struct task_label){ task->comm, task->pid, task->tid, take_scratch(view) };
	}
	return known->label;
}

/* As the tracepoint has it, so that idle is swapper/N. */
static void add_next(struct strbuf *words, const struct context_switch *change)
{
	const struct traced_task *next = change->traced_next;

	strbuf_add_char(words, ' ');

	const size_t start = words->length;

	if (next) {
		strbuf_add_text(words, "next: ");
		if (next->name)
			text_add_printable(words, next->name, next->name_size);
		strbuf_add_char(words, '[');
		strbuf_add_signed(words, change->next->tid, 0);
		strbuf_add_char(words, ']');
	}
	pad_label(words, start);
}

static uint64_t ns_or_lost(const struct duration *duration)
{
	return duration->certainty == TIME_LOST ? LOST_DURATION : duration->ns;
}

/* What the batch's text has gained since `start` ends the line. */
static inline struct error *end_line(struct table_view *view, struct timehist_line *line,
				     size_t start)
{
	line->text_size = (uint32_t)(view->writer.batch.text.length - start);
	return batch_writer_check(&view->writer);
}

static struct error *show_row(void *context, const struct timehist_row *row)
{
	struct table_view *view = context;
	const struct slice *slice = row->change->slice;
	const bool idle = task_is_idle(slice->task);
	struct timehist_line *line = batch_writer_add(&view->writer, struct timehist_line, 1);
	const size_t start = view->writer.batch.text.length;

	line->time = row->time;
	line->cpu = slice->cpu;
	line->mark = idle ? 'i' : 's';
	line->label = idle ? view->idle_label : label_of(view, slice->task);
	line->is_switch = true;
	line->is_estimate = row->change->estimate.in;
	line->state = timehist_state_letter(slice);
	line->priority = slice->priority;
	line->wait = ns_or_lost(&row->wait);
	line->delay = ns_or_lost(&row->delay);
	line->run = ns_or_lost(&row->run);
	line->before_migration = ns_or_lost(&row->before_migration);
	line->chain = row->chain;
	if (view->format->next)
		add_next(&view->writer.batch.text, row->change);
	return end_line(view, line, start);
}

static struct error *show_wakeup(void *context, const struct wakeup *wakeup)
{
	struct table_view *view = context;
	struct timehist_line *line = batch_writer_add(&view->writer, struct timehist_line, 1);
	struct strbuf *words = &view->writer.batch.text;
	const size_t start = words->length;

	*line = (struct timehist_line){ wakeup->time, label_of(view, wakeup->waker),
					.cpu = wakeup->cpu, .mark = ' ' };
	strbuf_add_text(words, "awakened: ");
	task_add_label(wakeup->task, wakeup->task->comm->text, words);
	return end_line(view, line, start);
}

static struct error *show_migration(void *context, const struct migration *migration)
{
	struct table_view *view = context;
	struct timehist_line *line = batch_writer_add(&view->writer, struct timehist_line, 1);
	struct strbuf *words = &view->writer.batch.text;
	const size_t start = words->length;

	*line = (struct timehist_line){ migration->time, label_of(view, migration->mover),
					.cpu = migration->cpu, .mark = 'm' };
	strbuf_add_text(words, "migrated: ");
	task_add_label(migration->task, migration->task->comm->text, words);
	strbuf_addf(words, " cpu %" PRId32 " => %" PRId32, migration->from_cpu, migration->to_cpu);
	return end_line(view, line, start);
}

static void table_view_finish(struct table_view *view)
{
	batch_writer_deinit(&view->writer);
	timehist_table_deinit(&view->table);
	vector_deinit(&view->labels);
	strbuf_deinit(&view->scratch);
	arena_deinit(&view->arena);
}

static struct error *show_table(struct output *output, struct timehist *timehist,
				const struct timehist_format *format)
{
	const struct scheduler *scheduler = timehist->scheduler;
	CLEANUP(table_view_finish)
	struct table_view view = {
		.format = format,
		.writer = { output, scheduler->session->options.jobs, STREAM_BACKLOG,
			    timehist_table_show, &view.table },
	};

	strbuf_add_text(&view.scratch, "<idle>");
	view.idle_label = take_scratch(&view);
	timehist_table_init(&view.table, format, scheduler->cpus.count, &output->text);
	return timehist_run(timehist,
			    &(struct timehist_view){
				    .context = &view,
				    .row = show_row,
				    .wakeup = format->wakeups ? show_wakeup : NULL,
				    .migration = format->migrations ? show_migration : NULL,
			    });
}

struct error *timehist_show_text(struct output *output, struct timehist *timehist,
				 const struct timehist_format *format)
{
	TRY(format->summary_only ? timehist_run(timehist, NULL)
				 : show_table(output, timehist, format));
	if (format->summary_only || format->with_summary)
		timehist_show_summary(output, timehist, format->state);
	return NULL;
}
