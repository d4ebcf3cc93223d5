#include "ui/sched/timehist-table.h"

#include "ui/text/units.h"

static void add_time(struct strbuf *out, const struct text_column *column, const void *row)
{
	add_seconds(out, ((const struct timehist_line *)row)->time, 6, column->width);
}

static void add_cpu(struct strbuf *out, const struct text_column *column, const void *row)
{
	strbuf_add_char(out, '[');
	strbuf_add_zero_padded(out, (uint64_t)((const struct timehist_line *)row)->cpu,
			       column->width - 2);
	strbuf_add_char(out, ']');
}

static void add_cpu_mark(struct strbuf *out, const struct text_column *column, const void *row)
{
	const struct timehist_line *line = row;

	strbuf_repeat(out, ' ', line->cpu);
	strbuf_add_char(out, line->mark);
	strbuf_repeat(out, ' ', column->width - 1 - line->cpu);
}

static void add_label(struct strbuf *out, const struct text_column *column UNUSED, const void *row)
{
	const struct timehist_line *line = row;

	strbuf_add(out, line->label.text, line->label.length);
}

static void add_priority(struct strbuf *out, const struct text_column *column, const void *row)
{
	const struct timehist_line *line = row;

	if (line->priority == NO_PRIORITY)
		strbuf_add_padded(out, "?", -column->width);
	else
		strbuf_add_signed(out, line->priority, -column->width);
}

/* As in perf, a long time may take one space of the gap before it. */
static void add_duration(struct strbuf *out, const struct text_column *column, const void *row)
{
	const uint64_t ns = *(const uint64_t *)(const void *)((const char *)row + column->argument);

	out->length--;
	if (UNLIKELY(ns == LOST_DURATION))
		strbuf_add_padded(out, "?", column->width + 1);
	else
		strbuf_add_decimal(out, ns / NS_PER_US, 3, column->width + 1);
}

static void add_state(struct strbuf *out, const struct text_column *column, const void *row)
{
	strbuf_repeat(out, ' ', column->width - 1);
	strbuf_add_char(out, ((const struct timehist_line *)row)->state);
}

static void add_column(struct timehist_table *table, bool is_shown, struct text_column column)
{
	column.pads_itself = true;
	if (is_shown)
		text_table_add_column(&table->switches, column);
}

#define DURATION(heading, width, member)                                           \
	((struct text_column){ heading, width, add_duration,                       \
			       .argument = offsetof(struct timehist_line, member), \
			       .unit = "(msec)" })

void timehist_table_init(struct timehist_table *table, const struct timehist_format *format,
			 size_t cpu_count, struct strbuf *out)
{
	*table = (struct timehist_table){ .chain_gap = format->wakeups && !format->next
							       ? LABEL_WIDTH + 2
							       : 0 };
	for (size_t cpu = 0; cpu <= cpu_count; cpu++)
		strbuf_add_hex(&table->cpu_heading, cpu % 16, 0);
	add_column(table, true, (struct text_column){ "time", 15, add_time });
	add_column(table, true, (struct text_column){ "cpu", 6, add_cpu, .gap = " " });
	add_column(table, format->cpu_visual,
		   (struct text_column){ strbuf_text(&table->cpu_heading), (int)cpu_count + 1,
					 add_cpu_mark });
	add_column(table, true,
		   (struct text_column){ "task name", LABEL_WIDTH, add_label, .unit = "[tid/pid]",
					 .aligns_left = true });
	vector_for_each(column, &table->switches.columns)
		text_table_add_column(&table->actions, *column);
	add_column(table, format->priority,
		   (struct text_column){ "prio", 8, add_priority, .aligns_left = true });
	add_column(table, true, DURATION("wait time", 9, wait));
	add_column(table, true, DURATION("sch delay", 9, delay));
	add_column(table, true, DURATION("run time", 9, run));
	add_column(table, format->pre_migrations, DURATION("pre-mig time", 12, before_migration));
	table->action_gap =
		text_table_width(&table->switches) - text_table_width(&table->actions) + 2;
	add_column(table, format->state, (struct text_column){ "state", 5, add_state });

	text_table_add_headings(out, &table->switches);
	strbuf_add_char(out, '\n');
	text_table_add_units(out, &table->switches);
	strbuf_add_char(out, '\n');
	text_table_add_rule(out, &table->switches, '-');
	strbuf_add_char(out, '\n');
}

void timehist_table_deinit(struct timehist_table *table)
{
	text_table_deinit(&table->switches);
	text_table_deinit(&table->actions);
	strbuf_deinit(&table->cpu_heading);
}

static void add_line(struct strbuf *out, const struct timehist_table *table,
		     const struct timehist_line *line, const char *text)
{
	if (UNLIKELY(line->is_estimate))
		strbuf_add_text(
			out,
			"# a switch is missing here, so the times of the next row are estimates\n");
	text_table_add_row(out, line->is_switch ? &table->switches : &table->actions, line);
	strbuf_repeat(out, ' ', line->is_switch ? 1 : table->action_gap);
	strbuf_add(out, text, line->text_size);
	strbuf_repeat(out, ' ', line->is_switch ? table->chain_gap : 0);
	if (line->chain) {
		strbuf_repeat(out, ' ', line->chain->length ? 3 : 2);
		strbuf_add(out, line->chain->text, line->chain->length);
	}
	strbuf_add_char(out, '\n');
}

void timehist_table_show(struct output *output, const struct text_batch *batch, const void *context)
{
	/* A copy, off the cache lines that the reading thread writes to. */
	const struct timehist_table table = *(const struct timehist_table *)context;
	const char *text = batch->text.bytes ? batch->text.bytes : "";

	text_batch_for_each(struct timehist_line, line, batch) {
		add_line(&output->text, &table, line, text);
		text += line->text_size;
		output_drain(output);
	}
}
