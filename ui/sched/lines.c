#include "ui/sched/lines.h"

#include "ui/text/units.h"

#define BATCH_LINES 4096
#define TIME_WIDTH 15
#define DURATION_WIDTH 10
#define MIGRATION_WIDTH 13
#define PRIORITY_WIDTH 8

struct heading {
	bool shown;
	int width;
	const char *title, *unit;
};

static void add_heading_line(struct strbuf *out, const struct heading *headings, size_t count,
			     int line)
{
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

void lines_add_headings(struct lines *lines)
{
	const struct timehist_format *format = lines->format;
	AUTO_STRBUF struct strbuf cpus = { 0 };

	for (size_t cpu = 0; cpu <= lines->cpu_count; cpu++)
		strbuf_add_hex(&cpus, cpu % 16, 0);

	const struct heading headings[] = {
		{ true, TIME_WIDTH, "time", "" },
		{ true, 6, "cpu", "" },
		{ format->cpu_visual, (int)cpus.length, strbuf_text(&cpus), "" },
		{ true, -LABEL_WIDTH, "task name", "[tid/pid]" },
		{ format->priority, -PRIORITY_WIDTH, "prio", "" },
		{ true, DURATION_WIDTH - 1, "wait time", "(msec)" },
		{ true, DURATION_WIDTH - 1, "sch delay", "(msec)" },
		{ true, DURATION_WIDTH - 1, "run time", "(msec)" },
		{ format->pre_migrations, MIGRATION_WIDTH - 1, "pre-mig time", "(msec)" },
		{ format->state, 5, "state", "" },
	};

	for (int line = 0; line < 3; line++)
		add_heading_line(&lines->output->text, headings, ARRAY_SIZE(headings), line);
}

/* A copy of what laying out needs, so that the two cores write to no common cache line. */
struct page {
	struct timehist_format format;
	ptrdiff_t cpu_count;
	struct strbuf text;
};

static void add_place(struct page *page, const struct line *line)
{
	struct strbuf *out = &page->text;

	add_seconds(out, line->time, 6, TIME_WIDTH);
	strbuf_add_text(out, " [");
	strbuf_add_zero_padded(out, (uint64_t)line->cpu, 4);
	strbuf_add_text(out, "]  ");
	if (page->format.cpu_visual) {
		strbuf_repeat(out, ' ', line->cpu);
		strbuf_add_char(out, line->mark);
		strbuf_repeat(out, ' ', MAX(page->cpu_count - line->cpu, 0) + 2);
	}
	strbuf_add(out, line->label.text, line->label.length);
}

static inline void add_duration(struct strbuf *out, uint64_t ns, int width)
{
	if (UNLIKELY(ns == LOST_DURATION))
		strbuf_add_padded(out, "?", width);
	else
		strbuf_add_decimal(out, ns / NS_PER_US, 3, width);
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

static void add_switch(struct page *page, const struct line *line, const char *words, size_t length)
{
	const struct timehist_format *format = &page->format;
	struct strbuf *out = &page->text;

	if (UNLIKELY(line->is_estimate))
		strbuf_add_text(
			out,
			"# a switch is missing here, so the times of the next row are estimates\n");
	add_place(page, line);
	strbuf_add_char(out, ' ');
	if (format->priority)
		add_priority(out, line->priority);
	add_duration(out, line->wait, DURATION_WIDTH);
	add_duration(out, line->delay, DURATION_WIDTH);
	add_duration(out, line->run, DURATION_WIDTH);
	if (format->pre_migrations)
		add_duration(out, line->before_migration, MIGRATION_WIDTH);
	if (format->state)
		strbuf_add_padded(out, (const char[]){ line->state, ' ', 0 }, 7);
	strbuf_add(out, words, length);
	if (format->wakeups && !format->next)
		strbuf_repeat(out, ' ', LABEL_WIDTH + 2);
	if (line->chain) {
		strbuf_repeat(out, ' ', line->chain->length ? 3 : 2);
		strbuf_add(out, line->chain->text, line->chain->length);
	}
}

static void add_action(struct page *page, const struct line *line, const char *words, size_t length)
{
	add_place(page, line);
	strbuf_repeat(&page->text, ' ',
		      3 * (DURATION_WIDTH + 1) + 2 +
			      (page->format.priority ? PRIORITY_WIDTH + 2 : 0) +
			      (page->format.pre_migrations ? MIGRATION_WIDTH + 1 : 0));
	strbuf_add(&page->text, words, length);
}

static void lay_out(void *context)
{
	struct lines *lines = context;
	struct page page = { *lines->format, (ptrdiff_t)lines->cpu_count, lines->text };
	const char *words = strbuf_text(&lines->closed.words);
	const struct line *end = lines->closed.lines.items + lines->closed.lines.count;
	size_t start = 0;

	for (const struct line *line = lines->closed.lines.items; line < end; line++) {
		(line->is_switch ? add_switch : add_action)(&page, line, words + start,
							    line->words_end - start);
		strbuf_add_char(&page.text, '\n');
		start = line->words_end;
	}
	lines->text = page.text;
	lines->closed.lines.count = lines->closed.words.length = 0;
}

/* Gives the output the text of the closed batch, by trading buffers with it. */
static void collect_text(struct lines *lines)
{
	task_wait(&lines->layout);
	if (!lines->text.length)
		return;
	output_flush(lines->output);

	const struct strbuf spare = lines->output->text;

	lines->output->text = lines->text;
	lines->text = spare;
}

static void close_batch(struct lines *lines, bool in_parallel)
{
	collect_text(lines);

	const struct line_batch spare = lines->closed;

	lines->closed = lines->open;
	lines->open = spare;
	if (!in_parallel || !task_start(&lines->layout, lay_out, lines))
		lay_out(lines);
}

struct error *lines_end(struct lines *lines)
{
	vector_last(&lines->open.lines)->words_end = lines->open.words.length;
	if (LIKELY(lines->open.lines.count < BATCH_LINES))
		return NULL;
	close_batch(lines, lines->jobs > 1);
	return output_check(lines->output);
}

static void batch_deinit(struct line_batch *batch)
{
	vector_deinit(&batch->lines);
	strbuf_deinit(&batch->words);
}

void lines_finish(struct lines *lines)
{
	if (lines->open.lines.count)
		close_batch(lines, false);
	collect_text(lines);
	batch_deinit(&lines->open);
	batch_deinit(&lines->closed);
	strbuf_deinit(&lines->text);
}
