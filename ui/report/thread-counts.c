#include "ui/report/thread-counts.h"

#include "ui/text/text-table.h"
#include "util/base/text.h"

static void add_id(struct strbuf *out, const struct text_column *column, const void *row)
{
	const struct thread_count *thread = row;

	strbuf_add_signed(out, column->argument ? thread->tid : thread->pid, 0);
}

static void add_count(struct strbuf *out, const struct text_column *column, const void *row)
{
	strbuf_add_unsigned(out, thread_count_of(row, column->data), 0);
}

static void add_column(struct text_table *table, struct text_column column)
{
	column.width = text_width(column.heading);
	column.most_width = ANY_WIDTH;
	text_table_add_column(table, column);
}

static void show_one_by_one(struct output *output, const struct thread_counts *counts,
			    const struct events *events)
{
	int width = (int)strlen("Name");

	vector_for_each(event, &events->list)
		width = MAX(width, (int)strlen((*event)->name));
	strbuf_addf(&output->text, "# %7s  %7s  %*s  %3s  %14s\n", "PID", "TID", width, "Name",
		    "Raw", "Count");
	for (size_t i = 0; i < counts->threads.count && output_drain(output); i++) {
		const struct thread_count *thread = counts->threads.items[i];

		vector_for_each(event, &events->list)
			strbuf_addf(&output->text,
				    "  %7" PRId32 "  %7" PRId32 "  %*s  %3" PRIx32 "  %14" PRIu64
				    "\n",
				    thread->pid, thread->tid, width, (*event)->name,
				    (*event)->index, thread_count_of(thread, *event));
	}
}

static void show_by_thread(struct output *output, const struct thread_counts *counts,
			   const struct events *events)
{
	CLEANUP(text_table_deinit) struct text_table table = { 0 };
	struct strbuf *out = &output->text;

	add_column(&table, (struct text_column){ "PID", .format = add_id });
	add_column(&table, (struct text_column){ "TID", .format = add_id, .argument = true });
	vector_for_each(event, &events->list)
		add_column(&table,
			   (struct text_column){ (*event)->name, .format = add_count, *event });
	vector_for_each(thread, &counts->threads)
		text_table_fit(&table, *thread);
	strbuf_add_text(out, "# ");
	text_table_add_headings(out, &table);
	for (size_t i = 0; i < counts->threads.count && output_drain(output); i++) {
		strbuf_add_text(out, "\n  ");
		text_table_add_row(out, &table, counts->threads.items[i]);
	}
	strbuf_add_char(out, '\n');
}

void thread_counts_show(struct output *output, const struct thread_counts *counts,
			const struct events *events, enum count_style style)
{
	if (counts->threads.count)
		(style == COUNTS_BY_THREAD ? show_by_thread : show_one_by_one)(output, counts,
									       events);
}

void thread_counts_write_json(struct json_writer *writer, const struct thread_counts *counts,
			      const struct events *events)
{
	json_begin_array(writer, "threads");
	vector_for_each(thread, &counts->threads) {
		json_begin_object(writer, NULL);
		json_write(writer, "pid", json_signed((*thread)->pid));
		json_write(writer, "tid", json_signed((*thread)->tid));
		json_begin_array(writer, "counts");
		vector_for_each(event, &events->list)
			json_write(writer, NULL, json_unsigned(thread_count_of(*thread, *event)));
		json_end(writer);
		json_end(writer);
	}
	json_end(writer);
}
