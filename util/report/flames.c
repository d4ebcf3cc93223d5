#include "util/report/flames.h"

#define ROWS_PER_PROGRESS 256

struct error *report_fill_flames(const struct report *report, const struct report_table *table,
				 struct flame_graph *graph)
{
	const struct profile *profile = report->profile;
	const bool inlines = stacks_options(profile->stacks)->inlines;
	CLEANUP(function_path_deinit) struct function_path path = { 0 };

	flame_graph_init(graph);
	for (size_t i = 0; i < profile->rows.count; i++) {
		const struct profile_row *row = profile->rows.items[i];
		const struct stack *stack =
			row->metric == table->metric
				? selection_take(&report->selection, profile, row)
				: NULL;

		if (i % ROWS_PER_PROGRESS == 0)
			TRY(progress_update(profile->session->progress, "Merging stacks", i,
					    profile->rows.count));
		if (!stack)
			continue;
		function_path_fill(&path, &graph->functions, row->comm->text, stack, inlines, NULL);
		flame_graph_add(graph, &path, row->period);
	}
	return flame_graph_lay_out(graph, profile->session->progress);
}
