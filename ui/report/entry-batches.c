#include "ui/report/entry-batches.h"

#include "ui/text/batch-writer.h"

#define ENTRIES_PER_BATCH 256
#define TRACES_PER_BATCH 256
#define BACKLOG 64 /* so that one large call graph does not hold up the other threads */

struct entry_batch {
	size_t first, end;
};

struct entry_view {
	void (*show)(struct output *output, size_t place, const void *context);
	const void *context;
};

/* Sorting has looked up every name, so the threads only read. */
static void show_runs(struct output *output, const struct text_batch *batch, const void *context)
{
	const struct entry_view *view = context;

	text_batch_for_each(struct entry_batch, run, batch) {
		for (size_t i = run->first; i < run->end && output_drain(output); i++)
			view->show(output, i, view->context);
	}
}

void report_show_in_batches(struct output *output, const struct report *report,
			    const struct report_table *table,
			    void (*show)(struct output *output, size_t place, const void *context),
			    const void *context)
{
	const struct hists *hists = &table->hists;
	const size_t count = report_entry_count(report, table);
	const struct entry_view view = { show, context };
	CLEANUP(batch_writer_deinit)
	struct batch_writer writer = { output, report->profile->session->options.jobs, BACKLOG,
				       show_runs, &view };

	for (size_t first = 0, end = 1; end <= count; end++) {
		/* A large call graph is work enough for a batch of its own. */
		if (end < count && end - first < ENTRIES_PER_BATCH &&
		    report_entry_of(hists->entries.items[end - 1])->uses.count <= TRACES_PER_BATCH)
			continue;
		*batch_writer_add(&writer, struct entry_batch, 1) =
			(struct entry_batch){ first, end };
		first = end;
		if (end < count && !batch_writer_submit(&writer))
			return;
	}
}
