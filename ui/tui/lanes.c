#include "ui/tui/lanes.h"

#include "util/sched/selection.h"

/* What one column shows: a task's box, or else a character. */
struct cell {
	struct slice slice; /* without a task for a character */
	char character;
};

struct tally {
	uint64_t running, runnable, asleep, unknown;
	/* Each has no task if there is none. */
	struct slice longest_slice;
	struct sched_wait longest_wait;
};

uint64_t window_time(const struct time_window *window, int column)
{
	const uint64_t columns = (uint64_t)window->columns;

	return window->start + window->span / columns * (uint64_t)column +
	       window->span % columns * (uint64_t)column / columns;
}

int window_column(const struct time_window *window, uint64_t time)
{
	int column = 0;

	while (column + 1 < window->columns && window_time(window, column + 1) <= time)
		column++;
	return column;
}

static int compare_threads(const void *left, const void *right)
{
	const struct sched_task *a = ((const struct lane *)left)->history->task;
	const struct sched_task *b = ((const struct lane *)right)->history->task;
	const int by_time = COMPARE(b->spent[TASK_RUNNING], a->spent[TASK_RUNNING]);

	return by_time ? by_time : COMPARE(a->index, b->index);
}

static bool selects_history(const struct filter *filter, const struct task_history *history)
{
	for (size_t i = 0; i < history->slices.list.count; i++) {
		const struct slice slice = slices_at(&history->slices, i);

		if (selects_slice(filter, &slice))
			return true;
	}
	for (size_t i = 0; i < history->waits.count; i++) {
		const struct sched_wait wait = history_wait(history, i);

		if (selects_wait(filter, &wait))
			return true;
	}
	return false;
}

void lanes_fill(struct lanes *lanes, const struct timeline *timeline, const struct filter *filter,
		bool by_thread)
{
	lanes->list.count = 0;
	if (by_thread) {
		vector_for_each(history, &timeline->history) {
			if (selects_history(filter, history))
				vector_push(&lanes->list,
					    (struct lane){ &history->slices, history });
		}
		vector_sort(&lanes->list, compare_threads);
		return;
	}
	for (int32_t cpu = 0; (size_t)cpu < timeline->cpus.count; cpu++) {
		if (timeline->cpus.items[cpu].list.count && selects_cpu(filter, cpu))
			vector_push(&lanes->list,
				    (struct lane){ &timeline->cpus.items[cpu], .cpu = cpu });
	}
}

void lane_add_label(const struct lane *lane, struct strbuf *out)
{
	if (lane->history)
		strbuf_addf(out, "%s[%d]", lane->history->task->comm->text,
			    lane->history->task->tid);
	else
		strbuf_addf(out, "CPU %d", lane->cpu);
}

static bool is_shown(const struct filter *filter, const struct slice *slice)
{
	return !task_is_idle(slice->task) && selects_slice(filter, slice);
}

static void tally_slices(const struct lane *lane, const struct filter *filter, uint64_t start,
			 uint64_t end, struct tally *tally)
{
	const struct slices *slices = lane->slices;
	uint64_t longest = 0, covered = 0;

	for (size_t i = slices_first_after(slices, start);
	     i < slices->list.count && slices_at(slices, i).start < end; i++) {
		const struct slice slice = slices_at(slices, i);
		const uint64_t overlap = overlap_of(slice.start, slice.end, start, end);

		covered += overlap;
		if (!is_shown(filter, &slice))
			continue;
		tally->running += overlap;
		if (overlap > longest) {
			longest = overlap;
			tally->longest_slice = slice;
		}
	}
	if (!lane->history)
		tally->unknown = end - start - MIN(covered, end - start);
}

static void tally_waits(const struct task_history *history, uint64_t start, uint64_t end,
			struct tally *tally)
{
	uint64_t longest = 0;

	for (size_t i = history_first_wait_after(history, start);
	     i < history->waits.count && history_wait(history, i).start < end; i++) {
		const struct sched_wait wait = history_wait(history, i);
		const uint64_t overlap = overlap_of(wait.start, wait.end, start, end);
		const uint64_t runnable = overlap_of(wait.ready, wait.end, start, end);

		tally->runnable += runnable;
		*(wait.whole == TIME_LOST ? &tally->unknown : &tally->asleep) += overlap - runnable;
		if (overlap > longest) {
			longest = overlap;
			tally->longest_wait = wait;
		}
	}
}

static struct tally tally_of(const struct lane *lane, const struct filter *filter, uint64_t start,
			     uint64_t end)
{
	struct tally tally = { 0 };

	tally_slices(lane, filter, start, end, &tally);
	if (lane->history)
		tally_waits(lane->history, start, end, &tally);
	return tally;
}

struct slice lane_slice_within(const struct lane *lane, const struct filter *filter, uint64_t start,
			       uint64_t end)
{
	return tally_of(lane, filter, start, end).longest_slice;
}

static uint64_t time_of_task(const struct slices *slices, const struct sched_task *task,
			     uint64_t start, uint64_t end)
{
	uint64_t time = 0;

	for (size_t i = slices_first_after(slices, start);
	     i < slices->list.count && slices_at(slices, i).start < end; i++) {
		const struct slice slice = slices_at(slices, i);

		if (slice.task == task)
			time += overlap_of(slice.start, slice.end, start, end);
	}
	return time;
}

/* A box means that its task ran for at least half of the column. */
static struct cell cell_of(const struct lane *lane, const struct filter *filter, uint64_t start,
			   uint64_t end)
{
	const struct tally tally = tally_of(lane, filter, start, end);
	const uint64_t half = (end - start) / 2;

	if (tally.running && tally.running >= half) {
		const struct slice slice = tally.longest_slice;

		if (lane->history || time_of_task(lane->slices, slice.task, start, end) >= half)
			return (struct cell){ .slice = slice };
		return (struct cell){ .character = '#' };
	}
	if (tally.runnable > MAX(tally.running, tally.asleep))
		return (struct cell){ .character = '~' };
	if (tally.running)
		return (struct cell){ .character = ':' };
	if (tally.unknown > half)
		return (struct cell){ .character = '?' };
	return (struct cell){ .character = tally.asleep ? '-' : ' ' };
}

static bool is_same_cell(struct cell a, struct cell b)
{
	if (a.slice.task && b.slice.task)
		return a.slice.task == b.slice.task && a.slice.cpu == b.slice.cpu;
	return a.character == b.character;
}

static enum style style_of_character(char character)
{
	if (character == '~')
		return STYLE_RUNNABLE;
	if (character == '#')
		return STYLE_NEUTRAL_BOX;
	return character == '-' || character == '?' ? STYLE_FAINT : STYLE_PLAIN;
}

static void draw_cells(const struct lane *lane, struct cell cell, struct strip strip)
{
	if (cell.slice.task) {
		AUTO_FREE char *cpu = xasprintf("CPU %d", cell.slice.cpu);
		const char *fitting = (int)strlen(cpu) < strip.width ? cpu : strchr(cpu, ' ') + 1;

		draw_box(strip, STYLE_TASK + cell.slice.task->index % TASK_COLOURS,
			 lane->history ? fitting : cell.slice.comm->text);
	} else {
		draw_fill(strip, style_of_character(cell.character), cell.character);
	}
}

void lane_draw(const struct lane *lane, const struct filter *filter,
	       const struct time_window *window, struct strip strip)
{
	struct cell run = { .character = ' ' };
	int first = 0;

	for (int column = 0; column < window->columns; column++) {
		const struct cell cell = cell_of(lane, filter, window_time(window, column),
						 window_time(window, column + 1));

		if (is_same_cell(cell, run))
			continue;
		draw_cells(lane, run, strip_part(strip, first, column - first));
		run = cell;
		first = column;
	}
	draw_cells(lane, run, strip_part(strip, first, window->columns - first));
}

static void describe_slice(const struct slice *slice, struct strbuf *out)
{
	task_add_label(slice->task, slice->comm->text, out);
	strbuf_addf(out, " ran on CPU %d for %s", slice->cpu,
		    slice->run != TIME_KNOWN || slice->is_unfinished ? "at least " : "");
	strbuf_add_duration(out, slice_length(slice));
}

static void describe_wait(const struct sched_wait *wait, struct strbuf *out)
{
	task_add_label(wait->task, wait->comm->text, out);
	if (wait->whole == TIME_LOST) {
		strbuf_add_text(out, " was off the CPU, and events were lost");
		return;
	}
	strbuf_add_text(out, " was ");
	if (wait_asleep(wait)) {
		strbuf_add_text(out, "asleep for ");
		strbuf_add_duration(out, wait_asleep(wait));
	}
	if (wait_runnable(wait)) {
		strbuf_add_text(out, wait_asleep(wait) ? ", then runnable for " : "runnable for ");
		strbuf_add_duration(out, wait_runnable(wait));
	}
}

void lane_describe(const struct lane *lane, const struct filter *filter, uint64_t start,
		   uint64_t end, struct strbuf *out)
{
	const struct tally tally = tally_of(lane, filter, start, end);

	if (tally.longest_wait.task &&
	    tally.running < tally.runnable + tally.asleep + tally.unknown)
		describe_wait(&tally.longest_wait, out);
	else if (tally.longest_slice.task)
		describe_slice(&tally.longest_slice, out);
	else if (lane->history || tally.unknown > (end - start) / 2)
		strbuf_add_text(out, "nothing was recorded");
	else
		strbuf_add_text(out, selects_some_tasks(filter) ? "none of the chosen tasks ran"
								: "idle");
}
