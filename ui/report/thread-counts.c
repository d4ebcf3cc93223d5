#include "ui/report/thread-counts.h"

#include "util/base/text.h"

#include <stdio.h>

struct widths {
	int pid, tid;
	int *events;
};

static void widen_for_id(int *width, int32_t id)
{
	*width = MAX(*width, snprintf(NULL, 0, "%" PRId32, id));
}

static struct widths measure(const struct thread_counts *counts, const struct events *events)
{
	struct widths widths = { strlen("PID"), strlen("TID"),
				 xcalloc(events->list.count, sizeof(int)) };

	vector_for_each(thread, &counts->threads) {
		widen_for_id(&widths.pid, (*thread)->pid);
		widen_for_id(&widths.tid, (*thread)->tid);
	}
	vector_for_each(event, &events->list) {
		uint64_t most = 0;

		vector_for_each(thread, &counts->threads)
			most = MAX(most, thread_count_of(*thread, *event));
		widths.events[(*event)->index] =
			MAX(text_width((*event)->name), snprintf(NULL, 0, "%" PRIu64, most));
	}
	return widths;
}

void thread_counts_show(struct output *output, const struct thread_counts *counts,
			const struct events *events)
{
	if (!counts->threads.count)
		return;

	const struct widths widths = measure(counts, events);
	struct strbuf *out = &output->text;

	strbuf_addf(out, "# %*s  %*s", widths.pid, "PID", widths.tid, "TID");
	vector_for_each(event, &events->list)
		strbuf_addf(out, "  %*s", widths.events[(*event)->index], (*event)->name);
	strbuf_add_char(out, '\n');
	for (size_t i = 0; i < counts->threads.count && output_drain(output); i++) {
		const struct thread_count *thread = counts->threads.items[i];

		strbuf_addf(out, "  %*" PRId32 "  %*" PRId32, widths.pid, thread->pid, widths.tid,
			    thread->tid);
		vector_for_each(event, &events->list)
			strbuf_addf(out, "  %*" PRIu64, widths.events[(*event)->index],
				    thread_count_of(thread, *event));
		strbuf_add_char(out, '\n');
	}
	free(widths.events);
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
