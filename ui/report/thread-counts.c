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

void thread_counts_show(struct output *output, const struct thread_counts *counts,
			const struct events *events)
{
	CLEANUP(text_table_deinit) struct text_table table = { 0 };
	struct strbuf *out = &output->text;

	if (!counts->threads.count)
		return;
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
